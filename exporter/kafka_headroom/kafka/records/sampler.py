"""A bounded read of one partition, which joins no group and commits nothing.

confluent-kafka opens every codec, but its Consumer always looks for a group coordinator, and on a cluster that has
never had a group that request creates `__consumer_offsets`. So it is only for what `sample_fetched` cannot open.
"""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from kafka.errors import UnsupportedCodecError
from kafka.record import MemoryRecords

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.records.sample_tally import Tally
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.sample import RecordSample

if TYPE_CHECKING:
    from confluent_kafka import Consumer

_READER = {
    "group.id": "kafka-headroom",  # the library insists on one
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


def sample_fetched(
    fetch: Callable[[int], bytes | Fault], start: int, end: int, max_records: int
) -> RecordSample | Fault | None:
    """`fetch` returns the record batches from an offset on. None means that their codec needs `sample_records`."""
    tally = Tally(start, end, max_records)
    while tally.wants_more:
        asked = tally.next_offset
        if isinstance(data := fetch(asked), Fault):
            return tally.result(data)
        try:
            _count_batches(data, tally)
        except UnsupportedCodecError:
            return None
        if tally.next_offset == asked:  # the log ends here
            break
    return tally.result()


def _count_batches(data: bytes, tally: Tally) -> None:
    for batch in MemoryRecords(data):
        if not tally.wants_more:
            return
        modern = batch.magic >= 2
        for record in () if modern and batch.is_control_batch else batch:
            tally.add(record.offset, record.timestamp, record.key, record.value)
        if modern:
            tally.skip_to(batch.next_offset)


def open_reader(brokers: Sequence[str], security: Security) -> "Consumer":
    """To be given partitions with `assign`. Raises KafkaException or TokenError."""
    from confluent_kafka import Consumer

    if (login := security.profile.login) and login.tokens:
        login.tokens.current()  # the library would wait ten seconds for one that cannot be had
    logger = logging.getLogger("kafka.librdkafka")  # else it writes to standard error itself
    return Consumer({**security.librdkafka(), **_READER, "bootstrap.servers": ",".join(brokers), "logger": logger})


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

    tally, deadline = Tally(start, end, max_records), time.monotonic() + timeout
    try:
        with closing(open_reader(bootstrap, security)) as reader:
            reader.assign([TopicPartition(topic, partition, start)])
            return tally.result(_read(reader, tally, deadline))
    except (KafkaException, UserError):
        return tally.result(Fault.UNAVAILABLE)


def _read(reader: "Consumer", tally: Tally, deadline: float) -> Fault:
    from confluent_kafka import KafkaError

    while tally.wants_more:
        if (left := deadline - time.monotonic()) <= 0:
            return Fault.UNAVAILABLE
        if (message := reader.poll(min(left, 0.2))) is None:
            continue
        if (error := message.error()) is None:
            tally.add(message.offset() or 0, message.timestamp()[1], message.key(), message.value())
        elif error.code() == KafkaError._PARTITION_EOF:
            tally.skip_to(message.offset() or 0)
            break
        elif error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            return Fault.DENIED
        elif error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:
            return Fault.UNAVAILABLE
    return Fault.NONE
