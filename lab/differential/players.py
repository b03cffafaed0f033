"""The same steps on a real broker and on the simulator, and each one's account of the logs afterwards."""

import struct
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from confluent_kafka import KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic, OffsetSpec

from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.cluster.partition import RefusedError
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator
from lab.differential.scripts import Config, Record
from lab.kafka import Kafka
from lab.waiting import eventually

PATIENCE = 300
SPECIAL_TIMES: dict[int, Callable[[], OffsetSpec]] = {
    EARLIEST: OffsetSpec.earliest,
    LATEST: OffsetSpec.latest,
    MAX_TIMESTAMP: OffsetSpec.max_timestamp,
}
BATCH_HEADER = struct.Struct(">qi45xi")  # base offset, length after that field, record count

Log = list[tuple[int, int, list[int]]]  # for each segment: its base offset, bytes, and the offsets that hold a record
Key = TypeVar("Key")
Result = TypeVar("Result")


class RealPlayer:
    """For one broker. Segments are read from its files, since no request lists them."""

    def __init__(self, kafka: Kafka) -> None:
        self.folder: Path = kafka.dir / "data1"
        settings = {"bootstrap.servers": kafka.bootstrap, "log_level": 0}
        self.admin = AdminClient(settings)
        # Not idempotent, since the cleaner keeps a header for each such producer's last batch.
        self.producer = Producer({**settings, "batch.num.messages": 1, "linger.ms": 0, "max.in.flight": 1})

    def create(self, configs: Mapping[str, Config]) -> None:
        topics = [
            NewTopic(topic, 1, config={k: str(v) for k, v in config.items()}) for topic, config in configs.items()
        ]
        _results(self.admin.create_topics(topics, request_timeout=PATIENCE, operation_timeout=PATIENCE))

        def led() -> bool:
            topics = self.admin.list_topics(timeout=PATIENCE).topics
            return all(topics[topic].partitions[0].leader > 0 for topic in configs)

        eventually(led, PATIENCE)  # asked about a topic too early, librdkafka remembers it as missing for minutes
        eventually(lambda: self.offsets(dict.fromkeys(configs, LATEST)), PATIENCE)

    def drop(self, topics: Iterable[str]) -> None:
        _results(self.admin.delete_topics(list(topics), request_timeout=PATIENCE))

    def alter(self, configs: Mapping[str, Config]) -> None:
        resources = [
            ConfigResource(
                "topic",
                topic,
                incremental_configs=[
                    ConfigEntry(key, str(value), incremental_operation=AlterConfigOpType.SET)
                    for key, value in config.items()
                ],
            )
            for topic, config in configs.items()
        ]
        _results(self.admin.incremental_alter_configs(resources, request_timeout=PATIENCE))

    def write(self, records: Mapping[str, list[Record]]) -> set[tuple[str, int]]:
        """Returns which were refused, as (topic, index)."""
        refused: set[tuple[str, int]] = set()

        def note(which: tuple[str, int], error: KafkaError | None, _: Message) -> None:
            if error:
                refused.add(which)

        for topic, batch in records.items():
            for index, record in enumerate(batch):
                self.producer.produce(
                    topic,
                    record["value"],
                    record["key"],
                    partition=0,
                    timestamp=record["timestamp_ms"],
                    on_delivery=partial(note, (topic, index)),
                )
        assert self.producer.flush(PATIENCE) == 0
        return refused

    def delete_records(self, offsets: Mapping[str, int]) -> set[str]:
        """Returns the topics that refused."""
        refused = set()
        for topic, offset in offsets.items():
            try:
                _results(self.admin.delete_records([TopicPartition(topic, 0, offset)], request_timeout=PATIENCE))
            except KafkaException:
                refused.add(topic)
        return refused

    def offsets(self, times_ms: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        specs = {
            TopicPartition(topic, 0): SPECIAL_TIMES[ms]() if ms < 0 else OffsetSpec.for_timestamp(ms)
            for topic, ms in times_ms.items()
        }
        replies = _results(self.admin.list_offsets(specs, request_timeout=PATIENCE))
        return {partition.topic: (reply.offset, reply.timestamp) for partition, reply in replies.items()}

    def log(self, topic: str) -> Log | None:
        """None if the broker replaced a file meanwhile."""
        try:
            files = [(int(path.stem), path.read_bytes()) for path in sorted((self.folder / f"{topic}-0").glob("*.log"))]
        except FileNotFoundError:
            return None
        return [(base, len(data), list(_record_offsets(data))) for base, data in files]


class SimulatedPlayer:
    def __init__(self) -> None:
        every = {"log.retention.check.interval.ms": 10, "log.cleaner.backoff.ms": 10}
        self.simulator = Simulator(scenario_from(broker_config=every))

    def catch_up(self) -> None:
        self.simulator.advance(max(0.02, time.time() - self.simulator.now()))

    def create(self, configs: Mapping[str, Config]) -> None:
        for topic, config in configs.items():
            self.simulator.create_topic(topic, config=config)

    def alter(self, configs: Mapping[str, Config]) -> None:
        for topic, config in configs.items():
            self.simulator.alter_config(topic, config)

    def write(self, records: Mapping[str, list[Record]]) -> set[tuple[str, int]]:
        return {
            (topic, index)
            for topic, batch in records.items()
            for index, record in enumerate(batch)
            if _refuses(self.simulator.write, topic, [record])
        }

    def delete_records(self, offsets: Mapping[str, int]) -> set[str]:
        return {topic for topic, offset in offsets.items() if _refuses(self.simulator.delete_records, topic, offset)}

    def offsets(self, times_ms: Mapping[str, int]) -> dict[str, tuple[int, int]]:
        topology = self.simulator.topology(NameFilter())
        topics = sorted(times_ms)
        rows = np.array([topology.topic_index[topic] for topic in topics])
        reply = self.simulator.offsets(rows, np.array([times_ms[topic] for topic in topics]))
        return dict(zip(topics, zip(reply.offset.tolist(), reply.timestamp_ms.tolist(), strict=True), strict=True))

    def log(self, topic: str) -> Log:
        return [
            (segment.base, segment.size, [piece.base for piece in segment.pieces if piece.first_from(0) is not None])
            for segment in self.simulator.partition(topic).log.segments
        ]


def _results(futures: Mapping[Key, Future[Result]]) -> dict[Key, Result]:
    return {key: future.result() for key, future in futures.items()}


def _refuses(action: Callable[..., object], *arguments: object) -> bool:
    try:
        action(*arguments)
    except RefusedError:
        return True
    return False


def _record_offsets(data: bytes) -> Iterator[int]:
    position = 0
    while position + BATCH_HEADER.size <= len(data):
        offset, length, count = BATCH_HEADER.unpack_from(data, position)
        yield from range(offset, offset + count)
        position += 12 + length
