"""A close look at one partition: how far the cleaner may go, and what it would find there."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kafka_headroom.advice.subject import Subject
from kafka_headroom.collect.first_since import first_since
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.segments import SegmentSpan

MOST_RECORDS = 20_000  # in one sample
FEWEST_RECORDS = 200
SAMPLE_BYTES = 16 << 20
WALKED_BYTES = 32 << 20  # a larger partition's segments are inferred from its timestamps and size


def superseded(sample: RecordSample | None) -> int:
    """Records whose key comes again later in the sample."""
    return sample.records - sample.keyless - sample.distinct_keys if sample else 0


class Partition:
    """Asks the cluster only for what a reason needs, and for nothing twice."""

    def __init__(self, subject: Subject, row: int, stable: int, newest: float) -> None:
        self._subject, self._cluster, self._row = subject, subject.cluster, row
        logs = subject.logs
        self.number = int(logs.topology.partition_of_row[row])
        self.start, self.end, self.size = int(logs.start[row]), int(logs.end[row]), int(logs.size_bytes[row])
        self.stable, self.newest = stable, newest
        self.fault = Fault.NONE  # why a read failed
        self._bytes_per_offset = max(self.size, 1) / (self.end - self.start)
        self._most = int(np.clip(SAMPLE_BYTES / self._bytes_per_offset, FEWEST_RECORDS, MOST_RECORDS))
        self._samples: dict[tuple[int, int, int], RecordSample | None] = {}

    def sample(self, start: int, end: int, most: int = MOST_RECORDS) -> RecordSample | None:
        key = start, end, min(most, self._most)
        if start < end and not self.fault and key not in self._samples:
            found = self._cluster.sample(self._row, *key)
            self.fault, self._samples[key] = (found, None) if isinstance(found, Fault) else (Fault.NONE, found)
        return self._samples.get(key)

    @property
    def head(self) -> RecordSample | None:
        """The oldest records. None if they cannot be read."""
        return self.sample(self.start, self.end)

    @property
    def read_whole(self) -> bool:
        return self.head is not None and self.head.end_offset >= self.end

    @property
    def samples(self) -> list[RecordSample]:
        """The oldest records and, if there are more, the newest."""
        if self.head is None:
            return []
        tail = self.sample(max(self.head.end_offset, self.end - self._most), self.end)
        return [self.head, tail] if tail else [self.head]

    def superseded_by(self, start: int, end: int) -> int:
        """At least this many records would go once the cleaner reached the offsets [start, end)."""
        if start >= end or self.head is None:
            return 0
        if self.head.end_offset >= end:
            return superseded(self.sample(self.start, end)) - superseded(self.sample(self.start, start))
        newest = superseded(self.sample(max(start, end - self._most), end))
        return newest or (superseded(self.head) if start <= self.start else 0)

    @cached_property
    def segments(self) -> Sequence[SegmentSpan]:
        """Empty unless they are all known."""
        if self.size > WALKED_BYTES or self.head is None:
            return ()
        spans = self._cluster.segments(self._row, self.start, self.end, WALKED_BYTES)
        return () if isinstance(spans, Fault) or not spans or spans[-1].end_offset < self.end else spans

    def segment_start(self, offset: int) -> int:
        """Of the segment that holds the offset; where that is not known, the lowest that it can be."""
        offset = min(offset, self.end - 1)
        if self.segments:
            before = bisect_right([span.end_offset for span in self.segments], offset)
            return self.segments[before - 1].end_offset if before else self.start
        written = self.newest if offset == self.end - 1 else self.timestamp_at(offset)
        began = written - self._subject.seconds(self._subject.roll_key)
        by_time = self.first_since(began) if math.isfinite(began) else self.start
        by_size = offset - 1.25 * self._subject.segment_bytes / self._bytes_per_offset  # records vary in size
        return int(min(offset, max(self.start, by_time, by_size)))

    @cached_property
    def active_start(self) -> int:
        return self.segment_start(self.end - 1)

    def first_young(self, grace: float = 0) -> int:
        """The first offset that min.compaction.lag.ms protects, or did `grace` seconds ago."""
        age = self._subject.seconds("min.compaction.lag.ms") + grace
        return self.first_since(self._subject.live.now - age) if age > 0 else self.end

    def cleanable_end(self, grace: float = 0) -> int:
        """The cleaner may take all that lies before this offset, and has been free to for `grace` seconds."""
        last_written = self.first_since(self._subject.live.now - grace) - 1 if grace else self.end
        first_held = min(self.stable, self.first_young(grace), max(self.start, last_written))
        return min(self.active_start, self.segment_start(first_held))

    def first_since(self, time: float) -> int:
        rows, start, end = (np.array([each]) for each in (self._row, self.start, self.end))
        found = first_since(self._cluster, rows, start, end, int(max(time, 0) * 1000))
        return self.start if found is None else int(found[0])

    def timestamp_at(self, offset: int) -> float:
        """Of the first record from there on; NaN if it cannot be read."""
        record = self._cluster.first_records(np.array([self._row]), np.array([offset]))
        known = record.fault[0] == Fault.NONE and record.timestamp_ms[0] >= 0
        return float(record.timestamp_ms[0] / 1000) if known else math.nan
