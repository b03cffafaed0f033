"""Which partitions exist and who leads them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kafka_headroom.arrays import Flags, Ints, pick


@dataclass(frozen=True, eq=False)
class Topology:
    """Each partition is one row. Topics are sorted by name, and a topic's rows are its partitions in order.

    A cluster returns the same object for as long as nothing in it changes, so identity is a valid cache key.
    """

    cluster_id: str
    brokers: Mapping[int, str]  # host:port
    topics: Sequence[str]
    topic_ids: Sequence[str]  # as Kafka's tools print them; empty where the broker gives none
    first_row: Ints  # for each topic, and one more for the end of the last
    leader: Ints  # for each row; -1 without one
    replicas: Ints  # a count
    in_sync: Ints  # a count
    leader_is_preferred: Flags

    @classmethod
    def empty(cls) -> "Topology":
        nothing = np.zeros(0, np.int64)
        return cls("", {}, (), (), np.zeros(1, np.int64), nothing, nothing, nothing, np.zeros(0, np.bool_))

    @property
    def row_count(self) -> int:
        return len(self.leader)

    @cached_property
    def topic_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.topics)}

    @cached_property
    def topic_of_row(self) -> Ints:
        return np.repeat(np.arange(len(self.topics), dtype=np.int64), np.diff(self.first_row))

    @cached_property
    def partition_of_row(self) -> Ints:
        return self.all_rows - self.first_row[self.topic_of_row]

    @cached_property
    def all_rows(self) -> Ints:
        return np.arange(self.row_count, dtype=np.int64)

    def rows_of(self, topic: str) -> Ints:
        index = self.topic_index[topic]
        return self.all_rows[self.first_row[index] : self.first_row[index + 1]]

    def partitions_of(self, topic: Ints) -> Ints:
        """How many each has; -1 for topic -1."""
        return pick(np.diff(self.first_row), topic, -1)

    def rows_at(self, topic: Ints, partition: Ints) -> Ints:
        """-1 for topic -1, and for a partition that the topic lacks."""
        row = self.first_row[topic] + partition
        return np.where((topic >= 0) & (row < self.first_row[topic + 1]), row, -1)

    def rows_in(self, other: "Topology") -> Ints:
        """Each partition's row in `other`, or -1."""
        return other.rows_at(self.topics_in(other)[self.topic_of_row], self.partition_of_row)

    def topics_in(self, other: "Topology | None") -> Ints:
        """Each topic's index in `other`, or -1. One that was created again has another id, and so is not there."""
        keys = zip(other.topics, other.topic_ids, strict=True) if other else ()
        index = {key: at for at, key in enumerate(keys)}
        return np.array([index.get(key, -1) for key in zip(self.topics, self.topic_ids, strict=True)], np.int64)

    def has_rows_of(self, other: "Topology") -> bool:
        """True if at most the leaders and replicas differ."""
        return self is other or (
            list(self.topics) == list(other.topics)
            and list(self.topic_ids) == list(other.topic_ids)
            and np.array_equal(self.first_row, other.first_row)
        )
