"""The first record that is at least so new, in spite of the replies that mislead."""

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP, Cluster


def first_since(cluster: Cluster, rows: Ints, start: Ints, end: Ints, since_ms: int) -> Ints | None:
    """For each row, the offset from `start` on of a record stamped `since_ms` or later, else `end`.

    It is the first such record where the broker can name that one, and never an earlier offset. None on a fault.
    """
    since_ms = max(0, since_ms)
    reply = cluster.offsets(rows, since_ms)
    if (reply.fault != Fault.NONE).any():
        return None
    found = np.where(reply.offset >= start, np.minimum(reply.offset, end), end)
    doubtful = np.flatnonzero((reply.offset < start) & (start < end))
    if not len(doubtful):
        return found

    # -1 means "nothing that new" only past the newest timestamp. Below it, it is a hollow segment's doing.
    newest = cluster.offsets(rows[doubtful], MAX_TIMESTAMP)
    has_match = (newest.fault == Fault.NONE) & (newest.timestamp_ms >= since_ms)
    hollow = doubtful[has_match & (reply.offset[doubtful] < 0)]
    latest_ms = newest.timestamp_ms[np.isin(doubtful, hollow)]
    above = _above_the_hole(cluster, rows[hollow], since_ms, latest_ms)
    found[hollow] = np.where(above >= start[hollow], np.minimum(above, end[hollow]), end[hollow])
    hidden = doubtful[has_match | (newest.fault == Fault.UNSUPPORTED)]
    found[hidden] = _by_reading(cluster, rows[hidden], start[hidden], found[hidden], since_ms)
    return found


def _above_the_hole(cluster: Cluster, rows: Ints, since_ms: int, latest_ms: Ints) -> Ints:
    """The reply to the earliest time that gets one, or -1."""
    found, unanswered_ms, answered_ms = np.full(len(rows), -1), np.full(len(rows), since_ms), latest_ms + 1
    while len(open_ := np.flatnonzero(answered_ms - unanswered_ms > 1)):
        middle = (answered_ms[open_] + unanswered_ms[open_]) // 2
        offset = cluster.offsets(rows[open_], middle).offset
        hit = offset >= 0
        found[open_[hit]], answered_ms[open_[hit]], unanswered_ms[open_[~hit]] = offset[hit], middle[hit], middle[~hit]
    return found


def _by_reading(cluster: Cluster, rows: Ints, start: Ints, known: Ints, since_ms: int) -> Ints:
    """Bisects the records themselves, beginning with the first. Without Read, `known` stands."""
    found, low, high, probe = known.copy(), start.copy(), known.copy(), start.copy()
    while len(open_ := np.flatnonzero(low < high)):
        record = cluster.first_records(rows[open_], probe[open_])
        unreadable = record.fault != Fault.NONE
        inside = ~unreadable & (record.offset >= 0) & (record.offset < high[open_])
        too_old = inside & (record.timestamp_ms < since_ms)
        found[open_] = np.where(inside & ~too_old, record.offset, found[open_])
        low[open_] = np.where(too_old, record.offset + 1, np.where(unreadable, high[open_], low[open_]))
        high[open_] = np.where(too_old, high[open_], probe[open_])
        probe = (low + high) // 2
    return found
