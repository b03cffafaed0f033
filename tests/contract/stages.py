"""The same few actions on a real broker and on the simulator. Each returns once its effect can be seen.

A record is (timestamp in ms, key, value).
"""

import threading
from contextlib import contextmanager

from confluent_kafka import Producer
from confluent_kafka.admin import NewPartitions

from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.simulator import Simulator
from lab.traffic import unique
from lab.waiting import eventually
from tests.kafka.support import connect


def write(producer, topic, records, partition=0):
    failures = []
    for timestamp, key, value in records:
        producer.produce(topic, value, key, partition, lambda error, _: failures.append(error), timestamp=timestamp)
    assert producer.flush(60) == 0
    assert not any(failures), failures


class RealStage:
    def __init__(self, traffic):
        self.traffic, self.cluster = traffic, connect(traffic.bootstrap)
        self.create, self.alter, self.commit = traffic.create, traffic.alter, traffic.commit
        self.delete_records = traffic.delete_records

    def settle(self, probe):
        return eventually(probe)

    def delete(self, topic):
        self.traffic.delete(topic)
        eventually(lambda: topic not in self.traffic.admin.list_topics(timeout=30).topics)

    def grow(self, topic, partitions):
        self.traffic.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result(60)
        eventually(lambda: len(self.traffic.admin.list_topics(timeout=30).topics[topic].partitions) == partitions)
        eventually(lambda: self.traffic.end(topic, partitions - 1) == 0)

    def write(self, topic, records, partition=0):
        write(self.traffic.producer, topic, records, partition)

    @contextmanager
    def transaction(self, topic, records, outcome="commit"):
        producer = Producer({**self.traffic.settings, "transactional.id": unique("writer")})
        producer.init_transactions(60)
        producer.begin_transaction()
        write(producer, topic, records)
        end = self.traffic.end(topic)
        yield
        (producer.commit_transaction if outcome == "commit" else producer.abort_transaction)(60)
        eventually(lambda: self.traffic.end(topic) == end + 1)

    @contextmanager
    def members(self, group, topic, count, protocol="classic"):
        """Consumers that hold their partitions and commit nothing."""
        leave = threading.Event()

        def member():
            consumer = self.traffic.consumer(group, group_protocol=protocol, enable_auto_commit=False)
            consumer.subscribe([topic])
            while not leave.is_set():
                consumer.poll(0.05)
            consumer.close()

        threads = [threading.Thread(target=member) for _ in range(count)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            leave.set()
            for thread in threads:
                thread.join()


class SimulatedStage:
    def __init__(self):
        self.cluster = simulator = Simulator(Scenario(version=1))
        self.alter, self.delete = simulator.alter_config, simulator.delete_topic
        self.delete_records = simulator.delete_records

    def settle(self, probe):
        for _ in range(60):
            if result := probe():
                return result
            self.cluster.advance(1)
        raise AssertionError("still not true after a simulated minute")

    def create(self, topic, configs=None, partitions=1):
        self.cluster.create_topic(topic, config=configs or {}, partitions=partitions)
        return topic

    def grow(self, topic, partitions):
        self.cluster.add_partitions(topic, partitions - len(self.cluster.topic(topic).partitions))

    def write(self, topic, records, partition=0, **extra):
        spelled = [{"timestamp_ms": at, "key": key, "value": value, **extra} for at, key, value in records]
        self.cluster.write(topic, spelled, partition)

    def commit(self, group, topic, offsets):
        for partition, offset in (offsets if isinstance(offsets, dict) else {0: offsets}).items():
            self.cluster.commit(group, topic, offset, partition)

    @contextmanager
    def transaction(self, topic, records, outcome="commit"):
        self.write(topic, records, transactional=True)
        yield
        self.cluster.write(topic, [{"marker": outcome}])

    @contextmanager
    def members(self, group, topic, count):
        self.cluster.change_group(group, kind="classic", state="hung", members=count, topics=[topic])
        yield
        self.cluster.change_group(group, state="crashed")
