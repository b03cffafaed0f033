"""Validates a scenario as a whole: that its parts fit together, and that it is small enough to run."""

from collections.abc import Iterator

from kafka_headroom.model.cluster.kafka_settings import lag_conflict
from kafka_headroom.simulator.log.flow import Flow, slope_of
from kafka_headroom.simulator.log.log import segment_capacity
from kafka_headroom.simulator.log.rules import LAG_CONFLICT, LogRules, topic_config
from kafka_headroom.simulator.scenario import events
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.scenario.specs import GroupSpec, ProducerSpec, TopicSpec
from kafka_headroom.text.units import DAY, HOUR
from kafka_headroom.text.yaml_file import Location

Problem = tuple[Location, str]

MAX_STEPS = 2_000_000  # rolls, bursts and scheduled runs; about a minute of work
MAX_TOTAL_PARTITIONS = 200_000
LONGEST_FIX = 30 * DAY


def first_inconsistency(scenario: Scenario) -> Problem | None:
    return next(_Walk(scenario).problems(), None)


class _Walk:
    """Follows the scenario in time order, keeping only which topics and groups exist."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.topics: dict[str, TopicSpec] = {}
        self.groups = set(scenario.groups)
        self.ever_created = set(scenario.topics)
        self.ever_created.update(event.topic for event in scenario.events if isinstance(event, events.CreateTopic))
        created = [*scenario.topics.values(), *(each for each in scenario.events if isinstance(each, TopicSpec))]
        added = sum(event.count for event in scenario.events if isinstance(event, events.AddPartitions))
        self.most_partitions = max((topic.partitions for topic in created), default=0) + added
        self.end = max(scenario.duration, scenario.at)
        self.partitions = 0
        self.steps = 0.0

    def problems(self) -> Iterator[Problem]:
        beginning = -self.scenario.history
        for name, topic in self.scenario.topics.items():
            yield from self._new_topic(("topics", name), name, topic, beginning)
        for name, group in self.scenario.groups.items():
            yield from self._group(("groups", name), group, beginning)
        for index, event in sorted(enumerate(self.scenario.events), key=lambda entry: entry[1].at):
            if event.at < beginning:
                yield ("events", index, "at"), "lies before the scenario begins; make `history` longer"
            yield from self._names(("events", index), event)
            yield from self._effects(("events", index), event)
        for name, lesson in self.scenario.lessons.items():
            if name not in self.ever_created:
                yield ("lessons", name), "there is no such topic"
            for index, step in enumerate(lesson.fix.events if lesson.fix else ()):
                if not 0 <= step.at <= LONGEST_FIX:
                    yield ("lessons", name, "fix", "events", index, "at"), "must be between 0 and 30d"

    def _names(self, at: Location, event: events.Timed) -> Iterator[Problem]:
        if isinstance(event, events.CreateTopic):
            if event.topic in self.topics:
                yield (*at, "topic"), "exists already; delete it first"
        elif isinstance(event, events.OnTopic):
            if event.topic not in self.topics:
                yield (*at, "topic"), "there is no such topic at that time"
            elif (getattr(event, "partition", None) or 0) >= (count := self.topics[event.topic].partitions):
                yield (*at, "partition"), f"the topic's partitions are numbered 0 to {count - 1}"
        if isinstance(event, events.AddGroup) and event.group in self.groups:
            yield (*at, "group"), "exists already; use change_group"
        if isinstance(event, events.ChangeGroup | events.DeleteGroup) and event.group not in self.groups:
            yield (*at, "group"), "there is no such group at that time"
        broker = getattr(event, "broker", None)
        if broker is not None and not 1 <= broker <= self.scenario.brokers:
            yield (*at, "broker"), f"the brokers are numbered 1 to {self.scenario.brokers}"

    def _effects(self, at: Location, event: events.Timed) -> Iterator[Problem]:
        match event:
            case events.CreateTopic():
                yield from self._new_topic(at, event.topic, event, event.at)
            case events.DeleteTopic():
                del self.topics[event.topic]
            case events.AddPartitions():
                self.partitions += event.count
                yield from self._change(at, event, partitions=self.topics[event.topic].partitions + event.count)
            case events.AlterConfig():
                yield from self._change(at, event, config=self.topics[event.topic].config | event.config)
            case events.ChangeProducer():
                changes = {name: value for name, value in event.given().items() if name in ProducerSpec.model_fields}
                producer = (self.topics[event.topic].producer or ProducerSpec()).model_copy(update=changes)
                yield from self._change(at, event, producer=producer)
            case events.AddGroup() | events.ChangeGroup():
                self.groups.add(event.group)
                yield from self._group(at, event, event.at)
            case events.Commit():
                self.groups.add(event.group)
            case events.DeleteGroup():
                self.groups.remove(event.group)

    def _new_topic(self, at: Location, name: str, topic: TopicSpec, since: float) -> Iterator[Problem]:
        if (topic.replicas or 1) > self.scenario.brokers:
            yield (*at, "replicas"), f"needs `brokers` to be {topic.replicas} or more"
        self.partitions += topic.partitions
        self.topics[name] = topic
        yield from self._topic(at, topic, since)

    def _change(self, at: Location, event: events.OnTopic, **changes: object) -> Iterator[Problem]:
        self.steps -= self._topic_steps(self.topics[event.topic], event.at)
        self.topics[event.topic] = self.topics[event.topic].model_copy(update=changes)
        yield from self._topic(at, self.topics[event.topic], event.at)

    def _topic(self, at: Location, topic: TopicSpec, since: float) -> Iterator[Problem]:
        if lag_conflict(topic_config(self.scenario.broker_config, topic.config).values):
            yield (*at, "config"), LAG_CONFLICT
        if topic.producer and len(topic.producer.partition_weights) > self.most_partitions:
            yield at, "`partition_weights` has more entries than the topic has partitions"
        if self.partitions > MAX_TOTAL_PARTITIONS:
            yield at, f"the simulator holds at most {MAX_TOTAL_PARTITIONS:,} partitions"
        yield from self._spend(at, self._topic_steps(topic, since))

    def _topic_steps(self, topic: TopicSpec, since: float) -> float:
        if not (producer := topic.producer):
            return 0
        rules = LogRules.of(topic_config(self.scenario.broker_config, topic.config).values)
        flow = Flow(0, 0, slope_of(producer.rate), producer.record_bytes)
        changes = 2 / producer.bursts.every if producer.bursts else 1 / HOUR
        rate = producer.rate * sum(map(producer.weight_of, range(topic.partitions)))
        return (rate / segment_capacity(rules, flow) + changes * topic.partitions) * max(0, self.end - since)

    def _group(self, at: Location, group: GroupSpec, since: float) -> Iterator[Problem]:
        for index, topic in enumerate(group.topics):
            if topic not in self.ever_created:
                yield (*at, "topics", index), "there is no such topic"
        if max(group.stuck_partitions, default=-1) >= self.most_partitions:
            yield (*at, "stuck_partitions"), "no topic has such a partition; they are numbered from 0"
        if group.schedule:
            read = sum(self.topics[topic].partitions for topic in group.topics if topic in self.topics)
            yield from self._spend((*at, "schedule"), (1 + read) * max(0, self.end - since) / group.schedule.every)

    def _spend(self, at: Location, steps: float) -> Iterator[Problem]:
        self.steps += steps
        if self.steps > MAX_STEPS:
            yield (
                at,
                f"makes more than {MAX_STEPS:,} segments, bursts and scheduled runs in all; "
                "make them larger and rarer, or shorten `history` and `duration`",
            )
