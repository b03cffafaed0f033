"""What other limits would let the broker delete from a topic right now."""

import math

import numpy as np

from kafka_headroom.model.arrays import Ints
from kafka_headroom.model.cluster import Cluster
from kafka_headroom.model.fault import Fault
from kafka_headroom.model.live import Impact
from kafka_headroom.model.snapshot import Logs
from kafka_headroom.model.topic_config import Limits


def impact_of(
    cluster: Cluster, logs: Logs, topic: str, limits: Limits, earlier_start: Ints | None = None
) -> Impact | None:
    """None if a part cannot be seen. With `earlier_start`, what has been deleted since then counts too."""
    if topic not in logs.topology.topic_index:
        return None
    rows = logs.topology.rows_of(topic)
    start, end, size = logs.start[rows], logs.end[rows], logs.size_bytes[rows]
    config = logs.configs[logs.topology.topic_index[topic]]
    sized = not (limits.tiered or (size < 0).any())
    if (start < 0).any() or (end < start).any() or math.isnan(limits.retention_seconds + limits.retention_bytes):
        return None

    kept_from = start
    if math.isfinite(limits.retention_seconds):
        since_ms = max(0, int((cluster.now() - limits.retention_seconds) * 1000))
        reply = cluster.offsets(rows, since_ms)
        if (reply.fault != Fault.NONE).any():
            return None
        # -1 may be a hollow first segment and not an old log, but the count is an upper bound either way.
        kept_from = np.where(reply.offset < 0, end, np.clip(reply.offset, start, end))
    if math.isfinite(limits.retention_bytes):
        if sized:
            fitting = np.floor((end - start) * np.minimum(limits.retention_bytes / np.maximum(size, 1), 1))
            kept_from = np.maximum(kept_from, end - fitting.astype(np.int64))
        elif config is None or limits.retention_bytes < config.limits.retention_bytes:
            return None

    deleted_bytes = int((size * ((kept_from - start) / np.maximum(end - start, 1))).sum()) if sized else None
    if earlier_start is not None:
        start = np.where(earlier_start[rows] >= 0, np.minimum(earlier_start[rows], start), start)
    commits = logs.commits
    ours = np.flatnonzero((commits.row >= rows[0]) & (commits.row <= rows[-1]))
    partition = commits.row[ours] - rows[0]
    unread = np.maximum(kept_from[partition] - np.maximum(commits.offset[ours], start[partition]), 0)
    by_group = np.zeros(len(logs.groups), np.int64)
    np.add.at(by_group, commits.group[ours], unread)
    unread_by_group = {logs.groups[group]: int(by_group[group]) for group in np.flatnonzero(by_group).tolist()}
    return Impact(int((kept_from - start).sum()), unread_by_group, deleted_bytes)
