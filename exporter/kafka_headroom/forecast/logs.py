"""Each log's start, end and size as last read, and how `retention.bytes` has been moving its start."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.model.poll.observation import LimitColumns, Logs


@dataclass
class LogHistory(Table):
    """One line for each row of the topology."""

    start: Ints = column(-1, np.int64)
    end: Ints = column(-1, np.int64)
    size: Ints = column(-1, np.int64)
    oldest: Floats = column(np.nan)  # the timestamp of its first record, when that was last looked up
    cut_limit: Floats = column(np.nan)  # the `retention.bytes` that last moved its start
    cut_end: Ints = column(-1, np.int64)  # its end at that moment
    cut_removed: Floats = column(0)  # offsets removed by recent cuts, and written between them
    cut_written: Floats = column(0)
    cut_largest: Floats = column(0)


def update(history: LogHistory, logs: Logs, size: Ints, oldest: Floats, limits: LimitColumns, now: float) -> Flags:
    """`limits` is by topic. Returns the rows whose start moved."""
    start, end = logs.start, logs.end
    known = (start >= 0) & (end >= start)
    history.clear((logs.truncated_to >= 0) | (known & (start < history.start)))
    start_moved = known & (start > history.start)
    limited = (np.isfinite(limits.bytes) & ~limits.repartition)[logs.topology.topic_of_row]
    if len(rows := np.flatnonzero(start_moved & (history.start >= 0) & limited)):
        _note_cuts(history, rows, logs, limits.take(logs.topology.topic_of_row[rows]), now)
    np.copyto(history.start, start, where=known)
    np.copyto(history.end, end, where=known)
    np.copyto(history.size, size, where=size >= 0)
    history.oldest[:] = oldest
    return start_moved


def _note_cuts(history: LogHistory, rows: Ints, logs: Logs, limits: LimitColumns, now: float) -> None:
    """Records that went before their time are taken to have gone by size."""
    by_size = ~(history.oldest[rows] + limits.seconds <= now)
    history.cut_limit[rows[~by_size]] = np.nan
    rows, limit = rows[by_size], limits.bytes[by_size]
    again, jump, end = history.cut_limit[rows] == limit, logs.start[rows] - history.start[rows], logs.end[rows]
    history.cut_removed[rows] = np.where(again, history.cut_removed[rows] / 2 + jump, 0)
    history.cut_written[rows] = np.where(again, history.cut_written[rows] / 2 + end - history.cut_end[rows], 0)
    history.cut_largest[rows] = np.where(again, np.maximum(history.cut_largest[rows] * 0.75, jump), 0)
    history.cut_limit[rows], history.cut_end[rows] = limit, end
