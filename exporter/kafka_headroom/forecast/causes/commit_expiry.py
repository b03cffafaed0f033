"""`offsets.retention.minutes`: a stopped group's commits expire, and it comes back at its reset point."""

import numpy as np

from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines, by_clock, lines_of
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.model.poll.observation import Members


def deadlines(progress: Progress, members: Members, activity: Activity, seconds: float, now: float) -> CommitDeadlines:
    """Kafka does not tell when a commit was made, so this needs us to have seen the pair go quiet."""
    pairs, by_pair, retention = activity.pairs, progress.by_pair, np.where(members.share, np.inf, seconds)
    joined = ~np.isnan(pairs.assigned_at)
    last_commit = np.where(joined, np.fmax(pairs.committed_after, progress.first_seen), pairs.committed_after)
    # A classic group's commits expire from when its last member left, all others from the last commit.
    quiet_since = np.where(members.classic & ~members.in_group, np.fmax(pairs.assigned_at, last_commit), last_commit)
    # One that never joins may have been repeating its commit on a quiet topic, so it gets time to move.
    gone_quiet = activity.stopped & (joined | by_pair.any(activity.overdue))
    applies = gone_quiet & by_pair.any(progress.unread > 0) & np.isfinite(quiet_since + retention)
    lines = lines_of(applies, progress)
    pair = progress.pair[lines]
    # A partition with nothing unread loses nothing when its commit expires.
    allowance = by_clock(np.where(progress.unread[lines] == 0, now, quiet_since[pair]), retention[pair], now)
    return CommitDeadlines(applies, progress.complete, lines, allowance, np.maximum(allowance.headroom, 0))
