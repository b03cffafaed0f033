"""Topic and broker settings from DescribeConfigs.

A topic's settings are about 3 kB on the wire and most topics have the same, so each distinct run of bytes is decoded
once and its TopicConfig shared.
"""

import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from kafka.protocol.admin.configs import DescribeConfigsRequest, DescribeConfigsResponse

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.kafka.wire.apis import DESCRIBE_CONFIGS, fault_of
from kafka_headroom.kafka.wire.columns import fast_or_library
from kafka_headroom.kafka.wire.encoding import BOOL, INT8, INT16, STRING, Schema, read, read_varint, skip_tags
from kafka_headroom.kafka.wire.pool import Pool, Request
from kafka_headroom.kafka.wire.rows import expect
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig, may_tier
from kafka_headroom.model.cluster.topology import Topology

TOPICS_PER_REQUEST = 1000
_TOPIC, _BROKER = 2, 4
_SET_ON_TOPIC = 1
_SOURCES = {_SET_ON_TOPIC: Source.TOPIC, 2: Source.BROKER, 3: Source.BROKER, 4: Source.BROKER}
_MILLISECONDS = {"hours": 3_600_000, "minutes": 60_000}
_ENTRIES: Schema = [
    {
        "name": STRING,
        "value": STRING,
        "read_only": BOOL,
        "config_source": INT8,
        "is_sensitive": BOOL,
        "synonyms": [{"name": STRING, "value": STRING, "source": INT8}],
        "config_type": INT8,
        "documentation": STRING,
    }
]


@dataclass(frozen=True)
class _Known:
    encoded: bytes
    config: TopicConfig


class ConfigLookup:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._of_topic: dict[str, _Known] = {}
        self._of_bytes: WeakValueDictionary[bytes, _Known] = WeakValueDictionary()
        self._recent: deque[_Known] = deque(maxlen=64)
        self._brokers_may_tier = True

    def keep_only(self, topology: Topology) -> None:
        self._of_topic = {name: known for name, known in self._of_topic.items() if name in topology.topic_index}

    def of_topics(self, topology: Topology, topics: Sequence[str]) -> dict[str, TopicConfig | Fault]:
        found: dict[str, TopicConfig | Fault] = dict.fromkeys(topics, Fault.UNAVAILABLE)
        answering = self._pool.answering
        found |= self._describe(topology, found)
        if self._pool.answering != answering:  # any other broker can answer in place of one that timed out
            found |= self._describe(topology, [name for name in found if found[name] is Fault.UNAVAILABLE])
        return found

    def may_be_tiered(self, topology: Topology, topics: Ints) -> Flags:
        """By the settings as last read. Those of a topic that was never asked about are read now."""
        flags, distinct = np.zeros(len(topology.topics), np.bool_), np.flatnonzero(np.bincount(topics))
        names = [topology.topics[topic] for topic in distinct.tolist()]
        if unread := [name for name in names if name not in self._of_topic]:
            self.of_topics(topology, unread)
        known = (self._of_topic.get(name) for name in names)
        flags[distinct] = [
            each.config.limits.tiered if each and each.config.values else self._brokers_may_tier for each in known
        ]
        return flags[topics]

    def of_brokers(self) -> dict[int, Mapping[str, str] | Fault]:
        requests = [
            (node, Request(DESCRIBE_CONFIGS, partial(_encode, _BROKER, [str(node)]), _decode_broker))
            for node in self._pool.brokers
        ]
        answers = self._pool.ask(requests)
        self._brokers_may_tier = any(isinstance(each, Fault) or may_tier(each) for each in answers)
        return dict(zip(self._pool.brokers, answers, strict=True))

    def _describe(self, topology: Topology, topics: Iterable[str]) -> dict[str, TopicConfig | Fault]:
        """Inherited values are the answering broker's, so ask one that holds the topic."""
        if not (answering := self._pool.answering):
            return {}
        by_node = defaultdict(list)
        for name in topics:
            index = topology.topic_index.get(name)
            leader = -1 if index is None else int(topology.leader[topology.first_row[index]])
            by_node[leader if leader in answering else answering[0]].append(name)
        parts = [
            (node, names[start : start + TOPICS_PER_REQUEST])
            for node, names in by_node.items()
            for start in range(0, len(names), TOPICS_PER_REQUEST)
        ]
        requests = [
            (node, Request(DESCRIBE_CONFIGS, partial(_encode, _TOPIC, names), self.decode)) for node, names in parts
        ]
        return {
            name: answer if isinstance(answer, Fault) else answer.get(name, Fault.UNAVAILABLE)
            for (_, names), answer in zip(parts, self._pool.ask(requests), strict=True)
            for name in names
        }

    def decode(self, data: bytes, version: int) -> dict[str, TopicConfig | Fault]:
        def fast() -> dict[str, TopicConfig | Fault]:
            found = {}
            count, at = read_varint(data, 4)
            for _ in range(count - 1):
                error, at = INT16(data, at)
                _, at = STRING(data, at)
                name, at = STRING(data, at + 1)
                known = self._entries_at(name, data, at)
                found[name] = _or_fault(error, known.config)
                at = skip_tags(data, at + len(known.encoded))
            expect(skip_tags(data, at) == len(data))
            return found

        def library() -> dict[str, TopicConfig | Fault]:
            found = {}
            for result in DescribeConfigsResponse.decode(data, version=version).results:
                entries = [entry.to_dict() for entry in result.configs]
                known = self._share(result.resource_name, repr(entries).encode(), entries)
                found[result.resource_name] = _or_fault(result.error_code, known.config)
            return found

        return fast_or_library(DESCRIBE_CONFIGS, version, fast, library)

    def _entries_at(self, topic: str, data: bytes, at: int) -> _Known:
        """The config entries at `at`. Their encoding is self-delimiting, so a match on a prefix is a whole match."""
        if (known := self._of_topic.get(topic)) and data.startswith(known.encoded, at):
            return known
        for known in self._recent:
            if data.startswith(known.encoded, at):
                self._of_topic[topic] = known
                return known
        entries, end = read(_ENTRIES, data, at)
        self._recent.appendleft(known := self._share(topic, data[at:end], entries or []))
        return known

    def _share(self, topic: str, encoded: bytes, entries: list[dict[str, Any]]) -> _Known:
        known = self._of_bytes.get(encoded) or _Known(encoded, _config(entries))
        self._of_topic[topic] = self._of_bytes[known.encoded] = known
        return known


def _or_fault(error: int, config: TopicConfig) -> TopicConfig | Fault:
    if error:
        return fault_of(error)
    return config if config.values else Fault.UNSUPPORTED  # no settings at all must not pass for Kafka's defaults


def _config(entries: list[dict[str, Any]]) -> TopicConfig:
    values, sources, inherited = {}, {}, {}
    for entry in entries:
        if entry["value"] is None or entry["is_sensitive"]:
            continue
        name = sys.intern(entry["name"])
        values[name] = sys.intern(entry["value"])
        sources[name] = _SOURCES.get(entry["config_source"], Source.DEFAULT)
        beneath = [synonym for synonym in entry["synonyms"] if synonym["source"] != _SET_ON_TOPIC]
        if sources[name] is Source.TOPIC and beneath and beneath[0]["value"] is not None:
            inherited[name] = _in_topic_units(beneath[0]["name"], beneath[0]["value"])
    return TopicConfig(values, sources, inherited)


def _in_topic_units(broker_name: str, value: str) -> str:
    scale = _MILLISECONDS.get(broker_name.rpartition(".")[2])
    return str(int(value) * scale) if scale and value.isdecimal() else value


def _encode(kind: int, names: Sequence[str], version: int) -> bytes:
    resource = partial(DescribeConfigsRequest.DescribeConfigsResource, resource_type=kind, configuration_keys=None)
    resources = [resource(resource_name=name) for name in names]
    return bytes(DescribeConfigsRequest(resources=resources, include_synonyms=kind == _TOPIC).encode(version=version))


def _decode_broker(data: bytes, version: int) -> Mapping[str, str] | Fault:
    (result,) = DescribeConfigsResponse.decode(data, version=version).results
    if result.error_code:
        return fault_of(result.error_code)
    shown = (entry for entry in result.configs if entry.value is not None and not entry.is_sensitive)
    return {sys.intern(entry.name): entry.value for entry in shown}
