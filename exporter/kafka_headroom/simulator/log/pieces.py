"""What a segment is made of: single batches that a scenario spelled out, and runs of generated records."""

from dataclasses import dataclass
from enum import Enum, auto

from kafka_headroom.simulator.log.flow import Flow

NO_TIMESTAMP = -1
BATCH_HEADER_BYTES = 61
_MARKER_KEY_BYTES, _MARKER_VALUE_BYTES = 4, 6


class Holds(Enum):
    RECORD = auto()
    MARKER = auto()
    NOTHING = auto()  # a header that the cleaner kept


@dataclass(slots=True, eq=False)
class Transaction:
    first_offset: int
    aborted: bool = False


@dataclass(frozen=True, slots=True)
class Single:
    """A batch of one record, with the size that it has on a real broker's disk."""

    base: int
    max_ms: int
    key: str | None = None
    value: str | None = None
    holds: Holds = Holds.RECORD
    transaction: Transaction | None = None
    horizon_ms: int | None = None  # from when the cleaner may drop this tombstone or marker

    @property
    def end(self) -> int:
        return self.base + 1

    @property
    def size(self) -> int:
        if self.holds is Holds.NOTHING:
            return BATCH_HEADER_BYTES
        lengths = (
            (_MARKER_KEY_BYTES, _MARKER_VALUE_BYTES)
            if self.holds is Holds.MARKER
            else tuple(len((text or "").encode(errors="replace")) for text in (self.key, self.value))
        )
        # The horizon takes the place of the batch's base timestamp, so the record's own delta grows.
        delta = 0 if self.horizon_ms is None else self.max_ms - self.horizon_ms
        body = 3 + _varint_bytes(delta) + sum(_varint_bytes(length) + length for length in lengths)
        return BATCH_HEADER_BYTES + _varint_bytes(body) + body

    @property
    def is_tombstone(self) -> bool:
        return self.holds is Holds.RECORD and self.key is not None and self.value is None

    def timestamp(self, _offset: int) -> int:
        return self.max_ms

    def records(self, start: int, end: int) -> int:
        return int(self.holds is Holds.RECORD and start <= self.base < end)

    def first_from(self, offset: int) -> int | None:
        """The first offset from there on that holds a batch. Markers count, as they do for ListOffsets."""
        return self.base if offset <= self.base and self.holds is not Holds.NOTHING else None

    def first_reaching(self, timestamp_ms: int, offset: int) -> int | None:
        return self.first_from(offset) if self.max_ms >= timestamp_ms else None


@dataclass(slots=True)
class Run:
    """The offsets [base, end) of a flow. Only the last run of a log grows; the cleaner makes new ones."""

    flow: Flow
    base: int
    end: int
    max_ms: int
    cleaned_ms: int | None = None  # when the first pass went over it
    horizon_ms: int | None = None
    tombstones_gone: bool = False

    @property
    def size(self) -> int:
        return self.records(self.base, self.end) * self.flow.record_bytes

    def timestamp(self, offset: int) -> int:
        return self.flow.timestamp(offset)

    def records(self, start: int, end: int) -> int:
        start, end = max(start, self.base), min(end, self.end)
        if start >= end:
            return 0
        return end - start - (self.flow.tombstones(start, end) if self.tombstones_gone else 0)

    def first_from(self, offset: int) -> int | None:
        offset = max(offset, self.base)
        if self.tombstones_gone and self.flow.first_tombstone(offset) == offset:
            offset += 1
        return offset if offset < self.end else None

    def first_reaching(self, timestamp_ms: int, offset: int) -> int | None:
        return self.first_from(max(offset, self.flow.first_reaching(timestamp_ms)))


Piece = Single | Run


def _varint_bytes(number: int) -> int:
    zigzag = number * 2 if number >= 0 else -number * 2 - 1
    return max(1, (zigzag.bit_length() + 6) // 7)
