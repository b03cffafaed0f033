"""Everything that can be done to the simulated cluster: by a scenario's events, a test or the demo's controls.

Keyword arguments are the fields of the scenario format. What Kafka would refuse raises RefusedError.
"""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.model.cluster.kafka_settings import lag_conflict
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.simulator import narration
from kafka_headroom.simulator.clients.inflow import Inflow
from kafka_headroom.simulator.clients.producer import Producer
from kafka_headroom.simulator.cluster.brokers import Cleaner
from kafka_headroom.simulator.cluster.group import SimulatedGroup
from kafka_headroom.simulator.cluster.partition import Partition, RefusedError
from kafka_headroom.simulator.cluster.topic import Topic
from kafka_headroom.simulator.log.rules import LAG_CONFLICT, LogRules, topic_config
from kafka_headroom.simulator.scenario.events import Event, Note, OnTopic
from kafka_headroom.simulator.scenario.fields import Spec, to_ms
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.scenario.specs import (
    Backlog,
    Faults,
    GroupSpec,
    GroupState,
    ProducerSpec,
    RecordSpec,
    TopicSpec,
)
from kafka_headroom.simulator.world import World
from kafka_headroom.text.yaml_file import YamlFile

AnySpec = TypeVar("AnySpec", bound=Spec)


class Stage(World):
    def __init__(self, scenario: Scenario, start: float) -> None:
        super().__init__(scenario, start)
        self._topics_created = 0
        self.layout_version = 0  # changes with anything that Metadata shows
        for name, topic in scenario.topics.items():
            self.create_topic(name, **topic.given())
        for name, group in scenario.groups.items():
            self.add_group(name, **group.given())
        self._journal.lines.clear()
        for event in scenario.events:
            self._schedule(self.zero_ms + to_ms(event.at), partial(self._play, event))
        self.advance(scenario.history)

    def create_topic(self, topic: str, **fields: Any) -> None:
        spec = _parse(TopicSpec, topic, fields)
        replicas = spec.replicas or min(3, len(self.brokers.ids))
        if topic in self.topics or replicas > len(self.brokers.ids):
            raise RefusedError(f"{topic} exists already, or has more replicas than there are brokers")
        digest = hashlib.sha256(f"{self.scenario.seed}/{self._topics_created}/{topic}".encode()).digest()
        topic_id = base64.urlsafe_b64encode(digest[:16]).decode().rstrip("=")
        producer = Producer(spec.producer or ProducerSpec(), self.zero_ms, self.now_ms)
        config = self._config(spec.config)
        self.topics[topic] = Topic(
            topic, topic_id, replicas, self._topics_created, config, producer, producer.spec.rate
        )
        self._topics_created += 1
        self._grow(self.topics[topic], spec.partitions)
        self.tell(f"{topic} is created", [topic])

    def delete_topic(self, topic: str) -> None:
        """Its commits go with it."""
        for partition in self.topic(topic).partitions:
            partition.delete(self.now_ms)
            for reader in partition.readers:
                del self.simulated_groups[reader.group].readers[partition]
        del self.topics[topic]
        self.layout_version += 1
        self.tell(f"{topic} is deleted", [topic])

    def add_partitions(self, topic: str, count: int) -> None:
        self._grow(self.topic(topic), count)
        self.tell(f"{topic} grows to {len(self.topic(topic).partitions)} partitions", [topic])

    def alter_config(self, topic: str, config: Mapping[str, object]) -> None:
        """None removes an override."""
        found, changes = self.topic(topic), _parse(TopicSpec, topic, {"config": config}).config
        found.config = self._config({**found.config.overrides, **changes})
        rules = LogRules.of(found.config.values)
        with self._changing(found.partitions):
            for partition in found.partitions:
                partition.set_rules(rules)
        self.tell(narration.altered(topic, changes), [topic])

    def change_producer(self, topic: str, **changes: Any) -> None:
        """What is not given stays as it was. A rate of 0 stops it."""
        found = self.topic(topic)
        spec = _parse(ProducerSpec, topic, found.producer.spec.given() | changes)
        regrows = changes.keys() & {"growth", "record_bytes"}
        found.producer = Producer(spec, self.zero_ms, self.now_ms if regrows else found.producer.growing_since_ms)
        with self._changing(found.partitions):
            for partition in found.partitions:
                partition.inflow.producer = found.producer
        if not found.first_rate:
            found.first_rate = spec.rate
            self._refresh_readers_of(topic)
        self.tell(narration.producing(topic, spec), [topic])

    def write(self, topic: str, records: Iterable[RecordSpec | Mapping[str, Any]], partition: int = 0) -> list[int]:
        """Returns their offsets. Those before a refused one stay written."""
        specs = [record if isinstance(record, RecordSpec) else _parse(RecordSpec, topic, record) for record in records]
        found, offsets = self.partition(topic, partition), []
        with found.changing(self.now_ms):
            for spec in specs:
                stamp_ms = max(0, self.now_ms - to_ms(spec.age)) if spec.timestamp_ms is None else spec.timestamp_ms
                offsets.append(found.write(spec, stamp_ms, self.now_ms))
        if offsets:
            found.tell(self.now_ms, narration.written(specs, offsets[0]))
        return offsets

    def fill(self, topic: str, count: int, partition: int | None = None, **fields: Any) -> None:
        backlog = _parse(Backlog, topic, {"count": count, **fields})
        if to_ms(backlog.oldest) > self.now_ms:
            raise RefusedError(f"{topic} takes no timestamp from before 1970")
        partitions = self.topic(topic).partitions if partition is None else [self.partition(topic, partition)]
        with self._changing(partitions):
            for found in partitions:
                found.fill(backlog, self.now_ms)
        self.tell(narration.filled(topic, backlog, len(partitions)), [topic])

    def delete_records(self, topic: str, before: int, partition: int = 0) -> None:
        found = self.partition(topic, partition)
        with found.changing(self.now_ms):
            found.delete_records(before, self.now_ms)
        self.tell(f"{found.name}: DeleteRecords hides what lies before offset {before:,}", [topic])

    def truncate(self, topic: str, to: int | None = None, drop: int | None = None, partition: int = 0) -> None:
        """The log loses its tail: from the offset `to` on, or its last `drop` offsets."""
        found = self.partition(topic, partition)
        end = max(0, found.log.end - (drop or 0)) if to is None else to
        with found.changing(self.now_ms):
            found.truncate(end, self.now_ms)
        self.layout_version += 1
        self.tell(f"{found.name} loses its tail, and ends at offset {end:,}", [topic])

    def add_group(self, group: str, **fields: Any) -> None:
        if group in self.simulated_groups:
            raise RefusedError(f"the group {group!r} exists already")
        spec = _parse(GroupSpec, group, fields)
        self.simulated_groups[group] = SimulatedGroup(group, spec, self.brokers)
        self._refresh(self.simulated_groups[group])
        self.tell(f"the group {group} is set up", spec.topics)

    def change_group(self, group: str, **changes: Any) -> None:
        """What is not given stays as it was."""
        found = self.group(group)
        found.spec = _parse(GroupSpec, group, found.spec.given() | changes)
        self._refresh(found)
        self.tell(narration.group_changed(group, found.spec, changes), found.spec.topics)

    def delete_group(self, group: str) -> None:
        found = self.group(group)
        for partition, reader in found.readers.items():
            partition.sync(self.now_ms)
            partition.readers.remove(reader)
        self._group_alarms.pop(found, None)
        del self.simulated_groups[group]
        self.tell(f"the group {group} is deleted", found.spec.topics)

    def commit(self, group: str, topic: str, offset: int, partition: int = 0) -> None:
        """Any offset is taken. A new group is a stopped, standalone one; a running one carries on from there."""
        found = self.partition(topic, partition)
        if group not in self.simulated_groups:
            self.add_group(group, state=GroupState.STOPPED, kind=GroupKind.STANDALONE)
        committer = self.group(group)
        if found not in committer.readers and not committer.has_members and topic not in committer.spec.topics:
            committer.spec = committer.spec.model_copy(update={"topics": [*committer.spec.topics, topic]})
        with found.changing(self.now_ms):
            committer.commit(found, offset, self.now_ms)
        self._refresh(committer)

    def stop_broker(self, broker: int) -> None:
        """Its partitions move to their next replica. One with none left takes no writes and deletes nothing."""
        with self._changing(self._hosted(broker)):
            self.brokers.down.add(broker)
        self.layout_version += 1
        self.tell(f"broker {broker} stops")

    def start_broker(self, broker: int) -> None:
        with self._changing(self._hosted(broker)):
            self.brokers.down.discard(broker)
        self.layout_version += 1
        self.tell(f"broker {broker} is back")

    def set_cleaner(self, running: bool = True, bytes_per_second: int | None = None, broker: int | None = None) -> None:
        cleaner = Cleaner(running, bytes_per_second)
        with self._changing(list(self.partitions()) if broker is None else self._hosted(broker)):
            self.brokers.cleaners.update(dict.fromkeys(self.brokers.ids if broker is None else [broker], cleaner))
        self.tell(narration.cleaner_set(cleaner, broker))

    def set_faults(self, **changes: Any) -> None:
        """What is not given stays as it was."""
        self.faults = _parse(Faults, "faults", self.faults.given() | changes)
        self.layout_version += 1
        self.tell(narration.faults_set(self.faults))

    def clear_faults(self) -> None:
        self.set_faults(**dict(Faults()))

    def play_from_now(self, events: Iterable[Event]) -> None:
        began_ms = self.now_ms
        for event in sorted(events, key=lambda each: each.at):
            self.advance((began_ms + to_ms(event.at) - self.now_ms) / 1000)
            self._play(event)

    def _play(self, event: Event) -> None:
        if event.note:
            group = self.simulated_groups.get(getattr(event, "group", ""))
            topics = [event.topic] if isinstance(event, OnTopic) else group.spec.topics if group else None
            self.tell(event.note, topics, note=True)
        try:
            if not isinstance(event, Note):
                getattr(self, event.do)(**event.arguments())
        except RefusedError as refusal:
            self.tell(str(refusal))

    def _config(self, overrides: Mapping[str, str | None]) -> TopicConfig:
        config = topic_config(self.brokers.settings, overrides)
        if lag_conflict(config.values):
            raise RefusedError(LAG_CONFLICT)
        return config

    def _grow(self, topic: Topic, count: int) -> None:
        rules = LogRules.of(topic.config.values)
        for number in range(len(topic.partitions), len(topic.partitions) + count):
            placement = self.brokers.spread(topic.first_broker + number, topic.replicas)
            inflow = Inflow(topic.producer, number, f"{self.scenario.seed}/{topic.name}/{number}", self.now_ms)
            topic.partitions.append(
                Partition(topic.name, number, placement, rules, self.brokers, self._journal, inflow, self.now_ms)
            )
        self.layout_version += 1
        for group in self.simulated_groups.values():
            if topic.name in group.spec.topics:
                group.expect(topic.partitions[-count:], topic, self.now_ms)
        self._refresh_readers_of(topic.name)

    def _refresh_readers_of(self, topic: str) -> None:
        for group in self.simulated_groups.values():
            if topic in group.spec.topics:
                self._refresh(group)

    def _hosted(self, broker: int) -> list[Partition]:
        if broker not in self.brokers.ids:
            raise UserError(f"there is no broker {broker}; they are numbered 1 to {len(self.brokers.ids)}")
        return [partition for partition in self.partitions() if broker in partition.placement]

    @contextmanager
    def _changing(self, partitions: Iterable[Partition]) -> Iterator[None]:
        with ExitStack() as stack:
            for partition in partitions:
                stack.enter_context(partition.changing(self.now_ms))
            yield


def _parse(model: type[AnySpec], about: str, fields: Mapping[str, Any]) -> AnySpec:
    return YamlFile(about, dict(fields)).validate(model)
