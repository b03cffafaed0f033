"""Topics, records and commits on a real cluster."""

import time
import uuid
from contextlib import closing

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic, OffsetSpec

from lab import filled_cluster
from lab.waiting import eventually


def unique(prefix):
    """Tests share a broker, so each makes its own names."""
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


class Traffic:
    def __init__(self, bootstrap, *, idempotent=True):
        self.bootstrap = bootstrap
        self.settings = {"bootstrap.servers": bootstrap, "log_level": 0}
        self.admin = AdminClient(self.settings)
        self.producer = Producer({**self.settings, "enable.idempotence": idempotent, "linger.ms": 2})

    def create(self, topic, configs=None, partitions=1, replicas=1):
        configs = {key: str(value) for key, value in (configs or {}).items()}
        self.admin.create_topics([NewTopic(topic, partitions, replicas, config=configs)])[topic].result(60)
        # Asked too soon, librdkafka remembers the topic as missing for minutes. A full listing refreshes that.
        eventually(
            lambda: all(p.leader > 0 for p in self.admin.list_topics(timeout=30).topics[topic].partitions.values())
        )
        for partition in range(partitions):
            eventually(lambda partition=partition: self.end(topic, partition) == 0)
        return topic

    def alter(self, topic, configs):
        """Returns once the broker shows the new values."""
        entries = [ConfigEntry(k, str(v), incremental_operation=AlterConfigOpType.SET) for k, v in configs.items()]
        resource = ConfigResource("topic", topic, incremental_configs=entries)
        self.admin.incremental_alter_configs([resource])[resource].result(60)

        def shown():
            values = self.admin.describe_configs([resource])[resource].result(60)
            return all(values[key].value in (str(value), f"{value}.0") for key, value in configs.items())

        eventually(shown)

    def delete(self, topic):
        self.admin.delete_topics([topic])[topic].result(60)

    def produce(self, topic, timestamps, partition=0, keys=None, value=b"value"):
        """One record for each timestamp, in seconds since the epoch; None is now."""
        failures = []
        for index, timestamp in enumerate(timestamps):
            self.producer.produce(
                topic,
                value,
                key=keys[index] if keys else None,
                partition=partition,
                timestamp=round(1000 * (time.time() if timestamp is None else timestamp)),
                on_delivery=lambda error, _: error and failures.append(error),
            )
        assert self.producer.flush(60) == 0
        assert not failures, failures[0]

    def commit(self, group, topic, offsets):
        """For a group without members. `offsets` is one for partition 0, or a map from partition to offset."""
        offsets = offsets if isinstance(offsets, dict) else {0: offsets}
        filled_cluster.commit(self.bootstrap, {group: {(topic, partition): at for partition, at in offsets.items()}})

    def delete_records(self, topic, before, partition=0):
        for future in self.admin.delete_records([TopicPartition(topic, partition, before)]).values():
            future.result(60)

    def consumer(self, group, **settings):
        return Consumer({**self.settings, "group.id": group, **{k.replace("_", "."): v for k, v in settings.items()}})

    def first_record(self, topic, offset, partition=0):
        """The offset of the first record at or after this one."""
        with closing(self.consumer("unused", enable_auto_commit=False)) as reader:
            reader.assign([TopicPartition(topic, partition, offset)])
            return reader.poll(60).offset()

    def start(self, topic, partition=0):
        return self._offset(topic, partition, OffsetSpec.earliest())

    def end(self, topic, partition=0):
        return self._offset(topic, partition, OffsetSpec.latest())

    def _offset(self, topic, partition, spec):
        (future,) = self.admin.list_offsets({TopicPartition(topic, partition): spec}, request_timeout=5).values()
        return future.result(60).offset
