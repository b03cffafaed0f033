"""What is remembered of each partition's log: its ends, its size, and how fast they move."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import Columns, column, push
from kafka_headroom.forecast.facts import Facts
from kafka_headroom.forecast.headroom import Cutting
from kafka_headroom.forecast.pace import reference_sample
from kafka_headroom.forecast.periods import WRITE_RATE_SPAN
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.watch.configs import LimitColumns

RATE_SAMPLES = 4
FEW_OFFSETS = 2
NAN = np.nan


@dataclass
class LogState(Columns):
    start: Ints = column(-1, np.int64)  # as last read
    end: Ints = column(-1, np.int64)
    read_at: Floats = column(NAN)
    end_before: Ints = column(-1, np.int64)
    read_before: Floats = column(NAN)
    start_at_config: Ints = column(-1, np.int64)  # when its config was last read
    sample_time: Floats = column(NAN, width=RATE_SAMPLES)
    sample_end: Ints = column(-1, np.int64, RATE_SAMPLES)
    flood_since: Floats = column(NAN)  # when writes began that would soon fill the log, and its end then
    flood_end: Ints = column(-1, np.int64)

    size: Ints = column(-1, np.int64)
    size_is_current: Flags = column(False, np.bool_)  # it was read together with `start` and `end`
    bytes_per_offset: Floats = column(NAN)  # over the whole log
    grown_bytes: Floats = column(0)  # and in the last few polls
    grown_offsets: Floats = column(0)
    cut_limit: Floats = column(NAN)  # the `retention.bytes` that last moved its start
    cut_end: Ints = column(-1, np.int64)  # its end at that moment
    cut_removed: Floats = column(0)  # offsets removed by recent cuts, and written between them
    cut_written: Floats = column(0)
    cut_largest: Floats = column(0)

    oldest: Floats = column(NAN)
    oldest_start: Ints = column(-1, np.int64)  # its start when that was asked
    oldest_asked_at: Floats = column(0)
    newest: Floats = column(NAN)
    newest_end: Ints = column(-1, np.int64)
    newest_asked_at: Floats = column(0)
    cleaned_at: Floats = column(NAN)  # when the cleaner was last seen to, or may have, run
    hole_from: Floats = column(NAN)
    hole_to: Floats = column(NAN)
    had_hole: Flags = column(False, np.bool_)
    read_denied: Flags = column(False, np.bool_)  # a fetch failed, so none is tried until configs are next read

    surveyed_end: Ints = column(-1, np.int64)  # at the last survey of newest records
    surveyed_at: Floats = column(NAN)
    advancing: Floats = column(NAN)  # 1 or 0, between the last two surveys
    expired_early: Flags = column(False, np.bool_)
    stable: Ints = column(-1, np.int64)  # the last stable offset
    stable_since: Floats = column(NAN)  # NaN unless it is below the end


class Partitions:
    def __init__(self) -> None:
        self.topology: Topology | None = None
        self.logs = LogState.blank(0)
        self.facts = Facts()

    def follow(self, topology: Topology) -> None:
        """Keep the history of every partition whose topic still has the same id."""
        before, self.topology = self.topology, topology
        if before is not None and topology.has_rows_of(before):
            return
        source = np.full(topology.row_count, -1, np.int64)
        if before is not None:
            topic = topology.topics_in(before)[topology.topic_of_row]
            row = before.first_row[topic] + topology.partition_of_row
            source = np.where((topic >= 0) & (row < before.first_row[topic + 1]), row, -1)
            new_row = np.full(before.row_count, -1, np.int64)
            new_row[source[source >= 0]] = np.flatnonzero(source >= 0)
            self.facts.renumber(new_row)
        self.logs.rearrange(source)

    def observe(self, start: Ints, end: Ints, size: Ints, limits: LimitColumns, topic: Ints, now: float) -> Flags:
        """Returns the rows whose start moved. `size` is -1 where it is unknown or does not go with this start."""
        logs, known = self.logs, (start >= 0) & (end >= start)
        truncated = known & ((end < logs.end) | (start < logs.start))
        logs.clear(truncated)
        start_moved = known & (start > logs.start)
        self.note_cleaning((size >= 0) & (size < logs.size), limits, topic, now)
        self._note_cuts(start_moved & (logs.start >= 0), start, end, limits, topic, now)

        grew = known & logs.size_is_current & ~start_moved & (size >= logs.size) & (end > logs.end)
        logs.grown_bytes[grew] = (logs.grown_bytes / 2 + size - logs.size)[grew]
        logs.grown_offsets[grew] = (logs.grown_offsets / 2 + end - logs.end)[grew]
        logs.size_is_current[:] = known & (size >= 0)

        np.copyto(logs.end_before, logs.end, where=known)
        np.copyto(logs.read_before, logs.read_at, where=known)
        np.copyto(logs.start, start, where=known)
        np.copyto(logs.end, end, where=known)
        logs.read_at[known] = now
        due = np.flatnonzero(known & ~(now - logs.sample_time[:, 0] < WRITE_RATE_SPAN / (RATE_SAMPLES - 1)))
        push(logs.sample_time, due, now)
        push(logs.sample_end, due, end[due])

        np.copyto(logs.size, size, where=size >= 0)
        measured = known & (size > 0) & (end > start) & ~limits.tiered[topic]
        logs.bytes_per_offset[measured] = size[measured] / (end - start)[measured]
        logs.bytes_per_offset[limits.tiered[topic]] = NAN
        self.forget_holes(start_moved)
        self._forget_ages(truncated)
        if start_moved.any():
            self.facts.keep(self.facts.offsets >= logs.start[self.facts.rows])
        return start_moved

    def note_cleaning(self, rows: Flags, limits: LimitColumns, topic: Ints, now: float) -> None:
        """The cleaner may have removed the very record that proved another one safe from time retention."""
        self.logs.cleaned_at[rows & limits.compacts[topic]] = now
        self._forget_ages(rows & (limits.compacts & limits.deletes)[topic])

    def _forget_ages(self, rows: Flags) -> None:
        if rows.any():
            self.facts.keep(~rows[self.facts.rows])
            self.logs.newest_end[rows] = -1

    def forget_holes(self, rows: Flags | Ints) -> None:
        self.logs.hole_from[rows] = self.logs.hole_to[rows] = NAN

    def latest_bytes_per_offset(self) -> Floats:
        """Leans on the log's average while few offsets were seen, since sizes are read a moment after the ends."""
        logs = self.logs
        return (logs.grown_bytes + FEW_OFFSETS * logs.bytes_per_offset) / (logs.grown_offsets + FEW_OFFSETS)

    def write_rate(self, limit_bytes: Floats, now: float) -> Floats:
        """Offsets a second over the last quarter of an hour, or since a flood began, which that would understate."""
        logs, rows = self.logs, np.arange(len(self.logs.end))
        sample = reference_sample(logs.sample_time, now, WRITE_RATE_SPAN)
        with np.errstate(divide="ignore", invalid="ignore"):
            usual = (logs.end - logs.sample_end[rows, sample]) / (logs.read_at - logs.sample_time[rows, sample])
            latest = (logs.end - logs.end_before) / (logs.read_at - logs.read_before)
            flooding = latest * self.latest_bytes_per_offset() * 4 * WRITE_RATE_SPAN > limit_bytes
            logs.flood_since[now - logs.flood_since > WRITE_RATE_SPAN] = NAN
            began = flooding & np.isnan(logs.flood_since)
            logs.flood_since[began], logs.flood_end[began] = logs.read_before[began], logs.end_before[began]
            rate: Floats = np.fmax(usual, (logs.end - logs.flood_end) / (logs.read_at - logs.flood_since))
        return rate

    def arrival(self, rows: Ints, offsets: Ints, write_rate: Floats) -> Floats:
        """When each offset was probably written, going by earlier log ends."""
        logs = self.logs
        end, end_before, read_before = logs.end[rows], logs.end_before[rows], logs.read_before[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            since = (offsets + 0.5 - end_before) / (end - end_before) * (logs.read_at[rows] - read_before)
            arrival = read_before + np.where(offsets >= end_before, since, (offsets - end_before) / write_rate[rows])
        return np.where(np.isfinite(arrival), arrival, NAN)

    def cutting(self, rows: Ints, limit_bytes: Floats, write_rate: Floats) -> Cutting:
        logs = self.logs
        with np.errstate(divide="ignore", invalid="ignore"):
            # Cuts come in whole segments, so under 1 is more likely noise than records that have shrunk.
            removed_per_written = np.maximum(logs.cut_removed[rows] / logs.cut_written[rows], 1)
            owed = removed_per_written * (logs.end[rows] - logs.cut_end[rows])
        # A cut that is long overdue shows that something else had moved the start.
        cutting = (logs.cut_limit[rows] == limit_bytes) & (owed <= 3 * logs.cut_largest[rows])
        edge = logs.start[rows] + np.minimum(owed, logs.cut_largest[rows])
        return Cutting(np.where(cutting, edge, NAN), np.where(cutting, removed_per_written * write_rate[rows], NAN))

    def _note_cuts(self, moved: Flags, start: Ints, end: Ints, limits: LimitColumns, topic: Ints, now: float) -> None:
        """Records that went before their time are taken to have gone by size."""
        logs = self.logs
        rows = np.flatnonzero(moved & (np.isfinite(limits.bytes) & ~limits.repartition)[topic])
        limit, by_size = limits.bytes[topic[rows]], ~(logs.oldest[rows] + limits.seconds[topic[rows]] <= now)
        logs.cut_limit[rows[~by_size]] = NAN
        rows, limit = rows[by_size], limit[by_size]
        again, jump = logs.cut_limit[rows] == limit, (start - logs.start)[rows]
        logs.cut_removed[rows] = np.where(again, logs.cut_removed[rows] / 2 + jump, 0)
        logs.cut_written[rows] = np.where(again, logs.cut_written[rows] / 2 + end[rows] - logs.cut_end[rows], 0)
        logs.cut_largest[rows] = np.where(again, np.maximum(logs.cut_largest[rows] * 0.75, jump), 0)
        logs.cut_limit[rows], logs.cut_end[rows] = limit, end[rows]
