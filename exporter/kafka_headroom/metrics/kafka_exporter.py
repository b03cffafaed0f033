"""The Kafka metrics of danielqsj/kafka_exporter, with its names, labels and values, its -1 included."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.metrics import families
from kafka_headroom.metrics.series import Latest, Texts, labels, small_family, texts, whole_family
from kafka_headroom.metrics.topics import topic_labels
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.observation import Logs

NO_COMMIT = -1


@dataclass(frozen=True)
class _Labels:
    topics: Texts
    rows: Texts

    @classmethod
    def of(cls, topology: Topology) -> "_Labels":
        topics = topic_labels(topology)
        rows = zip(topology.partition_of_row.tolist(), topics[topology.topic_of_row], strict=True)
        return cls(topics, texts(f'partition="{partition}",{topic}' for partition, topic in rows))


class KafkaExporterSeries:
    def __init__(self) -> None:
        self._labels = Latest(_Labels.of)

    def render(self, logs: Logs) -> Iterator[str]:
        known = self._labels(logs.topology)
        brokers = {labels(address=address, id=str(node)): 1 for node, address in logs.topology.brokers.items()}
        yield small_family(families.BROKERS, {"": len(brokers)})
        yield small_family(families.BROKER_INFO, brokers)
        yield from _partition_series(logs, known)
        members = {labels(consumergroup=group): count for group, count in logs.members.items()}
        yield small_family(families.MEMBERS, members)
        yield from _commit_series(logs, known)


def _partition_series(logs: Logs, known: _Labels) -> Iterator[str]:
    topology = logs.topology
    yield from whole_family(families.PARTITIONS, np.diff(topology.first_row), known.topics)
    for family, values in (
        (families.END_OFFSET, logs.end),
        (families.START_OFFSET, logs.start),
        (families.LEADER, topology.leader),
        (families.REPLICAS, topology.replicas),
        (families.IN_SYNC, topology.in_sync),
        (families.PREFERRED_LEADER, topology.leader_is_preferred),
        (families.UNDER_REPLICATED, topology.in_sync < topology.replicas),
    ):
        shown = values >= 0
        yield from whole_family(family, values[shown], known.rows[shown])


def _commit_series(logs: Logs, known: _Labels) -> Iterator[str]:
    """A group with one commit on a topic gets series for all of its partitions."""
    topology, commits = logs.topology, logs.commits
    topic_count = max(len(topology.topics), 1)
    keys, pair_of_commit = np.unique(
        commits.group * topic_count + topology.topic_of_row[commits.row], return_inverse=True
    )
    group_of_pair, topic_of_pair = np.divmod(keys, topic_count)
    partitions = np.diff(topology.first_row)[topic_of_pair]
    first_line = np.cumsum(partitions) - partitions
    row = np.repeat(topology.first_row[topic_of_pair] - first_line, partitions) + np.arange(partitions.sum())
    offset = np.full(len(row), NO_COMMIT, dtype=np.int64)
    offset[first_line[pair_of_commit] + topology.partition_of_row[commits.row]] = commits.offset

    def total(values: Ints) -> Ints:
        return np.add.reduceat(values, first_line)

    committed, end_known = offset != NO_COMMIT, logs.end[row] >= 0
    lag = np.where(committed, logs.end[row] - offset, NO_COMMIT)
    whole = total((committed & ~end_known).astype(np.int64)) == 0
    groups = texts(labels(consumergroup=group) + "," for group in logs.groups)[group_of_pair]
    of_lines, of_pairs = (np.repeat(groups, partitions), known.rows[row]), (groups, known.topics[topic_of_pair])
    for family, values, label_parts, shown in (
        (families.COMMIT, offset, of_lines, slice(None)),
        (families.COMMIT_SUM, total(offset), of_pairs, slice(None)),
        (families.LAG, lag, of_lines, end_known),
        (families.LAG_SUM, total(lag * committed), of_pairs, whole),
    ):
        yield from whole_family(family, values[shown], *(part[shown] for part in label_parts))
