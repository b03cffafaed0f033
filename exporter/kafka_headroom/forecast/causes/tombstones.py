"""`delete.retention.ms`: on a compacted topic a tombstone can go, and a reader that misses it keeps a deleted key."""

import numpy as np

from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines, by_clock, lines_of, time_to_loss
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.model.poll.observation import Ages, LimitColumns


def deadlines(
    progress: Progress, limits: LimitColumns, ages: Ages, activity: Activity, pace: Pace, now: float
) -> CommitDeadlines:
    applies = np.isfinite(limits.tombstone_seconds)
    lines = lines_of(applies, progress)
    pair = progress.pair[lines]
    # A timestamp in the future does not protect a tombstone: the cleaner goes by its own clock.
    first_seen = np.fmin(activity.commits.waiting_since[lines], now)
    since = np.where(ages.unread[lines], np.minimum(ages.safe[lines], first_seen), ages.safe[lines])
    # A reader that builds its state from the beginning needs no tombstone that went before it began.
    began = np.where(np.isnan(activity.pairs.woke_at), np.nan, activity.pairs.began_at)[pair]
    allowance = by_clock(np.where(began > since, began, since), limits.tombstone_seconds[pair], now)
    left = time_to_loss(allowance, pace.in_time[lines], progress.unread[lines], pace.offsets_per_second[lines])
    return CommitDeadlines(applies, limits.known, lines, allowance, left)
