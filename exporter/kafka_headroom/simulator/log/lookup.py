"""ListOffsets and Fetch on one log, answered as a real broker does, quirks included."""

from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP, Batch
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.segments import SegmentSpan
from kafka_headroom.simulator.log.log import Log
from kafka_headroom.simulator.log.pieces import NO_TIMESTAMP, Holds, Run, Single
from kafka_headroom.simulator.log.segment import Segment

Reply = tuple[int, int]  # offset and timestamp
NO_MATCH: Reply = (-1, NO_TIMESTAMP)
_FETCH_BYTES = 1 << 20  # by which a read may overshoot its budget


def list_offset(log: Log, time_ms: int, stable: bool) -> Reply:
    visible_end = log.stable_end if stable else log.end
    if time_ms == LATEST:
        return visible_end, NO_TIMESTAMP
    if time_ms == EARLIEST:
        return log.start, NO_TIMESTAMP
    reply = _largest(log) if time_ms == MAX_TIMESTAMP else _first_reaching(log, time_ms)
    return reply if reply[0] < visible_end else NO_MATCH


def _first_reaching(log: Log, time_ms: int) -> Reply:
    """Only the first segment that claims so late a timestamp is searched, even if it then holds no such record."""
    for segment in log.segments:
        if segment.max_ms >= time_ms or (segment.max_ms < 0 and segment.modified_ms >= time_ms):
            return _search(segment, time_ms, log.start)
    return NO_MATCH


def _largest(log: Log) -> Reply:
    """The record with the largest timestamp, which may lie below the log's start."""
    segment = max(log.segments, key=lambda segment: segment.max_ms)
    if not segment.pieces:
        return NO_MATCH
    piece = segment.pieces[segment.first_piece_reaching(segment.max_ms)]
    offset = piece.first_reaching(segment.max_ms, 0)
    return NO_MATCH if offset is None else (offset, segment.max_ms)


def _search(segment: Segment, time_ms: int, start: int) -> Reply:
    for position in range(segment.first_piece_reaching(time_ms), len(segment.pieces)):
        piece = segment.pieces[position]
        if (offset := piece.first_reaching(time_ms, start)) is not None:
            return offset, piece.timestamp(offset)
    return NO_MATCH


def batch_at(log: Log, offset: int) -> Batch:
    """What a Fetch from that offset returns first."""
    piece = next(log.pieces(offset, log.end), None) if offset >= log.start else None
    if piece is None:
        return Batch.UNKNOWN
    return Batch.MARKER if isinstance(piece, Single) and piece.holds is Holds.MARKER else Batch.RECORDS


def first_record(log: Log, offset: int) -> Reply:
    for piece in log.pieces(offset, log.end):
        if piece.records(offset, log.end) and (found := piece.first_from(offset)) is not None:
            return found, piece.timestamp(found)
    return NO_MATCH


def first_readable(log: Log, offset: int) -> tuple[int, Batch]:
    """How far from that offset a read_committed consumer gets nothing, and what lies there."""
    if not log.start <= offset <= log.end:
        return offset, Batch.UNKNOWN
    for piece in log.pieces(offset, log.stable_end):
        aborted = isinstance(piece, Single) and piece.transaction and piece.transaction.aborted
        if not aborted and piece.records(offset, log.stable_end):
            return max(offset, piece.base), Batch.READABLE
    return max(offset, log.stable_end), Batch.RECORDS if log.stable_end < log.end else Batch.UNKNOWN


def spans(log: Log, start: int, end: int, max_bytes: int) -> list[SegmentSpan]:
    """The segments with data among those offsets, oldest first, until the byte limit is reached."""
    found, bytes_left = [], max_bytes + _FETCH_BYTES
    for index, segment in enumerate(log.segments):
        segment_end = min(log.base_after(index), end)
        if segment.size and max(segment.base, start) < segment_end:
            bytes_left -= segment.size
            if bytes_left < 0:
                break
            found.append(SegmentSpan(segment_end, segment.size))
    return found


def sample(log: Log, start: int, end: int, max_records: int) -> RecordSample:
    """The range that is reported ends after the last record if `max_records` cut it short."""
    start, end = max(start, log.start), min(end, log.end)
    tally = _Tally()
    for piece in log.pieces(start, end):
        first = piece.first_from(start)
        if first is None or not piece.records(start, end):
            continue
        stop = min(end, piece.end, first + max_records - tally.records)
        if isinstance(piece, Single):
            tally.add_single(piece)
        else:
            while stop < min(end, piece.end) and (short := max_records - tally.records - piece.records(first, stop)):
                stop = min(end, piece.end, stop + short)
            tally.add_run(piece, first, stop)
        if tally.records >= max_records:
            end = stop
            break
    return RecordSample(
        start_offset=start,
        end_offset=max(start, end),
        records=tally.records,
        keyless=tally.keyless,
        distinct_keys=tally.distinct_keys(),
        tombstones=tally.tombstones,
        oldest_tombstone_ms=min(tally.tombstone_ms, default=None),
        first_timestamp_ms=tally.timestamps_ms[0] if tally.records else None,
        last_timestamp_ms=tally.timestamps_ms[-1] if tally.records else None,
    )


class _Tally:
    def __init__(self) -> None:
        self.records = self.keyless = self.tombstones = 0
        self.timestamps_ms: list[int] = []
        self.tombstone_ms: list[int] = []
        self._spelled_keys: set[str] = set()
        self._generated: dict[int | str, int] = {}  # records, by their producer's `keys`

    def add_single(self, record: Single) -> None:
        self.records += 1
        self.timestamps_ms.append(record.max_ms)
        if record.key is None:
            self.keyless += 1
        else:
            self._spelled_keys.add(record.key)
        if record.is_tombstone:
            self.tombstones += 1
            self.tombstone_ms.append(record.max_ms)

    def add_run(self, run: Run, start: int, end: int) -> None:
        count = run.records(start, end)
        self.records += count
        self.timestamps_ms += [run.timestamp(start), run.timestamp(end - 1)]
        if run.flow.keys == "none":
            self.keyless += count
            return
        self._generated[run.flow.keys] = self._generated.get(run.flow.keys, 0) + count
        if not run.tombstones_gone and (tombstones := run.flow.tombstones(start, end)):
            self.tombstones += tombstones
            self.tombstone_ms.append(run.timestamp(run.flow.first_tombstone(start)))

    def distinct_keys(self) -> int:
        generated = (min(keys, count) if isinstance(keys, int) else count for keys, count in self._generated.items())
        return len(self._spelled_keys) + sum(generated)
