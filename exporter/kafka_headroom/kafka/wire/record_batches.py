"""What the record batches in a Fetch reply say about an offset. Keys and values are never looked at."""

import gzip
import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from kafka_headroom.kafka.wire.encoding import read_varint

# Base offset, length, magic, attributes, last offset delta, base time, largest time, count of records.
_HEADER = struct.Struct(">qi4xb4xhiqq14xi")
_BEFORE_LENGTH = 12
_CODEC, _APPEND_TIME, _CONTROL, _DELETE_HORIZON = 0x07, 0x08, 0x20, 0x40
_GZIP = 1
_RECORD_HEAD = 21  # at most: length, attributes, time delta, offset delta


class SealedError(Exception):
    """The answer lies in a batch that the standard library cannot unpack."""


@dataclass(frozen=True)
class RecordBatch:
    base_offset: int
    last_offset: int
    attributes: int
    base_time: int
    largest_time: int
    count: int
    records: bytes | memoryview

    @property
    def has_records(self) -> bool:
        """Not a transaction marker, nor the empty header that compaction leaves for a producer."""
        return self.count > 0 and not self.attributes & _CONTROL

    def first_from(self, offset: int) -> tuple[int, int] | None:
        """The offset and timestamp of its first record at or after `offset`."""
        if not self.has_records or offset > self.last_offset:
            return None
        append_time = bool(self.attributes & _APPEND_TIME)
        if self.count == self.last_offset - self.base_offset + 1:  # compaction has taken nothing out
            if append_time or offset == self.last_offset == self.base_offset:
                return max(offset, self.base_offset), self.largest_time
            # With a delete horizon, the base time is that horizon and no record's.
            if offset <= self.base_offset and not self.attributes & _DELETE_HORIZON:
                return self.base_offset, self.base_time
        for record_offset, timestamp in self._walk():
            if record_offset >= offset:
                return record_offset, self.largest_time if append_time else timestamp
        return None

    def _walk(self) -> Iterator[tuple[int, int]]:
        codec = self.attributes & _CODEC
        if codec > _GZIP:
            raise SealedError
        packed = io.BytesIO(self.records)
        stream = gzip.GzipFile(fileobj=packed) if codec else packed  # unpacked only as far as it is read
        head = b""
        for _ in range(self.count):
            head += stream.read(_RECORD_HEAD - len(head))
            size, start = _signed(head, 0)
            time_delta, at = _signed(head, start + 1)
            offset_delta, _ = _signed(head, at)
            yield self.base_offset + offset_delta, self.base_time + time_delta
            stream.seek(max(0, start + size - len(head)), io.SEEK_CUR)
            head = head[start + size :]


def whole_batches(data: bytes | memoryview) -> Iterator[RecordBatch]:
    """A reply may end in the middle of a batch. Raises SealedError on the formats from before Kafka 0.11."""
    view, at = memoryview(data), 0
    while at + _BEFORE_LENGTH <= len(view):
        end = at + _BEFORE_LENGTH + int.from_bytes(view[at + 8 : at + _BEFORE_LENGTH])
        if end > len(view):
            return
        if end - at < _HEADER.size or view[at + 16] != 2:
            raise SealedError
        base, _, _, attributes, last_delta, base_time, largest_time, count = _HEADER.unpack_from(view, at)
        records = view[at + _HEADER.size : end]
        yield RecordBatch(base, base + last_delta, attributes, base_time, largest_time, count, records)
        at = end


def _signed(data: bytes, at: int) -> tuple[int, int]:
    value, at = read_varint(data, at)
    return (value >> 1) ^ -(value & 1), at
