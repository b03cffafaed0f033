"""A cluster of any size that exists only as replies in Kafka's wire format, for the real BrokerCluster to poll.

    brokers = WireCluster(topics=2000, partitions=100, groups=5000, topics_per_group=2)
    cluster = BrokerCluster(brokers.bootstrap, 20, Security.plaintext(), connect=brokers.connect)

Every partition has gained one record a second for `age` seconds, and goes on. A group reads whole topics at a constant
lag; every tenth has no members and stands still. Replies are built on the caller's threads: subtract `cpu_seconds`.
"""

import struct
import threading
import time
from collections import Counter

import numpy as np

from kafka_headroom.kafka.wire import apis
from kafka_headroom.kafka.wire.encoding import BOOL, INT8, NO_TAGS, NULL, STRING, array, length, read, read_varint
from kafka_headroom.kafka.wire.encoding import string as text

RECORD_BYTES = 100
SETTINGS = {
    "cleanup.policy": "delete",
    "retention.ms": "604800000",
    "retention.bytes": "-1",
    "segment.ms": "604800000",
    "segment.bytes": "1073741824",
    "delete.retention.ms": "86400000",
    "min.compaction.lag.ms": "0",
    "min.insync.replicas": "1",
    "message.timestamp.type": "CreateTime",
} | {f"other.setting.{index}": "false" for index in range(25)}  # a broker sends about this many
_ASKED = np.dtype([("partition", ">i4"), ("epoch", ">i4"), ("time", ">i8"), ("tags", "u1")])
_OK = bytes(2)


def packed(count, *columns):
    """Rows of fixed width from (type, values) columns, each row ending in no tags."""
    rows = np.zeros(count, ",".join([*(kind for kind, _ in columns), "u1"]))
    for name, (_, values) in zip(rows.dtype.names, columns, strict=False):
        rows[name] = values
    return rows.tobytes()


class WireCluster:
    def __init__(
        self, topics=50, partitions=10, groups=50, topics_per_group=4, brokers=3, age=6 * 3600, clock=time.time
    ):
        self.topics = [f"topic-{index:06}" for index in range(topics)]
        self.groups = {f"group-{index:06}": index for index in range(groups)}
        self.partitions, self.topics_per_group = partitions, topics_per_group
        self.addresses = {node: f"broker-{node}.invalid:9092" for node in range(1, brokers + 1)}
        self.bootstrap = [self.addresses[1]]
        self.clock, self.began, self.age = clock, int(clock()) - age, age
        self.requests, self.cpu_seconds, self._lock = Counter(), 0.0, threading.Lock()  # requests by node and API
        self.handlers = {
            apis.METADATA: self.metadata,
            apis.LIST_OFFSETS: self.list_offsets,
            apis.LIST_GROUPS: self.list_groups,
            apis.FIND_COORDINATOR: self.find_coordinator,
            apis.OFFSET_FETCH: self.offset_fetch,
            apis.DESCRIBE_GROUPS: self.describe_groups,
            apis.DESCRIBE_LOG_DIRS: self.log_dirs,
            apis.DESCRIBE_CONFIGS: self.configs,
        }
        self.throttle_ms, self.newest = 0, {}  # an API's newest version, where it is not ours
        self._metadata = None

    def connect(self, address, _settings):
        return _Link(self, next(node for node, known in self.addresses.items() if known == address))

    @property
    def end(self):
        return int(self.clock()) - self.began

    def coordinator(self, group):
        return self.groups.get(group, 0) % len(self.addresses) + 1

    def topics_of(self, group):
        first = self.groups[group] * self.topics_per_group
        return [self.topics[(first + step) % len(self.topics)] for step in range(self.topics_per_group)]

    def is_stopped(self, group):
        return self.groups[group] % 10 == 0

    def commit(self, group):
        index = self.groups[group]
        return index * 37 % self.age if self.is_stopped(group) else self.end - index % 60

    def listed_by(self, node):
        return [group for group in self.groups if self.coordinator(group) == node]

    def replicas(self):
        """For each partition of any topic; the first leads."""
        count = len(self.addresses)
        return (np.arange(self.partitions)[:, None] + np.arange(min(count, 3))) % count + 1

    def metadata(self, _node, _body):
        if not self._metadata:
            replicas = self.replicas()
            nodes = [("u1", replicas.shape[1] + 1), *((">i4", column) for column in replicas.T)]
            head = [(">i2", 0), (">i4", np.arange(self.partitions)), (">i4", replicas[:, 0]), (">i4", 0)]
            rows = length(self.partitions) + packed(self.partitions, *head, *nodes, *nodes, ("u1", 1))
            self._metadata = array(
                _OK + text(name) + (index + 1).to_bytes(16) + b"\x00" + rows + bytes(4) + NO_TAGS
                for index, name in enumerate(self.topics)
            )
        return array(map(self._broker, self.addresses)) + text("wire-brokers") + bytes(4) + self._metadata

    def _broker(self, node, rest=NULL):
        return node.to_bytes(4) + text(self.addresses[node].split(":")[0]) + (9092).to_bytes(4) + rest + NO_TAGS

    def list_offsets(self, _node, body):
        names, runs = [], []
        topics, at = read_varint(body, 5)
        for _ in range(topics - 1):
            size, name_at = read_varint(body, at)
            count, start = read_varint(body, name_at + size - 1)
            names.append((body[at:start], count - 1))
            at = start + (count - 1) * _ASKED.itemsize + 1
            runs.append(body[start : at - 1])
        asked, end = np.frombuffer(b"".join(runs), _ASKED), self.end
        times = asked["time"].astype(np.int64)
        found = np.where(times == -3, end - 1, np.maximum(0, -(-times // 1000) - self.began))
        offset = np.select([times == -1, times == -2, found >= end], [end, 0, -1], found)
        stamp = np.where((times == -1) | (times == -2) | (offset < 0), -1, (self.began + offset) * 1000)
        rows = packed(len(asked), (">i4", asked["partition"]), (">i2", 0), (">i8", stamp), (">i8", offset), (">i4", 0))
        ends = np.cumsum([27 * count for _, count in names]).tolist()
        return array(name + rows[at - 27 * count : at] + NO_TAGS for (name, count), at in zip(names, ends, strict=True))

    def list_groups(self, node, _body):
        def listed(group):
            state = "Empty" if self.is_stopped(group) else "Stable"
            return text(group) + text("consumer") + text(state) + text("classic") + NO_TAGS

        return _OK + array(map(listed, self.listed_by(node)))

    def find_coordinator(self, _node, body):
        groups, _ = read([STRING], body, 1)
        return array(text(group) + self._broker(self.coordinator(group), _OK + NULL) for group in groups)

    def offset_fetch(self, node, body):
        def commits(group):
            if self.coordinator(group) != node:
                return array([]) + apis.Error.NOT_COORDINATOR.to_bytes(2)
            if group not in self.groups:
                return array([]) + _OK
            note = text("AgAAAZt7sK3A" if self.groups[group] % 4 == 1 else "")  # as Kafka Streams writes
            columns = [(">i4", np.arange(self.partitions)), (">i8", self.commit(group)), (">i4", -1)]
            rows = length(self.partitions) + packed(self.partitions, *columns, (f"S{len(note)}", note), (">i2", 0))
            return array(text(topic) + rows + NO_TAGS for topic in self.topics_of(group)) + _OK

        groups, _ = read([{"name": STRING, "topics": [STRING]}], body)
        return array(text(group["name"]) + commits(group["name"]) + NO_TAGS for group in groups)

    def describe_groups(self, _node, body):
        def described(group):
            topics = [topic.encode() for topic in self.topics_of(group)]
            held = b"".join(struct.pack(f">h{len(topic)}sii", len(topic), topic, 1, 0) for topic in topics)
            held = struct.pack(">hi", 0, len(topics)) + held + bytes(4)
            member = text("member") + NULL + text("client") + text("host") + length(0) + length(len(held)) + held
            state, members = ("Empty", []) if self.is_stopped(group) else ("Stable", [member + NO_TAGS])
            return _OK + text(group) + text(state) + text("consumer") + text("range") + array(members) + bytes(5)

        return array(described(group) for group in read([STRING], body)[0] if group in self.groups)

    def log_dirs(self, node, _body):
        held = np.flatnonzero((self.replicas() == node).any(axis=1))
        rows = packed(len(held), (">i4", held), (">i8", self.end * RECORD_BYTES), (">i8", 0), ("u1", 0))
        topics = array(text(topic) + length(len(held)) + rows + NO_TAGS for topic in self.topics)
        return _OK + array([_OK + text("/data") + topics + bytes(16) + NO_TAGS])

    def configs(self, _node, body):
        def entry(name, value):
            synonyms = array([text(f"log.{name}") + text(value) + b"\x05" + NO_TAGS])
            return text(name) + text(value) + b"\x00\x05\x00" + synonyms + b"\x00" + NULL + NO_TAGS

        entries = array(entry(*setting) for setting in SETTINGS.items())
        asked, _ = read({"resources": [{"kind": INT8, "name": STRING, "keys": [STRING]}], "a": BOOL, "b": BOOL}, body)
        return array(
            _OK + NULL + bytes([resource["kind"]]) + text(resource["name"]) + entries + NO_TAGS
            for resource in asked["resources"]
        )

    def answer(self, node, api, body):
        began = time.thread_time()
        with self._lock:
            self.requests[node, api.name] += 1
        reply = self.throttle_ms.to_bytes(4) + self.handlers[api](node, body) + NO_TAGS
        with self._lock:
            self.cpu_seconds += time.thread_time() - began
        return reply


class _Link:
    def __init__(self, brokers, node):
        self._brokers, self._node = brokers, node

    def open(self, _deadline):
        return {api.key: (0, self._brokers.newest.get(api, api.newest)) for api in self._brokers.handlers}

    def exchange(self, api, _version, body, _deadline):
        return self._brokers.answer(self._node, api, body)

    def exchange_all(self, api, _version, bodies, _deadline):
        return [self._brokers.answer(self._node, api, body) for body in bodies]

    def close(self):
        pass
