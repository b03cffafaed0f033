"""Each cause's deadline for each commit."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.forecast import headroom
from kafka_headroom.forecast.headroom import Allowance
from kafka_headroom.forecast.pace import time_to_loss
from kafka_headroom.watch.activity import Activity
from kafka_headroom.watch.ages import Ages
from kafka_headroom.watch.pace_samples import Pace
from kafka_headroom.watch.partitions import Partitions
from kafka_headroom.watch.reading import Reading


@dataclass(frozen=True)
class CommitDeadlines:
    """Only for the commits in `lines`, which are all those of the pairs that the cause applies to."""

    applies: Flags  # for each pair
    lines: Ints
    allowance: Allowance
    time_to_loss: Floats


def time(reading: Reading, ages: Ages, pace: Pace, now: float) -> CommitDeadlines:
    applies, lines = _where_finite(reading, reading.limits.seconds)
    allowance = headroom.by_clock(ages.safe[lines], reading.limits.seconds[reading.topic[lines]], now)
    return _at_pace(reading, applies, lines, allowance, pace.in_time, pace)


def tombstones(reading: Reading, ages: Ages, pace: Pace, now: float) -> CommitDeadlines:
    applies, lines = _where_finite(reading, reading.limits.tombstone_seconds)
    pairs = reading.roster.pairs
    # A timestamp in the future does not protect a tombstone: the cleaner goes by its own clock.
    first_seen = np.fmin(reading.roster.commits.waiting_since[lines], now)
    since = np.where(ages.unread[lines], np.minimum(ages.safe[lines], first_seen), ages.safe[lines])
    # A reader that builds its state from the beginning needs no tombstone that went before it began.
    began = np.where(np.isnan(pairs.woke_at), np.nan, pairs.began_at)[reading.pair[lines]]
    since = np.where(began > since, began, since)
    allowance = headroom.by_clock(since, reading.limits.tombstone_seconds[reading.topic[lines]], now)
    return _at_pace(reading, applies, lines, allowance, pace.in_time, pace)


def size_allowance(reading: Reading, partitions: Partitions, write_rate: Floats) -> Allowance:
    """For every commit, NaN where size does not apply. It comes before the pace, whose span depends on it."""
    limits, logs = reading.limits, partitions.logs
    lines = np.flatnonzero(np.isfinite(limits.bytes)[reading.topic] & reading.known)
    rows, limit = reading.row[lines], limits.bytes[reading.topic[lines]]
    latest = partitions.latest_bytes_per_offset()[rows]
    unread_bytes = _unread_bytes(reading, lines, logs.bytes_per_offset[rows], latest)
    estimate = headroom.by_size(unread_bytes, limit, write_rate[rows] * latest)
    cutting = partitions.cutting(rows, limit, write_rate)
    estimate = headroom.first_known(estimate, headroom.by_cutting(reading.position[lines], reading.end[lines], cutting))
    never_measured = np.isnan(estimate.headroom) & (reading.start == reading.end)[lines] & (logs.size[rows] >= 0)
    whole = Allowance(np.full(len(reading.row), np.nan), np.full(len(reading.row), np.nan))
    whole.headroom[lines] = np.where(never_measured, np.inf, estimate.headroom)
    whole.window[lines] = np.where(never_measured, np.inf, estimate.window)
    return whole


def size(reading: Reading, allowance: Allowance, pace: Pace) -> CommitDeadlines:
    applies, lines = _where_finite(reading, reading.limits.bytes)
    allowance = Allowance(allowance.headroom[lines], allowance.window[lines])
    return _at_pace(reading, applies, lines, allowance, pace.in_offsets, pace)


def offsets(
    reading: Reading, activity: Activity, from_leaving: Flags, retention: Floats, now: float
) -> CommitDeadlines:
    """Kafka does not tell when a commit was made, so this needs us to have seen the pair go quiet.

    A classic group's commits expire from when its last member left (`from_leaving`), all others from the last commit.
    """
    roster, pairs = reading.roster, reading.roster.pairs
    last_commit = np.where(
        np.isnan(pairs.assigned_at), pairs.committed_after, np.fmax(pairs.committed_after, pairs.first_seen)
    )
    quiet_since = np.where(from_leaving, np.fmax(pairs.assigned_at, last_commit), last_commit)
    # One that never joins may have been repeating its commit on a quiet topic, so it gets time to move.
    gone_quiet = activity.stopped & (~np.isnan(pairs.assigned_at) | roster.runs.any(activity.overdue))
    applies = gone_quiet & roster.runs.any(reading.unread > 0) & np.isfinite(quiet_since + retention)
    lines = np.flatnonzero(applies[reading.pair])
    pair = reading.pair[lines]
    # A partition with nothing unread loses nothing when its commit expires.
    since = np.where(reading.unread[lines] == 0, now, quiet_since[pair])
    allowance = headroom.by_clock(since, retention[pair], now)
    return CommitDeadlines(applies, lines, allowance, np.maximum(allowance.headroom, 0))


def _unread_bytes(reading: Reading, lines: Ints, average: Floats, latest: Floats) -> Floats:
    """No API tells it. What we saw arrive counts at the size that it had, since the log's average lags behind."""
    each, unread = reading.roster.commits.unread_bytes_per_offset, reading.unread[lines]
    arrived = np.where(reading.first_sight[lines], 0, np.minimum((reading.end - reading.end_before)[lines], unread))
    earlier = np.where(np.isnan(each[lines]) | reading.rewound[lines], average, each[lines])
    total = (unread - arrived) * earlier + arrived * latest
    each[lines] = total / np.where(unread > 0, unread, np.nan)
    return np.maximum(total, unread * average)


def _where_finite(reading: Reading, limit_of_topic: Floats) -> tuple[Flags, Ints]:
    applies = np.isfinite(limit_of_topic)[reading.roster.topic_of_pair]
    return applies, np.flatnonzero(applies[reading.pair])


def _at_pace(
    reading: Reading, applies: Flags, lines: Ints, allowance: Allowance, ratio: Floats, pace: Pace
) -> CommitDeadlines:
    unread, speed = reading.unread[lines], pace.offsets_per_second[lines]
    return CommitDeadlines(
        applies, lines, allowance, time_to_loss(allowance.headroom, allowance.window, ratio[lines], unread, speed)
    )
