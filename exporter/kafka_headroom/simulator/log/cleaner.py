"""Compaction: whether a log is due for a pass, and what the pass leaves."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import add, gt

from kafka_headroom.simulator.log.flow import Flow
from kafka_headroom.simulator.log.log import MAX_OFFSET_SPAN, Log
from kafka_headroom.simulator.log.pieces import Holds, Piece, Run, Single, Transaction
from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.log.segment import Indexes, Segment


@dataclass(frozen=True, slots=True)
class DirtyRange:
    start: int
    end: int
    clean_bytes: int
    dirty_bytes: int


@dataclass
class Cleaned:
    removed_records: int = 0
    expired_tombstones: list[Piece] = field(default_factory=list)
    failed: bool = False


def due_pass(log: Log, now_ms: int) -> DirtyRange | None:
    rules, segments = log.rules, log.segments
    start = max(log.clean_end, log.start)
    first, last = log.index_of(start), log.index_of(log.stable_end)
    if rules.min_lag_ms > 0:
        last = next((n for n in range(first, last) if segments[n].largest_ms > now_ms - rules.min_lag_ms), last)
    dirty_bytes = sum(segment.size for segment in segments[first:last])
    if not dirty_bytes:
        return None
    # After DeleteRecords the start can lie inside a segment, which Kafka then counts on both sides.
    clean_bytes = sum(segment.size for segment in segments[: first + 1] if segment.base < start)
    if dirty_bytes / (clean_bytes + dirty_bytes) > rules.dirty_ratio or _overdue_at(log, first) <= now_ms:
        return DirtyRange(start, segments[last].base, clean_bytes, dirty_bytes)
    return None


def next_pass(log: Log, flow: Flow, now_ms: int) -> int:
    """No pass is due before this time, for as long as the flow and the settings stay the same."""
    if due_pass(log, now_ms):
        return now_ms
    first = log.index_of(max(log.clean_end, log.start))
    times = [_overdue_at(log, first), *(old.largest_ms + log.rules.min_lag_ms for old in log.segments[first:-1])]
    next_roll = flow.arrival(log.next_roll(flow)) if flow.slope else NEVER
    return min(next_roll, min((ms for ms in times if ms > now_ms), default=NEVER))


def _overdue_at(log: Log, first_dirty: int) -> int:
    oldest_ms = min(
        (segment.first_ms for segment in log.segments[first_dirty:-1] if segment.first_ms > 0), default=NEVER
    )
    return oldest_ms + log.rules.max_lag_ms + 1


def clean(log: Log, dirty: DirtyRange, now_ms: int) -> Cleaned:
    record_filter, result = _RecordFilter(log, dirty, now_ms), Cleaned()
    for position, group in enumerate(list(_groups(log, log.index_of(dirty.end)))):
        pieces = [piece for segment in group for piece in segment.pieces]
        merged = Segment(group[0].base, now_ms, group[-1].modified_ms, cleaned=True)
        for piece in pieces:
            if kept := record_filter.single(piece) if isinstance(piece, Single) else record_filter.run(piece):
                merged.add(kept)
        # Kafka leaves no slack when it groups by index size, so the merged index can overflow. The pass dies there.
        if merged.indexed(Indexes.of(log.rules.index_bytes, log.rules.index_interval)).overflowed:
            result.failed = True
            return result
        log.segments[position : position + len(group)] = [merged]
        log.size += merged.size - sum(segment.size for segment in group)
        result.removed_records += _records(pieces) - _records(merged.pieces)
        result.expired_tombstones += record_filter.expired_tombstones
        record_filter.expired_tombstones.clear()
    log.clean_end = dirty.end
    return result


def _records(pieces: list[Piece]) -> int:
    return sum(piece.records(piece.base, piece.end) for piece in pieces)


def _groups(log: Log, count: int) -> Iterator[list[Segment]]:
    """Groups adjacent segments whose log and index files, before cleaning, fit into one segment."""
    rules = log.rules
    limits = (rules.segment_bytes, rules.index_bytes, rules.index_bytes)
    group: list[Segment] = []
    totals: tuple[int, ...] = (0, 0, 0)
    for index, segment in enumerate(log.segments[:count]):
        sizes = (segment.size, *segment.index_bytes(rules.index_interval))
        totals = tuple(map(add, totals, sizes))
        too_far = group and segment.size and log.base_after(index) - group[0].base > MAX_OFFSET_SPAN
        if group and (too_far or any(map(gt, totals, limits))):
            yield group
            group, totals = [], sizes
        group.append(segment)
    yield group


class _RecordFilter:
    """Decides which records a cleaning pass keeps, in offset order. Only the dirty range can supersede a record."""

    def __init__(self, log: Log, dirty: DirtyRange, now_ms: int) -> None:
        self.expired_tombstones: list[Piece] = []
        self._now_ms = now_ms
        self._horizon_ms = now_ms + log.rules.tombstone_ms
        self._kept_headers = (dirty.end - 1, log.last_transactional)
        self._with_data: set[Transaction] = set()
        self._latest: dict[str, int] = {}
        self._serial_end: dict[int | str, int] = {}
        for piece in log.pieces(dirty.start, dirty.end):
            if isinstance(piece, Run):
                self._serial_end[piece.flow.keys] = piece.end + piece.flow.serial_shift
            elif piece.key is not None and not (piece.transaction and piece.transaction.aborted):
                self._latest[piece.key] = piece.base

    def single(self, batch: Single) -> Single | None:
        if batch.holds is Holds.MARKER:
            if batch.transaction in self._with_data:
                return batch
        else:
            if batch.transaction:
                self._with_data.add(batch.transaction)
            aborted = batch.transaction and batch.transaction.aborted
            if batch.key is None or aborted or batch.base < self._latest.get(batch.key, 0):
                return self._emptied(batch)
            if not batch.is_tombstone:
                return batch
        if batch.horizon_ms is None:
            return replace(batch, horizon_ms=self._horizon_ms)
        if self._now_ms < batch.horizon_ms:
            return batch
        if batch.is_tombstone:
            self.expired_tombstones.append(batch)
        return self._emptied(batch)

    def run(self, run: Run) -> Run | None:
        """Cleans generated records. Their keys repeat in turn, so the superseded ones are all at the front."""
        flow, base = run.flow, run.base
        if isinstance(flow.keys, int) and flow.keys in self._serial_end:
            base = max(base, self._serial_end[flow.keys] - flow.keys - flow.serial_shift)
        if flow.keys == "none" or base >= run.end:
            return None
        kept = replace(run, base=base)
        if kept.horizon_ms is None:
            kept.cleaned_ms, kept.horizon_ms = self._now_ms, self._horizon_ms
        elif not kept.tombstones_gone and self._now_ms >= kept.horizon_ms and flow.tombstones(base, run.end):
            self.expired_tombstones.append(replace(kept))
            kept.tombstones_gone = True
            kept.end -= flow.tombstones(run.end - 1, run.end)
            kept.max_ms = flow.timestamp(kept.end - 1)
        return kept if kept.size else None

    def _emptied(self, batch: Single) -> Single | None:
        if batch.base not in self._kept_headers:
            return None
        return Single(batch.base, batch.max_ms, holds=Holds.NOTHING, transaction=batch.transaction)
