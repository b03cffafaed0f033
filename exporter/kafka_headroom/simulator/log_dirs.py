"""The simulated brokers' disks: one directory each, on a volume that holds nothing but its replicas."""

from collections.abc import Collection

import numpy as np

from kafka_headroom.model.cluster.protocol import LogDir
from kafka_headroom.simulator.log.retention import local_size
from kafka_headroom.simulator.metadata import Metadata
from kafka_headroom.simulator.world import World

PATH = "/var/lib/kafka"


def log_dirs(world: World, metadata: Metadata, answering: Collection[int]) -> list[LogDir]:
    """Topics that the client does not watch take room too. A full volume refuses no write."""
    used, now_ms = dict.fromkeys(world.brokers.ids, 0), world.now_ms
    rows: dict[int, list[int]] = {broker: [] for broker in used}
    for topic in world.topics.values():
        for partition in topic.partitions:
            partition.sync(now_ms)
            row, own = metadata.row_of.get(partition), local_size(partition.log, now_ms)
            for broker, replica in partition.replicas.items():
                used[broker] += own if replica.log is partition.log else local_size(replica.log, now_ms)
                if row is not None:
                    rows[broker].append(row)
    total = world.scenario.disk or -1
    return [
        LogDir(broker, PATH, total, max(total - size, 0) if total > 0 else -1, size, np.array(rows[broker], np.int32))
        for broker, size in used.items()
        if broker in answering
    ]
