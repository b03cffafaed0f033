"""Looking into records: by our own fetches, and through confluent-kafka only where a codec demands it.

The standard library cannot unpack snappy, lz4 or zstd. confluent-kafka can, at the price of about 10 MB, its own
connections, and a coordinator lookup that would create the offsets topic on a cluster without one.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import TypeVar

from kafka_headroom.arrays import Ints
from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.records import fetch
from kafka_headroom.kafka.records.sampler import open_reader, sample_fetched, sample_records
from kafka_headroom.kafka.requests.groups import Directory
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire.pool import Pool
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Offsets
from kafka_headroom.model.cluster.sample import RecordSample

T = TypeVar("T")
Partition = tuple[str, int]
_POLL_SECONDS = 0.1
_SHUTDOWN_SECONDS = 2.0


class Reading:
    def __init__(self, pool: Pool, directory: Directory, security: Security) -> None:
        self._pool, self._directory, self._security = pool, directory, security

    def first_records(self, layout: Layout, rows: Ints, offsets: Ints) -> Offsets:
        deadline = self._pool.deadline()
        result, sealed = fetch.first_records(self._pool, layout, rows, offsets, deadline)
        if len(sealed):
            starts = {layout.partition(rows[position]): int(offsets[position]) for position in sealed}
            found = self._through_library(partial(self._read_firsts, starts, deadline), deadline) or {}
            for position, partition in zip(sealed, starts, strict=True):
                if partition in found:
                    result.offset[position], result.timestamp_ms[position] = found[partition]
                    result.fault[position] = Fault.NONE
        return result

    def sample(self, layout: Layout, row: int, start: int, end: int, max_records: int) -> RecordSample | Fault:
        deadline = self._pool.deadline()
        sample = sample_fetched(partial(fetch.batches_from, self._pool, layout, deadline, row), start, end, max_records)

        def read(brokers: Sequence[str]) -> RecordSample | Fault:
            seconds = deadline - time.monotonic()
            return sample_records(brokers, self._security, *layout.partition(row), start, end, max_records, seconds)

        if sample is None:
            sample = self._through_library(read, deadline)
        return Fault.UNAVAILABLE if sample is None else sample

    def _through_library(self, read: Callable[[Sequence[str]], T], deadline: float) -> T | None:
        if self._directory.lacks_offsets_topic(deadline):
            return None
        brokers = [self._pool.brokers[node] for node in self._pool.answering]  # the bootstrap ones may be long gone
        return self._pool.run(partial(read, brokers), deadline - time.monotonic() + _SHUTDOWN_SECONDS)

    def _read_firsts(
        self, starts: Mapping[Partition, int], deadline: float, brokers: Sequence[str]
    ) -> dict[Partition, tuple[int, int]]:
        from confluent_kafka import KafkaError, KafkaException, TopicPartition

        found: dict[Partition, tuple[int, int]] = {}
        waiting = set(starts)
        with suppress(KafkaException, UserError), closing(open_reader(brokers, self._security)) as reader:
            reader.assign([TopicPartition(*partition, offset) for partition, offset in starts.items()])
            while waiting and time.monotonic() < deadline and not self._pool.closed:
                message = reader.poll(_POLL_SECONDS)
                if message is None or (partition := (message.topic() or "", message.partition() or 0)) not in waiting:
                    continue
                waiting.remove(partition)
                reader.pause([TopicPartition(*partition)])
                if (error := message.error()) is None:
                    found[partition] = message.offset() or 0, message.timestamp()[1]
                elif error.code() == KafkaError._PARTITION_EOF:
                    found[partition] = -1, -1
        return found
