"""Each log's start, end and size, as last read and as read before that."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import Table, column


@dataclass
class LogEnds(Table):
    start: Ints = column(-1, np.int64)
    end: Ints = column(-1, np.int64)
    epoch: Ints = column(-1, np.int32)  # the leader's, with that end
    read_at: Floats = column(np.nan)
    grew_at: Floats = column(np.nan)  # when that end was first read
    end_before: Ints = column(-1, np.int64)
    read_before: Floats = column(np.nan)
    size: Ints = column(-1, np.int64)
    size_is_current: Flags = column(False, np.bool_)  # it was read together with `start` and `end`

    def update(self, start: Ints, end: Ints, epoch: Ints, size: Ints, now: float) -> None:
        known = (start >= 0) & (end >= start)
        self.grew_at[known & (end != self.end)] = now
        np.copyto(self.end_before, self.end, where=known)
        np.copyto(self.read_before, self.read_at, where=known)
        np.copyto(self.start, start, where=known)
        np.copyto(self.end, end, where=known)
        np.copyto(self.epoch, epoch, where=known, casting="same_kind")
        self.read_at[known] = now
        np.copyto(self.size, size, where=size >= 0)
        self.size_is_current[:] = known & (size >= 0)

    def arrival(self, rows: Ints, offsets: Ints, write_rate: Floats) -> Floats:
        """When each offset was probably written, going by earlier log ends."""
        end, end_before, read_before = self.end[rows], self.end_before[rows], self.read_before[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            since = (offsets + 0.5 - end_before) / (end - end_before) * (self.read_at[rows] - read_before)
            arrival = read_before + np.where(offsets >= end_before, since, (offsets - end_before) / write_rate[rows])
        return np.where(np.isfinite(arrival), arrival, np.nan)
