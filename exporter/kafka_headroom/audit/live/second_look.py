"""One poll cannot tell a topic that went quiet long ago from one whose producer sends ancient timestamps."""

import time
from dataclasses import replace

import numpy as np

from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST, MAX_TIMESTAMP, Cluster
from kafka_headroom.model.cluster.topology import Topology

WATCHED_SECONDS = 2


def with_second_look(cluster: Cluster, topology: Topology, live: LiveCluster) -> LiveCluster:
    """Waits and asks again, but only if some topic's newest record is past its retention."""
    doubtful = [topic for topic in live.topics if _all_expired(topic, live.now)]
    if not doubtful:
        return live
    time.sleep(WATCHED_SECONDS)
    rows = np.concatenate([topology.rows_of(topic.name) for topic in doubtful])
    # In this order, the newest timestamp covers every record that moved the end.
    ends, newest = cluster.offsets(rows, LATEST), cluster.offsets(rows, MAX_TIMESTAMP)
    seen = (ends.fault == Fault.NONE) & (newest.fault == Fault.NONE)
    advancing = {}
    for topic in doubtful:
        own = topology.topic_of_row[rows] == topology.topic_index[topic.name]
        moved = seen[own].all() and topic.end_offset is not None and ends.offset[own].sum() > topic.end_offset
        if moved and (stamp := int(newest.timestamp_ms[own].max())) >= 0:
            advancing[topic.name] = replace(topic, end_advancing=True, newest_timestamp=stamp / 1000)
    return replace(live, topics=[advancing.get(topic.name, topic) for topic in live.topics])


def _all_expired(topic: LiveTopic, now: float) -> bool:
    if topic.config is None or topic.newest_timestamp is None:
        return False
    return now - topic.newest_timestamp > topic.config.limits.retention_seconds
