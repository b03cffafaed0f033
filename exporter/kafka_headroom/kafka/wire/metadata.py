"""The Metadata request, and its reply decoded into arrays. Like columns.py, it falls back on kafka-python's decoder."""

import struct
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from kafka.protocol.metadata import MetadataRequest, MetadataResponse

from kafka_headroom.kafka.wire.apis import METADATA
from kafka_headroom.kafka.wire.columns import fast_or_library
from kafka_headroom.kafka.wire.encoding import INT32, STRING, Schema, read, read_string, read_varint
from kafka_headroom.kafka.wire.rows import expect

_BROKERS: Schema = [{"node": INT32, "host": STRING, "port": INT32, "rack": STRING}]
_PARTITION = struct.Struct(">xxii4x")  # error, partition, leader, leader epoch
_NO_ID = bytes(16)


@dataclass
class Partitions:
    """In the reply's order."""

    topics: list[tuple[str, bytes, int]] = field(default_factory=list)  # name, id, count of partitions
    fields: "array[int]" = field(default_factory=lambda: array("i"))  # partition, leader, preferred, replicas, in sync
    in_sync: "array[int]" = field(default_factory=lambda: array("i"))  # the brokers, partition after partition

    def add(self, partition: int, leader: int, replicas: tuple[int, ...], in_sync: tuple[int, ...]) -> None:
        self.fields.extend((partition, leader, replicas[0] if replicas else -1, len(replicas), len(in_sync)))
        self.in_sync.extend(in_sync)


@dataclass(frozen=True)
class Metadata:
    cluster_id: str
    brokers: dict[int, str]
    partitions: Partitions
    encoded: tuple[int, bytes] | None = field(default=None, compare=False)  # the version, and the topics' bytes


def metadata_request(topics: Sequence[str] | None, version: int) -> bytes:
    named = None if topics is None else [MetadataRequest.MetadataRequestTopic(name=name) for name in topics]
    return bytes(MetadataRequest(topics=named, allow_auto_topic_creation=False).encode(version=version))


def decode(data: bytes, version: int, previous: Metadata | None = None) -> Metadata:
    """Unchanged topics are not decoded again. The bytes before them differ: KRaft names a controller at random."""

    def fast() -> Metadata:
        brokers, at = read(_BROKERS, data, 4)
        cluster_id, at = read_string(data, at)
        encoded = (version, data[at + 4 :])
        partitions = previous.partitions if previous and previous.encoded == encoded else _walk(*encoded)
        addresses = {broker["node"]: _address(broker["host"], broker["port"]) for broker in brokers}
        return Metadata(cluster_id or "", addresses, partitions, encoded)

    def library() -> Metadata:
        reply, partitions = MetadataResponse.decode(data, version=version), Partitions()
        for topic in reply.topics:
            topic_id = topic.topic_id.bytes if topic.topic_id else _NO_ID
            partitions.topics.append((topic.name or "", topic_id, len(topic.partitions)))
            for row in topic.partitions:
                partitions.add(row.partition_index, row.leader_id, tuple(row.replica_nodes), tuple(row.isr_nodes))
        addresses = {broker.node_id: _address(broker.host, broker.port) for broker in reply.brokers}
        return Metadata(reply.cluster_id or "", addresses, partitions)

    return fast_or_library(METADATA, version, fast, library)


def _walk(version: int, data: bytes) -> Partitions:
    partitions = Partitions()
    nodes = [struct.Struct(f">{max(0, size - 1)}i") for size in range(0x80)]  # longer lists raise IndexError
    topics, at = read_varint(data, 0)
    for _ in range(topics - 1):
        name, at = read_string(data, at + 2)
        topic_id, at = (data[at : at + 16], at + 16) if version >= 10 else (_NO_ID, at)
        count, at = read_varint(data, at + 1)
        expect(count)
        partitions.topics.append((name or "", topic_id, count - 1))
        for _ in range(count - 1):
            partition, leader = _PARTITION.unpack_from(data, at)
            replicas_at = at + _PARTITION.size
            replicas = nodes[data[replicas_at]]
            in_sync_at = replicas_at + 1 + replicas.size
            in_sync = nodes[data[in_sync_at]]
            offline_at = in_sync_at + 1 + in_sync.size
            at = offline_at + 2 + nodes[data[offline_at]].size
            expect(data[at - 1] == 0)
            partitions.add(
                partition,
                leader,
                replicas.unpack_from(data, replicas_at + 1),
                in_sync.unpack_from(data, in_sync_at + 1),
            )
        at += 5  # authorized operations, tags
        expect(data[at - 1] == 0)
    expect(data[at + (4 if version <= 10 else 0) :] == b"\x00")
    return partitions


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host and not host.startswith("[") else f"{host}:{port}"
