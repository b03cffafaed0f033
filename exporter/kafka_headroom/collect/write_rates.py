"""How fast each log is written, and how large its records are."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.samples import push, reference_sample
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.collect.ages.lookups import Lookups
from kafka_headroom.collect.log_ends import LogEnds
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.text.units import MINUTE

SPAN = 15 * MINUTE
SAMPLES = 4
FEW_OFFSETS = 2


@dataclass
class Writes(Table):
    sample_time: Floats = column(np.nan, width=SAMPLES)
    sample_end: Ints = column(-1, np.int64, SAMPLES)
    flood_since: Floats = column(np.nan)  # when writes began that would soon fill the log, and its end then
    flood_end: Ints = column(-1, np.int64)
    bytes_per_offset: Floats = column(np.nan)  # over the whole log
    grown_bytes: Floats = column(0)  # and in the last few polls
    grown_offsets: Floats = column(0)

    def note_sizes(self, before: LogEnds, start: Ints, end: Ints, size: Ints, tiered: Flags) -> None:
        known = (start >= 0) & (end >= start)
        grew = known & before.size_is_current & (start <= before.start) & (size >= before.size) & (end > before.end)
        self.grown_bytes[grew] = (self.grown_bytes / 2 + size - before.size)[grew]
        self.grown_offsets[grew] = (self.grown_offsets / 2 + end - before.end)[grew]
        measured = known & (size > 0) & (end > start)
        self.bytes_per_offset[measured] = size[measured] / (end - start)[measured]
        self.bytes_per_offset[tiered] = np.nan

    def note_ends(self, ends: LogEnds, known: Flags, now: float) -> None:
        due = np.flatnonzero(known & ~(now - self.sample_time[:, 0] < SPAN / (SAMPLES - 1)))
        push(self.sample_time, due, now)
        push(self.sample_end, due, ends.end[due])

    def note_floods(self, ends: LogEnds, limit_bytes: Floats, now: float) -> None:
        with np.errstate(divide="ignore", invalid="ignore"):
            latest = (ends.end - ends.end_before) / (ends.read_at - ends.read_before)
            flooding = latest * self.latest_bytes_per_offset() * 4 * SPAN > limit_bytes
        self.flood_since[now - self.flood_since > SPAN] = np.nan
        began = flooding & np.isnan(self.flood_since)
        self.flood_since[began], self.flood_end[began] = ends.read_before[began], ends.end_before[began]

    def look_back(self, rows: Ints, ends: LogEnds, lookups: Lookups, now: float) -> None:
        """One lookup stands in for the quarter of an hour that nobody watched."""
        times, since = lookups.times, now - SPAN
        idle = ((ends.end == ends.start) | ((times.newest < since) & (times.newest_end == ends.end)))[rows]
        self.sample_time[rows[idle], 1], self.sample_end[rows[idle], 1] = since, ends.end[rows[idle]]
        rows = rows[~idle & ~lookups.doubted[rows]]
        reply = lookups.at_times(rows, np.full(len(rows), since))
        found = (reply.fault == Fault.NONE) & (reply.offset >= ends.start[rows])
        rows, offset, written = rows[found], reply.offset[found], reply.timestamp_ms[found] / 1000
        whole_log = (offset == ends.start[rows]) | (written == times.oldest[rows])
        self.sample_time[rows, 1] = np.where(whole_log, np.minimum(written, now - 1), since)
        self.sample_end[rows, 1] = np.minimum(offset, ends.end[rows])

    def latest_bytes_per_offset(self) -> Floats:
        """Leans on the log's average while few offsets were seen, since sizes are read a moment after the ends."""
        return (self.grown_bytes + FEW_OFFSETS * self.bytes_per_offset) / (self.grown_offsets + FEW_OFFSETS)

    def rate(self, ends: LogEnds, now: float) -> Floats:
        """Offsets a second over the last quarter of an hour, or since a flood began, which that would understate."""
        then = np.arange(len(ends.end)), reference_sample(self.sample_time, now, SPAN)
        with np.errstate(divide="ignore", invalid="ignore"):
            usual = (ends.end - self.sample_end[then]) / (ends.read_at - self.sample_time[then])
            rate: Floats = np.fmax(usual, (ends.end - self.flood_end) / (ends.read_at - self.flood_since))
        return rate
