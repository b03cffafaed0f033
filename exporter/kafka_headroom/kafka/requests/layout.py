"""A Topology, with what is needed to turn its rows into requests and replies back into rows."""

import base64
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.kafka.wire import encoding
from kafka_headroom.kafka.wire.columns import Table
from kafka_headroom.kafka.wire.metadata import Metadata
from kafka_headroom.kafka.wire.rows import ShapeCache
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter


@dataclass(frozen=True, eq=False)
class Layout:
    topology: Topology
    in_sync_row: Ints  # one entry for each in-sync replica
    in_sync_broker: Ints
    _shapes: dict[Hashable, ShapeCache] = field(default_factory=dict)

    @classmethod
    def of(cls, metadata: Metadata, names: NameFilter, previous: "Layout | None" = None) -> "Layout":
        listed = metadata.partitions.topics
        columns = np.frombuffer(metadata.partitions.fields, np.int32).astype(np.int64).reshape(-1, 5).T
        partition, leader, preferred, replicas, in_sync = columns
        listed_topic = np.repeat(np.arange(len(listed)), [count for _, _, count in listed])
        sizes = np.zeros(len(listed), np.int64)
        np.maximum.at(sizes, listed_topic, partition + 1)  # a partition that the reply skips has a row, without leader

        chosen = {name: index for index, (name, _, count) in enumerate(listed) if count and names.allows(name)}
        topics = sorted(chosen)
        order = np.array([chosen[name] for name in topics], dtype=np.int64)
        first_row = np.concatenate([[0], np.cumsum(sizes[order])]).astype(np.int64)
        first_of_listed = np.full(len(listed), -1, np.int64)
        first_of_listed[order] = first_row[:-1]
        kept = (first_of_listed[listed_topic] >= 0) & (partition >= 0)
        rows = first_of_listed[listed_topic] + partition

        def by_row(values: Ints, missing: int) -> Ints:
            result = np.full(first_row[-1], missing, np.int64)
            result[rows[kept]] = values[kept]
            return result

        leaders = by_row(leader, -1)
        topology = Topology(
            cluster_id=metadata.cluster_id,
            brokers=dict(sorted(metadata.brokers.items())),
            topics=topics,
            topic_ids=[_printed(listed[index][1]) for index in order.tolist()],
            first_row=first_row,
            leader=leaders,
            replicas=by_row(replicas, 0),
            in_sync=by_row(in_sync, 0),
            leader_is_preferred=(leaders >= 0) & (leaders == by_row(preferred, -1)),
        )
        if previous and _same(previous.topology, topology):
            topology = previous.topology
        replica_kept = np.repeat(kept, in_sync)
        brokers = np.frombuffer(metadata.partitions.in_sync, np.int32).astype(np.int64)
        return cls(topology, np.repeat(rows, in_sync)[replica_kept], brokers[replica_kept])

    @cached_property
    def topic_index(self) -> dict[bytes, int]:
        return {name.encode(): index for index, name in enumerate(self.topology.topics)}

    @cached_property
    def encoded_topics(self) -> list[bytes]:
        return [encoding.string(name) for name in self.topology.topics]

    def shapes(self, *request: Hashable) -> ShapeCache:
        """The cache for decoding the replies to one recurring request. `request` is any key for it."""
        return self._shapes.setdefault(request, ShapeCache(self.topic_index))

    def partition(self, row: int) -> tuple[str, int]:
        return self.topology.topics[self.topology.topic_of_row[row]], int(self.topology.partition_of_row[row])

    def rows_in(self, table: Table) -> Ints:
        """-1 for a partition outside the topology."""
        first_row, topic, partition = self.topology.first_row, table["topic"], table["partition"]
        rows = first_row[topic] + partition
        return np.where((topic >= 0) & (partition >= 0) & (rows < first_row[topic + 1]), rows, -1)

    def by_leader(self, rows: Ints, most: int) -> Iterator[tuple[int, Ints]]:
        """Positions in `rows`, for each leader and at most `most` at a time."""
        leaders = self.topology.leader[rows]
        for node in self.topology.brokers:
            positions = np.flatnonzero(leaders == node)
            for start in range(0, len(positions), most):
                yield node, positions[start : start + most]

    def by_topic(self, rows: Ints) -> list[tuple[int, int, int]]:
        """Each topic among ascending rows, with the positions at which its rows start and end."""
        topics = self.topology.topic_of_row[rows]
        starts = np.flatnonzero(np.diff(topics, prepend=-1))
        return list(zip(topics[starts].tolist(), starts.tolist(), [*starts[1:].tolist(), len(rows)], strict=True))


def _printed(topic_id: bytes) -> str:
    return base64.urlsafe_b64encode(topic_id).decode().rstrip("=") if any(topic_id) else ""


def _same(old: Topology, new: Topology) -> bool:
    pairs = ((getattr(old, part.name), getattr(new, part.name)) for part in fields(Topology))
    return all(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b for a, b in pairs)
