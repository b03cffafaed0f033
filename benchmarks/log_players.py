"""The same steps on a real broker and on the simulator, and each one's account of the logs afterwards.

A log is told as (base offset, bytes, offsets that hold a record) for each segment.
"""

import struct
import time

import numpy as np
from confluent_kafka import KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic, OffsetSpec

from benchmarks.log_scripts import HOUR_MS
from kafka_headroom.model.cluster import EARLIEST, LATEST, MAX_TIMESTAMP
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.partition import RefusedError
from kafka_headroom.simulator.scenario import scenario_from
from kafka_headroom.simulator.simulator import Simulator
from tests.lab.traffic import unique
from tests.lab.waiting import eventually

PATIENCE = 300
SPECIAL_TIMES = {EARLIEST: OffsetSpec.earliest, LATEST: OffsetSpec.latest, MAX_TIMESTAMP: OffsetSpec.max_timestamp}
BATCH_HEADER = struct.Struct(">qi45xi")  # base offset, length after that field, record count


class RealPlayer:
    """For one broker. Segments are read from its files, since no request lists them."""

    def __init__(self, kafka):
        self.folder = kafka.dir / "data1"
        settings = {"bootstrap.servers": kafka.bootstrap, "log_level": 0}
        self.admin = AdminClient(settings)
        # Not idempotent, since the cleaner keeps a header for each such producer's last batch.
        self.producer = Producer({**settings, "batch.num.messages": 1, "linger.ms": 0, "max.in.flight": 1})

    def create(self, configs):
        topics = [
            NewTopic(topic, 1, config={k: str(v) for k, v in config.items()}) for topic, config in configs.items()
        ]
        _results(self.admin.create_topics(topics, request_timeout=PATIENCE, operation_timeout=PATIENCE))

        def led():
            topics = self.admin.list_topics(timeout=PATIENCE).topics
            return all(topics[topic].partitions[0].leader > 0 for topic in configs)

        eventually(led, PATIENCE)  # asked about a topic too early, librdkafka remembers it as missing for minutes
        eventually(lambda: self.offsets(dict.fromkeys(configs, LATEST)), PATIENCE)

    def drop(self, topics):
        _results(self.admin.delete_topics(list(topics), request_timeout=PATIENCE))

    def alter(self, configs):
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

    def write(self, records):
        """Returns which were refused, as (topic, index)."""
        refused = set()
        for topic, batch in records.items():
            for index, record in enumerate(batch):
                self.producer.produce(
                    topic,
                    record["value"],
                    record["key"],
                    partition=0,
                    timestamp=record["timestamp_ms"],
                    on_delivery=lambda error, _, which=(topic, index): error and refused.add(which),
                )
        assert self.producer.flush(PATIENCE) == 0
        return refused

    def delete_records(self, offsets):
        """Returns the topics that refused."""
        refused = set()
        for topic, offset in offsets.items():
            try:
                _results(self.admin.delete_records([TopicPartition(topic, 0, offset)], request_timeout=PATIENCE))
            except KafkaException:
                refused.add(topic)
        return refused

    def offsets(self, times_ms):
        specs = {
            TopicPartition(topic, 0): SPECIAL_TIMES[ms]() if ms < 0 else OffsetSpec.for_timestamp(ms)
            for topic, ms in times_ms.items()
        }
        replies = _results(self.admin.list_offsets(specs, request_timeout=PATIENCE))
        return {partition.topic: (reply.offset, reply.timestamp) for partition, reply in replies.items()}

    def log(self, topic):
        """None if the broker replaced a file meanwhile."""
        try:
            files = [(int(path.stem), path.read_bytes()) for path in sorted((self.folder / f"{topic}-0").glob("*.log"))]
        except FileNotFoundError:
            return None
        return [(base, len(data), list(_record_offsets(data))) for base, data in files]


class Canaries:
    """Two topics that show when the broker has applied every change so far, and has nothing left to do about them.

    Each holds a ladder of segments an hour apart, and each wait lowers a limit by one rung. The compacted one has the
    lowest dirty ratio on the broker, so the cleaner comes to it last.
    """

    def __init__(self, real, waits):
        self.real, self.rungs, self.taken = real, 2 * waits + 2, 0
        self.expiring, self.compacted = unique("canary"), unique("canary")
        common = {"segment.ms": 1, "retention.ms": -1, "min.cleanable.dirty.ratio": 0}
        held = {"cleanup.policy": "compact", "min.compaction.lag.ms": self._limit_ms()}
        real.create({self.expiring: common, self.compacted: common | held})
        now_ms = round(time.time() * 1000)
        stamps = [now_ms - hours * HOUR_MS for hours in range(self.rungs, 0, -1)]
        ladder = [{"key": "rung", "value": "", "timestamp_ms": ms} for ms in stamps]
        ballast = {"key": "ballast", "value": "v" * 500_000, "timestamp_ms": stamps[0]}
        real.write({self.expiring: ladder, self.compacted: [ballast, *ladder]})
        self._step()

    def wait(self):
        """Two rungs, so that one whole round of each task lies between them."""
        self._step()
        self._step()

    def _step(self):
        self.taken += 1
        limit_ms = self._limit_ms()
        self.real.alter(
            {self.expiring: {"retention.ms": limit_ms}, self.compacted: {"min.compaction.lag.ms": limit_ms}}
        )
        eventually(lambda: self.real.log(self.expiring)[0][0] == self.taken, PATIENCE, pause=0.02)
        eventually(lambda: self.real.log(self.compacted)[0][2] == [0, self.taken], PATIENCE, pause=0.02)

    def _limit_ms(self):
        return (self.rungs - self.taken) * HOUR_MS + HOUR_MS // 2


class SimulatedPlayer:
    def __init__(self):
        every = {"log.retention.check.interval.ms": 10, "log.cleaner.backoff.ms": 10}
        self.simulator = Simulator(scenario_from(broker_config=every))

    def catch_up(self):
        self.simulator.advance(max(0.02, time.time() - self.simulator.now()))

    def create(self, configs):
        for topic, config in configs.items():
            self.simulator.create_topic(topic, config=config)

    def alter(self, configs):
        for topic, config in configs.items():
            self.simulator.alter_config(topic, config)

    def write(self, records):
        return {
            (topic, index)
            for topic, batch in records.items()
            for index, record in enumerate(batch)
            if _refuses(self.simulator.write, topic, [record])
        }

    def delete_records(self, offsets):
        return {topic for topic, offset in offsets.items() if _refuses(self.simulator.delete_records, topic, offset)}

    def offsets(self, times_ms):
        topology = self.simulator.topology(NameFilter())
        topics = sorted(times_ms)
        rows = np.array([topology.topic_index[topic] for topic in topics])
        reply = self.simulator.offsets(rows, np.array([times_ms[topic] for topic in topics]))
        return dict(zip(topics, zip(reply.offset.tolist(), reply.timestamp_ms.tolist(), strict=True), strict=True))

    def log(self, topic):
        return [
            (segment.base, segment.size, [piece.base for piece in segment.pieces if piece.first_from(0) is not None])
            for segment in self.simulator.partition(topic).log.segments
        ]


def _results(futures):
    return {key: future.result() for key, future in futures.items()}


def _refuses(action, *arguments):
    try:
        action(*arguments)
    except RefusedError:
        return True
    return False


def _record_offsets(data):
    position = 0
    while position + BATCH_HEADER.size <= len(data):
        offset, length, count = BATCH_HEADER.unpack_from(data, position)
        yield from range(offset, offset + count)
        position += 12 + length
