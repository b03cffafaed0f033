"""RecordReader records with confluent-kafka, for the codecs that kafka-python lacks: snappy, lz4 and zstd.

It joins no group and commits nothing. It costs about 10 MB and connections of its own, and its Consumer always looks
for a group coordinator, which creates `__consumer_offsets` on a cluster that has never had a group.
"""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.records.sample import SampleCounter
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.sample import RecordSample

if TYPE_CHECKING:
    from confluent_kafka import Consumer

Partition = tuple[str, int]
_POLL_SECONDS = 0.1
_READER = {
    "group.id": "kafka-headroom",  # the library requires one
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "allow.auto.create.topics": False,
    "enable.metrics.push": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "error",
    "isolation.level": "read_uncommitted",  # an open transaction must not hold the read back
    "fetch.wait.max.ms": 10,
    "fetch.queue.backoff.ms": 5,
    "queued.max.messages.kbytes": 4096,
    "log_level": 0,
}


def _open_consumer(brokers: Sequence[str], security: Security) -> "Consumer":
    """To be given partitions with `assign`. Raises KafkaException or TokenError."""
    from confluent_kafka import Consumer

    if (login := security.profile.login) and login.tokens:
        login.tokens.current()  # the library would wait ten seconds for one that cannot be had
    logger = logging.getLogger("kafka.librdkafka")  # else it writes to standard error itself
    return Consumer({**security.librdkafka(), **_READER, "bootstrap.servers": ",".join(brokers), "logger": logger})


def read_first_records(
    brokers: Sequence[str], security: Security, starts: Mapping[Partition, int], keep_going: Callable[[], bool]
) -> dict[Partition, tuple[int, int]]:
    """The offset and timestamp of each partition's first record from its start; (-1, -1) if there is none."""
    from confluent_kafka import KafkaError, KafkaException, TopicPartition

    found: dict[Partition, tuple[int, int]] = {}
    waiting = set(starts)
    with suppress(KafkaException, UserError), closing(_open_consumer(brokers, security)) as reader:
        reader.assign([TopicPartition(*partition, offset) for partition, offset in starts.items()])
        while waiting and keep_going():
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
    from confluent_kafka import KafkaException, TopicPartition

    counter, deadline = SampleCounter(start, end, max_records), time.monotonic() + timeout
    try:
        with closing(_open_consumer(bootstrap, security)) as reader:
            reader.assign([TopicPartition(topic, partition, start)])
            return counter.result(_read(reader, counter, deadline))
    except (KafkaException, UserError):
        return counter.result(Fault.UNAVAILABLE)


def _read(reader: "Consumer", counter: SampleCounter, deadline: float) -> Fault:
    from confluent_kafka import KafkaError

    while counter.wants_more:
        if (left := deadline - time.monotonic()) <= 0:
            return Fault.UNAVAILABLE
        if (message := reader.poll(min(left, _POLL_SECONDS))) is None:
            continue
        if (error := message.error()) is None:
            counter.add(message.offset() or 0, message.timestamp()[1], message.key(), message.value())
        elif error.code() == KafkaError._PARTITION_EOF:
            counter.skip_to(message.offset() or 0)
            break
        elif error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            return Fault.DENIED
        elif error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:
            return Fault.UNAVAILABLE
    return Fault.NONE
