"""How long each commit could stand still before its first unread record can go."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints

SHORTEST_WINDOW = 0.001  # `retention.ms=0` is legal, and ratios divide by the window


@dataclass(frozen=True)
class Allowance:
    headroom: Floats
    window: Floats


@dataclass(frozen=True)
class Cutting:
    """A log that `retention.bytes` is already shortening. NaN where it is not."""

    edge: Floats  # where its start would be by now if it moved smoothly instead of a segment at a time
    offsets_per_second: Floats  # the speed of that edge


def by_clock(since: Floats, window: Floats, now: float) -> Allowance:
    """For time, tombstones and offsets. A timestamp in the future earns no more than the whole window."""
    window = np.maximum(window, SHORTEST_WINDOW)
    return Allowance(np.minimum(since, now) + window - now, window)


def by_size(unread_bytes: Floats, limit_bytes: Floats, bytes_per_second: Floats) -> Allowance:
    limit = np.maximum(limit_bytes, 1)
    return _at_speed(limit - unread_bytes, limit, bytes_per_second)


def by_cutting(position: Ints, end: Ints, cutting: Cutting) -> Allowance:
    """The estimate for size where sizes are refused, or cover only the local part of a tiered log."""
    kept = np.where(end > cutting.edge, end - cutting.edge, np.nan)
    return _at_speed(position - cutting.edge, kept, cutting.offsets_per_second)


def first_known(first: Allowance, second: Allowance) -> Allowance:
    use_second: Flags = np.isnan(first.headroom)
    return Allowance(
        np.where(use_second, second.headroom, first.headroom), np.where(use_second, second.window, first.window)
    )


def used_ratio(headroom: Floats, window: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.where(np.isposinf(headroom), 0, np.maximum(0, 1 - headroom / window))


def _at_speed(room: Floats, whole: Floats, speed: Floats) -> Allowance:
    """Without writes nothing is cut, however full the log is."""
    with np.errstate(divide="ignore", invalid="ignore"):
        window = whole / speed
        return Allowance(np.where(np.isfinite(window), room / speed, window), window)
