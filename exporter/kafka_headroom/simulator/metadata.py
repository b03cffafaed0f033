"""The simulated cluster as one Metadata reply showed it."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.cluster.partition import Partition
from kafka_headroom.simulator.world import World


@dataclass(frozen=True)
class Metadata:
    topology: Topology
    partitions: list[Partition]  # by row
    leaders: list[int]
    row_of: dict[Partition, int]

    @classmethod
    def of(cls, world: World, names: NameFilter, previous: "Metadata | None") -> "Metadata":
        """The previous one itself if nothing in it has changed."""
        shown = (name for name in sorted(world.topics) if names.allows(name) and name not in world.faults.denied_topics)
        topics = [world.topics[name] for name in shown]
        partitions = [partition for topic in topics for partition in topic.partitions]
        brokers = {broker: f"broker-{broker}.invalid:9092" for broker in world.brokers.up()}
        if previous and previous.partitions == partitions and previous.topology.brokers == brokers:
            return previous
        leaders = [partition.leader for partition in partitions]
        topology = Topology(
            cluster_id=f"simulated-{world.scenario.name}",
            brokers=brokers,
            topics=[topic.name for topic in topics],
            topic_ids=[topic.id for topic in topics],
            first_row=np.cumsum([0, *(len(topic.partitions) for topic in topics)], dtype=np.int64),
            leader=np.array(leaders, dtype=np.int64),
            replicas=np.array([len(partition.placement) for partition in partitions], dtype=np.int64),
            in_sync=np.array([len(brokers.keys() & partition.placement) for partition in partitions], dtype=np.int64),
            leader_is_preferred=np.array([each.leader == each.placement[0] for each in partitions], dtype=np.bool_),
        )
        return cls(topology, partitions, leaders, {partition: row for row, partition in enumerate(partitions)})
