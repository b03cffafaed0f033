"""One log file, and how full its indexes are."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace

from kafka_headroom.simulator.log.flow import Flow
from kafka_headroom.simulator.log.pieces import NO_TIMESTAMP, Piece, Run

_OFFSET_ENTRY_BYTES, _TIME_ENTRY_BYTES = 8, 12


@dataclass(slots=True)
class Indexes:
    """The entries that each index still has room for. A full one rolls the segment."""

    interval: int
    offset_room: int
    time_room: int
    unindexed_bytes: int = 0
    indexed_ms: int = NO_TIMESTAMP
    overflowed: bool = False  # an entry was due when there was no room

    @classmethod
    def of(cls, index_bytes: int, interval: int) -> "Indexes":
        return cls(interval, index_bytes // _OFFSET_ENTRY_BYTES, index_bytes // _TIME_ENTRY_BYTES - 1)

    def room(self, batch_bytes: int, timestamps_rise: bool) -> int:
        """How many more batches of that size fit."""
        if min(self.offset_room, self.time_room) <= 0:
            return 0
        entries = min(self.offset_room, self.time_room) if timestamps_rise else self.offset_room
        return self._before_entry(batch_bytes) + (entries - 1) * (self.interval // batch_bytes + 1) + 1

    def add(self, batches: int, batch_bytes: int, max_ms: int) -> None:
        """`max_ms` is the segment's largest timestamp, or NO_TIMESTAMP to leave the time index alone."""
        after_first = batches - 1 - self._before_entry(batch_bytes)
        if after_first < 0:
            self.unindexed_bytes += batches * batch_bytes
            return
        more, rest = divmod(after_first, self.interval // batch_bytes + 1)
        self.unindexed_bytes = (rest + 1) * batch_bytes
        self.overflowed |= min(self.offset_room, self.time_room) <= more
        self.offset_room -= 1 + more
        if max_ms > self.indexed_ms:
            self.time_room -= 1 + more
            self.indexed_ms = max_ms

    def _before_entry(self, batch_bytes: int) -> int:
        return max(0, (self.interval - self.unindexed_bytes) // batch_bytes + 1)


@dataclass(slots=True)
class Segment:
    base: int
    created_ms: int
    modified_ms: int  # the file's mtime
    cleaned: bool = False
    size: int = 0
    first_ms: int = NO_TIMESTAMP
    max_ms: int = NO_TIMESTAMP
    pieces: list[Piece] = field(default_factory=list)
    peaks: list[int] = field(default_factory=list)  # for each piece, the largest timestamp up to its end

    @property
    def largest_ms(self) -> int:
        """The segment's largest timestamp, as retention and lookups use it."""
        return self.max_ms if self.max_ms >= 0 else self.modified_ms

    def add(self, piece: Piece) -> None:
        if not self.pieces:
            self.first_ms = piece.timestamp(piece.base)
        self.size += piece.size
        self.max_ms = max(self.max_ms, piece.max_ms)
        self.pieces.append(piece)
        self.peaks.append(self.max_ms)

    def extend(self, flow: Flow, base: int, end: int) -> None:
        self.modified_ms = flow.arrival(end - 1)
        newest_ms = flow.stamp(self.modified_ms)
        last = self.pieces[-1] if self.pieces else None
        if not (isinstance(last, Run) and last.flow is flow):
            self.add(Run(flow, base, end, newest_ms))
            return
        last.end, last.max_ms = end, newest_ms
        self.size += (end - base) * flow.record_bytes
        if newest_ms > self.max_ms:
            self.max_ms = self.peaks[-1] = newest_ms

    def first_piece_reaching(self, timestamp_ms: int) -> int:
        return bisect_left(self.peaks, timestamp_ms)

    def index_bytes(self, interval: int) -> tuple[int, int]:
        """The sizes of its offset index and its time index once it is closed."""
        used = self.indexed(Indexes(interval, offset_room=0, time_room=0))
        closing_entry = self.max_ms > used.indexed_ms
        return -used.offset_room * _OFFSET_ENTRY_BYTES, (closing_entry - used.time_room) * _TIME_ENTRY_BYTES

    def indexed(self, indexes: Indexes) -> Indexes:
        """The given indexes after adding this segment's batches to them."""
        for piece, peak_ms in zip(self.pieces, self.peaks, strict=True):
            batches = piece.records(piece.base, piece.end) if isinstance(piece, Run) else 1
            indexes.add(batches, piece.size // batches, peak_ms)
        return indexes

    def before(self, offset: int, now_ms: int) -> "Segment":
        """What is left when the file is cut at that offset."""
        kept = Segment(self.base, self.created_ms, now_ms, self.cleaned)
        for piece in self.pieces:
            if piece.end <= offset:
                kept.add(piece)
            elif isinstance(piece, Run) and piece.records(piece.base, offset):
                kept.add(replace(piece, end=offset, max_ms=piece.timestamp(offset - 1)))
        return kept

    def copy(self) -> "Segment":
        return replace(self, pieces=[replace(piece) for piece in self.pieces], peaks=list(self.peaks))
