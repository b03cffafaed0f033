"""What a cause gives, and the arithmetic that several of them share."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.model.poll.observation import Ages

SHORTEST_WINDOW = 0.001  # `retention.ms=0` is legal, and ratios divide by the window


@dataclass(frozen=True)
class Allowance(ReadOnly):
    headroom: Floats  # how long the commit could stand still before its first unread record can go
    window: Floats  # the same for a commit at the log's end


@dataclass(frozen=True)
class CommitDeadlines(ReadOnly):
    # For each pair:
    applies: Flags
    settled: Flags  # it is known whether the cause applies; if not, the last answer stands
    # For each commit of the pairs that it applies to:
    lines: Ints
    allowance: Allowance
    time_to_loss: Floats


def lines_of(applies: Flags, progress: Progress) -> Ints:
    return np.flatnonzero(applies[progress.pair])


def first_unread_times(progress: Progress, ages: Ages, remembered: Floats, lines: Ints, now: float) -> Floats:
    """A group that was rewound has read on before, to a record whose timestamp is `remembered`."""
    safe, never_read = ages.safe[lines], progress.never_read[lines]
    reached = np.where(never_read == 0, now, np.fmax(safe, remembered[lines]))
    return np.where(never_read < progress.unread[lines], reached, safe)


def by_clock(since: Floats, window: Floats, now: float) -> Allowance:
    """A timestamp in the future earns no more than the whole window."""
    return Allowance(np.minimum(since, now) + window - now, np.maximum(window, SHORTEST_WINDOW))


def at_pace(headroom: Floats, pace: Floats, to_reread: Floats) -> Floats:
    """Time to loss. A pace of 1 holds its ground, and 0 stands still. `to_reread` is in seconds of the log."""
    with np.errstate(divide="ignore", invalid="ignore"):
        overtaken_in = np.maximum(headroom - np.nan_to_num(to_reread), 0) / (1 - np.maximum(pace, 0))
    return np.where(pace >= 1, np.inf, np.maximum(overtaken_in, headroom))


def time_to_loss(seconds: Floats, allowance: Allowance, progress: Progress, pace: Pace, lines: Ints) -> Floats:
    """`seconds` is what the pace alone gives. These are the cases where that misleads."""
    headroom, unread, read_rate = allowance.headroom, progress.unread[lines], pace.offsets_per_second[lines]
    with np.errstate(invalid="ignore"):
        # Inside a burst or a run of equal timestamps, record time stands still while the backlog shrinks fast.
        drains_in_time = (read_rate > 0) & (unread <= read_rate * headroom)
    seconds = np.where(drains_in_time, np.maximum(seconds, allowance.window), seconds)
    seconds[pace.still_losing[lines] & (headroom <= 0)] = 0
    # A limit of zero leaves no headroom at all, but when the next record will come is not known.
    seconds[(unread == 0) & (headroom <= 0)] = np.nan
    return np.where(np.isfinite(headroom), seconds, headroom)
