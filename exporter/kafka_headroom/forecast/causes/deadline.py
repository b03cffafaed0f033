"""What a cause gives, and the arithmetic that several of them share."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.forecast.offsets import Progress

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


def by_clock(since: Floats, window: Floats, now: float) -> Allowance:
    """A timestamp in the future earns no more than the whole window."""
    window = np.maximum(window, SHORTEST_WINDOW)
    return Allowance(np.minimum(since, now) + window - now, window)


def time_to_loss(allowance: Allowance, pace: Floats, unread: Floats, offsets_per_second: Floats) -> Floats:
    """A pace of 1 holds its ground, and 0 stands still."""
    headroom = allowance.headroom
    with np.errstate(divide="ignore", invalid="ignore"):
        seconds = np.where(pace >= 1, np.inf, np.maximum(headroom, 0) / (1 - np.maximum(pace, 0)))
        # Inside a burst or a run of equal timestamps, record time stands still while the backlog shrinks fast.
        drains_in_time = (pace > -np.inf) & (offsets_per_second > 0) & (unread <= offsets_per_second * headroom)
    seconds = np.where(drains_in_time, np.maximum(seconds, allowance.window), seconds)
    return np.where(np.isfinite(headroom), seconds, headroom)
