"""A bounded read of one partition. It joins no group, commits nothing, and keeps only counts and hashes of keys."""

import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kafka_headroom.cluster.security import Security
from kafka_headroom.model.errors import UserError
from kafka_headroom.model.fault import Fault
from kafka_headroom.model.sample import RecordSample

_MAX_BYTES = 256 << 20  # of keys and values, in one sample
_SETTINGS = {
    # The library insists on a group, but never contacts it while partitions are assigned and nothing is committed.
    "group.id": "kafka-headroom",
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "allow.auto.create.topics": False,
    "enable.metrics.push": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "error",
    "isolation.level": "read_uncommitted",  # an open transaction must not hold the read back
    "fetch.wait.max.ms": 50,
    "fetch.queue.backoff.ms": 5,
    "queued.max.messages.kbytes": 4096,
    "log_level": 0,
}


def sample_records(
    bootstrap: Sequence[str],
    security: Security,
    topic: str,
    partition: int,
    start: int,
    end: int,
    max_records: int,
    timeout: float,
) -> RecordSample | Fault:
    """If time or the byte budget runs out first, the sample's `end_offset` says how far it got."""
    tally = _Tally(start, next_offset=start)
    if start >= end or max_records <= 0:
        return tally.sample()
    from confluent_kafka import Consumer, KafkaException, TopicPartition

    settings = {**security.librdkafka(), **_SETTINGS, "bootstrap.servers": ",".join(bootstrap)}
    try:
        consumer = Consumer(settings, logger=logging.getLogger("kafka.librdkafka"))
    except (KafkaException, UserError):
        return Fault.UNAVAILABLE
    try:
        consumer.assign([TopicPartition(topic, partition, start)])
        fault = _read(consumer, tally, end, max_records, time.monotonic() + timeout)
    except (KafkaException, UserError):
        fault = Fault.UNAVAILABLE
    finally:
        consumer.close()
    return fault if fault and not tally.records else tally.sample()


def _read(consumer: Any, tally: "_Tally", end: int, max_records: int, deadline: float) -> Fault:
    from confluent_kafka import KafkaError

    while tally.next_offset < end and tally.records < max_records and tally.size < _MAX_BYTES:
        if (left := deadline - time.monotonic()) <= 0:
            return Fault.UNAVAILABLE
        if (message := consumer.poll(min(left, 0.2))) is None:
            continue
        code = message.error().code() if message.error() else None
        if code == KafkaError._PARTITION_EOF or (code is None and message.offset() >= end):
            tally.next_offset = min(end, message.offset())  # the rest was markers and gaps
            break
        if code is None:
            tally.add(message)
        elif code == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            return Fault.DENIED
        elif code != KafkaError.GROUP_AUTHORIZATION_FAILED:
            return Fault.UNAVAILABLE
    return Fault.NONE


@dataclass
class _Tally:
    start: int
    next_offset: int
    records: int = 0
    size: int = 0
    keyless: int = 0
    key_hashes: set[bytes] = field(default_factory=set)
    tombstones: int = 0
    oldest_tombstone_ms: int | None = None
    first_ms: int | None = None
    last_ms: int | None = None

    def add(self, message: Any) -> None:
        key, value, timestamp = message.key(), message.value(), message.timestamp()[1]
        self.records += 1
        self.size += len(key or b"") + len(value or b"")
        self.next_offset = message.offset() + 1
        if key is None:
            self.keyless += 1
        else:
            self.key_hashes.add(hashlib.blake2b(key, digest_size=12).digest())
        is_tombstone = key is not None and value is None
        self.tombstones += is_tombstone
        if timestamp < 0:
            return
        self.first_ms, self.last_ms = timestamp if self.first_ms is None else self.first_ms, timestamp
        if is_tombstone and (self.oldest_tombstone_ms is None or timestamp < self.oldest_tombstone_ms):
            self.oldest_tombstone_ms = timestamp

    def sample(self) -> RecordSample:
        return RecordSample(
            start_offset=self.start,
            end_offset=self.next_offset,
            records=self.records,
            keyless=self.keyless,
            distinct_keys=len(self.key_hashes),
            tombstones=self.tombstones,
            oldest_tombstone_ms=self.oldest_tombstone_ms,
            first_timestamp_ms=self.first_ms,
            last_timestamp_ms=self.last_ms,
        )
