"""`offsets.retention.minutes`: a stopped group's commits expire, and it comes back at its reset point."""

import numpy as np

from kafka_headroom.arrays import Flags, pick
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines, by_clock, lines_of
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.model.forecast.thresholds import WARNING_USED_RATIO
from kafka_headroom.model.poll.observation import Basis, Members, Observation
from kafka_headroom.text.units import MINUTE

LONGEST_CHECK = 15 * MINUTE  # brokers look for expired commits every 10 minutes by default


def deadlines(progress: Progress, members: Members, activity: Activity, seconds: float, now: float) -> CommitDeadlines:
    """Kafka does not tell when a commit was made, so this needs us to have seen the pair go quiet."""
    pairs, by_pair = activity.pairs, progress.by_pair
    retention = np.where(members.share | pairs.external, np.inf, seconds)
    last_alive, emptied = np.fmax(pairs.assigned_at, pairs.committed_after), _emptied(members)
    # One that never joins may have been repeating its commit on a quiet topic, so it gets time to move.
    gone_quiet = activity.stopped & ~np.isnan(pairs.assigned_at)
    waiting = (progress.unread > 0) & ~progress.seen.probably_read & (progress.seen.basis <= Basis.FORMER_COMMIT)
    waiting &= (gone_quiet[progress.pair] | activity.overdue) & ~members.on_topic[progress.pair]
    was_seen = ~np.isnan(last_alive) | (~emptied & by_pair.any(~np.isnan(activity.commits.committed_after)))
    applies = by_pair.any(waiting) & was_seen & np.isfinite(retention)
    lines = lines_of(applies, progress)
    pair = progress.pair[lines]

    # A classic group's commits expire from when its last member left, and no tool renews them. All others expire
    # one by one. A commit that outlasts its time shows a client that repeats it.
    since = np.fmax(activity.commits.committed_after[lines], progress.first_seen[pair])
    repeated = now - np.fmax(since + retention[pair], pairs.assigned_at[pair]) > LONGEST_CHECK
    since = np.where(emptied[pair], last_alive[pair], np.where(repeated, np.fmax(since, last_alive[pair]), since))
    expired = progress.seen.basis[lines] == Basis.FORMER_COMMIT
    since = np.where(expired, np.minimum(since, now - retention[pair]), since)
    # A partition with nothing unread loses nothing when its commit expires.
    allowance = by_clock(np.where(waiting[lines], since, now), retention[pair], now)
    return CommitDeadlines(applies, progress.complete, lines, allowance, np.maximum(allowance.headroom, 0))


def may_be_sooner(deadlines: CommitDeadlines, observed: Observation, progress: Progress, activity: Activity) -> Flags:
    """The pairs with a commit from before they were first seen, which counts from then but may be much older."""
    seen, lines = progress.seen, deadlines.lines
    untimed = (seen.basis[lines] == Basis.COMMIT) & np.isnan(activity.commits.committed_after[lines])
    # A commit is no older than the record before it.
    oldest = np.where((seen.offset > seen.start)[lines], pick(observed.survey.oldest, seen.row[lines], np.nan), np.nan)
    recent = observed.now - oldest < WARNING_USED_RATIO * observed.commit_retention
    doubtful = np.zeros(len(deadlines.applies), np.bool_)
    doubtful[progress.pair[lines[untimed & ~recent & (progress.unread[lines] > 0)]]] = True
    return doubtful & ~_emptied(observed.members)


def _emptied(members: Members) -> Flags:
    return members.classic & ~members.in_group
