"""Counting a sample of one partition's records. Only counts and hashes of keys are kept."""

import hashlib
from collections.abc import Callable

from kafka.record import MemoryRecords

from kafka_headroom.kafka.records.batches import NEEDS_CONFLUENT
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.sample import RecordSample

_MAX_BYTES = 256 << 20  # of keys and values, in one sample


class SampleCounter:
    def __init__(self, start: int, end: int, max_records: int) -> None:
        self.next_offset = start
        self._start, self._end, self._max_records = start, end, max_records
        self._records = self._bytes = self._keyless = self._tombstones = 0
        self._key_hashes: set[bytes] = set()
        self._oldest_tombstone_ms: int | None = None
        self._first_ms: int | None = None
        self._last_ms: int | None = None

    @property
    def wants_more(self) -> bool:
        return self.next_offset < self._end and self._records < self._max_records and self._bytes < _MAX_BYTES

    def skip_to(self, offset: int) -> None:
        """Move past transaction markers and the gaps that compaction leaves."""
        if self.wants_more:
            self.next_offset = max(self.next_offset, min(offset, self._end))

    def add(self, offset: int, timestamp_ms: int | None, key: bytes | None, value: bytes | None) -> None:
        self.skip_to(offset)
        if offset < self.next_offset or not self.wants_more:
            return
        self.next_offset = offset + 1
        self._records += 1
        self._bytes += len(key or b"") + len(value or b"")
        if key is None:
            self._keyless += 1
        else:
            self._key_hashes.add(hashlib.blake2b(key, digest_size=12).digest())
        is_tombstone = key is not None and value is None
        self._tombstones += is_tombstone
        if timestamp_ms is None or timestamp_ms < 0:
            return
        self._first_ms = timestamp_ms if self._first_ms is None else self._first_ms
        self._last_ms = timestamp_ms
        if is_tombstone and (self._oldest_tombstone_ms is None or timestamp_ms < self._oldest_tombstone_ms):
            self._oldest_tombstone_ms = timestamp_ms

    def result(self, fault: Fault = Fault.NONE) -> RecordSample | Fault:
        """What was read before a fault still counts: `end_offset` says how far that was."""
        if fault and not self._records:
            return fault
        return RecordSample(
            start_offset=self._start,
            end_offset=self.next_offset,
            records=self._records,
            keyless=self._keyless,
            distinct_keys=len(self._key_hashes),
            tombstones=self._tombstones,
            oldest_tombstone_ms=self._oldest_tombstone_ms,
            first_timestamp_ms=self._first_ms,
            last_timestamp_ms=self._last_ms,
        )


def sample_fetched(
    fetch: Callable[[int], bytes | Fault], start: int, end: int, max_records: int
) -> RecordSample | Fault | None:
    """`fetch` returns the record batches from an offset on. None means that only confluent-kafka can read them."""
    counter = SampleCounter(start, end, max_records)
    while counter.wants_more:
        asked = counter.next_offset
        if isinstance(data := fetch(asked), Fault):
            return counter.result(data)
        try:
            _count_batches(data, counter)
        except NEEDS_CONFLUENT:
            return None
        if counter.next_offset == asked:  # the log ends here
            break
    return counter.result()


def _count_batches(data: bytes, counter: SampleCounter) -> None:
    for batch in MemoryRecords(data):
        if not counter.wants_more:
            return
        modern = batch.magic >= 2
        for record in () if modern and batch.is_control_batch else batch:
            counter.add(record.offset, record.timestamp, record.key, record.value)
        if modern:
            counter.skip_to(batch.next_offset)
