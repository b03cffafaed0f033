"""`delete.retention.ms`: on a compacted topic a tombstone can go, and a reader that misses it keeps a deleted key."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines, at_pace, by_clock, lines_of, time_to_loss
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.poll.observation import Ages, LimitColumns


@dataclass
class TombstoneWindows(PairTable):
    seconds: Floats = column(np.nan)  # as last seen
    before_raise: Floats = column(np.nan)  # the shortest that unread tombstones may have been cleaned under
    raised_at: Floats = column(np.nan)


@dataclass
class EarlierTombstones(CommitTable):
    end: Ints = column(-1, np.int64)  # the log's, when the window was last raised


def update(
    pairs: TombstoneWindows, commits: EarlierTombstones, progress: Progress, limits: LimitColumns, now: float
) -> None:
    """The cleaner stamps a tombstone with its deadline once, so raising the window does not save the earlier ones."""
    seen, window = progress.seen, limits.tombstone_seconds
    raised = progress.complete & (window > pairs.seconds) & np.isfinite(window)
    if raised.any():
        still_behind = progress.by_pair.any(seen.past_markers < commits.end)
        pairs.before_raise[raised] = np.fmin(pairs.seconds, np.where(still_behind, pairs.before_raise, np.nan))[raised]
        pairs.raised_at[raised] = now
        np.copyto(commits.end, seen.end, where=raised[progress.pair])
    np.copyto(pairs.seconds, window, where=np.isfinite(window) & (progress.complete | np.isnan(pairs.seconds)))


def deadlines(
    pairs: TombstoneWindows,
    commits: EarlierTombstones,
    progress: Progress,
    limits: LimitColumns,
    ages: Ages,
    activity: Activity,
    pace: Pace,
    now: float,
) -> CommitDeadlines:
    applies = np.isfinite(limits.tombstone_seconds)
    lines = lines_of(applies, progress)
    pair = progress.pair[lines]
    # A timestamp in the future does not protect a tombstone: the cleaner goes by its own clock.
    first_seen = np.fmin(activity.commits.waiting_since[lines], now)
    since = np.where(ages.unread[lines], np.minimum(ages.safe[lines], first_seen), ages.safe[lines])
    # A reader that builds its state from the beginning needs no tombstone that went before it began.
    began = np.where(np.isnan(activity.pairs.woke_at), np.nan, activity.pairs.began_at)[pair]
    earlier = (progress.seen.past_markers < commits.end)[lines] & ~(began > pairs.raised_at[pair])
    # While a pair cannot be read, a raise cannot be placed in its log, and so earns it nothing yet.
    window = np.fmin(
        np.minimum(limits.tombstone_seconds, pairs.seconds)[pair], np.where(earlier, pairs.before_raise[pair], np.nan)
    )
    allowance = by_clock(np.where(began > since, began, since), window, now)
    seconds = at_pace(allowance.headroom, pace.in_time[lines], np.zeros(len(lines)))
    left = time_to_loss(seconds, allowance, progress, pace, lines)
    return CommitDeadlines(applies, limits.known, lines, allowance, left)
