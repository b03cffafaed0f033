"""Saved output of `kafka-topics --describe` and `kafka-configs --describe`."""

import re
from collections import defaultdict
from dataclasses import replace

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.tree import folder_of
from kafka_headroom.audit.sources.settings import name_of, without_secrets
from kafka_headroom.model.audit.definition import BrokerDefinition, Location, Setting, TopicDefinition

_TOPIC = re.compile(
    r"\s*Topic: ?(\S+)\s+(?:TopicId: ?\S*\s+)?PartitionCount: ?(\d+)\s+ReplicationFactor: ?(\d+)(?:\s+Configs:(.*))?"
)
_HEADING = re.compile(
    r"\s*(Dynamic configs|All configs|Default configs|Configs) for (topic|broker|[\w-]+?)s? '?(.*?)'? are:?(?: (.*))?$"
)
_ENTRY = re.compile(r"\s*([\w.-]+)=(.*?) sensitive=(true|false)(?: synonyms=\{(\w*))?")
# Values hold commas too, as in `cleanup.policy=compact,delete`.
_BETWEEN_PAIRS = re.compile(r",(?=[a-z][\w.-]{0,200}=)")
_TRAILER = re.compile(r"\s(?:MarkedForDeletion|Topic):")


def may_hold(text: str) -> bool:
    return "PartitionCount:" in text or "onfigs for topic" in text or "onfigs for broker" in text


class Dumps:
    """Joins the saved outputs of an audit, since each of the two tools shows only part of a topic."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._layouts: dict[str | None, list[TopicDefinition]] = defaultdict(list)  # from kafka-topics
        self._overrides: dict[str | None, list[TopicDefinition]] = defaultdict(list)  # from kafka-configs

    def read(self, text: str, path: str) -> None:
        broker: dict[str, Setting] = {}
        cluster: dict[str, Setting] = {}
        section: dict[str, Setting] = {}
        own_sources: tuple[str, ...] = ("",)
        for number, line in enumerate(text.split("\n"), 1):
            location = Location(path, number)
            if topic := _TOPIC.match(line):
                counts = Setting(topic[2], location), Setting(topic[3], location)
                configs = _pairs(_TRAILER.split(topic[4] or "")[0], location)
                self._layouts[topic[1]].append(_topic(topic[1], *counts, configs, location))
            elif heading := _HEADING.match(line[:20_000]):
                section = {"topic": {}, "broker": cluster if heading[1] == "Default configs" else broker}.get(
                    heading[2], {}
                )
                section.update(_pairs(heading[4] or "", location))
                listed_all = heading[1] == "All configs"
                own_sources = (
                    ("",) if not listed_all else ("DYNAMIC_TOPIC",) if heading[2] == "topic" else ("DYNAMIC", "STATIC")
                )
                if heading[2] == "topic":
                    unknown = Setting(None, location)
                    self._overrides[heading[3]].append(_topic(heading[3], unknown, unknown, section, location))
            elif (entry := _ENTRY.match(line)) and (entry[4] or "").startswith(own_sources):
                section[entry[1]] = Setting(entry[2] if entry[3] == "false" else None, location)
        if settings := without_secrets(cluster | broker):
            self._context.declared.brokers.append(BrokerDefinition(settings, Location(path, 1)))

    def finish(self) -> None:
        for name in self._layouts | self._overrides:
            layouts, overrides = _distinct(self._layouts[name]), _distinct(self._overrides[name])
            for layout in layouts:
                alone = len(layouts) == len(overrides) == 1
                partner = next((other for other in overrides if alone or _folder(other) == _folder(layout)), None)
                if partner:
                    # kafka-topics mixes in the broker's values, so the other tool's list replaces its own.
                    overrides.remove(partner)
                    layout = replace(layout, configs=partner.configs)
                self._context.add(layout)
            self._context.declared.topics += overrides


def _topic(
    name: str, partitions: Setting, replicas: Setting, configs: dict[str, Setting], location: Location
) -> TopicDefinition:
    # Conditional, since two dumps that differ show two times or two clusters, and no duplicate.
    return TopicDefinition(
        name_of(name),
        partitions=partitions,
        replication_factor=replicas,
        configs=configs,
        location=location,
        format="describe-output",
        conditional=True,
        kept_on_removal=True,
    )


def _pairs(text: str, location: Location) -> dict[str, Setting]:
    pairs = (pair.partition("=") for pair in _BETWEEN_PAIRS.split(text.strip()))
    return {key: Setting(value, location) for key, equals, value in pairs if equals}


def _folder(topic: TopicDefinition) -> str:
    return folder_of(topic.location.path) if topic.location else ""


def _distinct(dumps: list[TopicDefinition]) -> list[TopicDefinition]:
    """Drops the repeats of a topic within one folder."""
    distinct: dict[object, TopicDefinition] = {}
    for dump in dumps:
        counts = tuple(count and count.value for count in (dump.partitions, dump.replication_factor))
        values = frozenset((key, setting.value) for key, setting in dump.configs.items())
        distinct.setdefault((_folder(dump), counts, values), dump)
    return list(distinct.values())
