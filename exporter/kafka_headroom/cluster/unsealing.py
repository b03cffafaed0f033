"""First records in snappy, lz4 and zstd batches, which only confluent-kafka can open without another library."""

import time
from collections.abc import Mapping, Sequence

from confluent_kafka import Consumer, KafkaError, TopicPartition

from kafka_headroom.cluster.security import Security

Partition = tuple[str, int]
_POLL_SECONDS = 0.1


def read_first_records(
    brokers: Sequence[str], security: Security, starts: Mapping[Partition, int], deadline: float
) -> dict[Partition, tuple[int, int]]:
    """The offset and timestamp for each partition that could be read; -1 for both if no record is left."""
    found: dict[Partition, tuple[int, int]] = {}
    waiting = set(starts)
    reader = Consumer(
        {
            **security.librdkafka(),
            "bootstrap.servers": ",".join(brokers),
            "group.id": "kafka-headroom",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "error",
            "isolation.level": "read_uncommitted",
            "allow.auto.create.topics": False,
            "enable.metrics.push": False,
            "fetch.wait.max.ms": 10,
            "log_level": 0,
        }
    )
    try:
        reader.assign([TopicPartition(*partition, offset) for partition, offset in starts.items()])
        while waiting and time.monotonic() < deadline:
            message = reader.poll(_POLL_SECONDS)
            if message is None or (partition := (message.topic() or "", message.partition() or 0)) not in waiting:
                continue
            waiting.remove(partition)
            reader.pause([TopicPartition(*partition)])
            if (error := message.error()) is None:
                found[partition] = message.offset() or 0, message.timestamp()[1]
            elif error.code() == KafkaError._PARTITION_EOF:
                found[partition] = -1, -1
    finally:
        reader.close()
    return found
