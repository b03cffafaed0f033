"""What other limits would let the broker delete from a topic right now."""

import math
from itertools import accumulate

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.collect.first_since import first_since
from kafka_headroom.model.audit.live import Impact
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.poll.observation import Logs


def impact_of(
    cluster: Cluster, logs: Logs, topic: str, limits: Limits, earlier_start: Ints | None = None, read_bytes: int = 0
) -> Impact | None:
    """None if a part cannot be seen. What went since each partition's `earlier_start` counts too.

    A cut by size is estimated from the average record, unless reading at most `read_bytes` of the log settles it.
    """
    if topic not in logs.topology.topic_index:
        return None
    rows = logs.topology.rows_of(topic)
    start, end, size = logs.start[rows], logs.end[rows], logs.size_bytes[rows]
    config = logs.configs[logs.topology.topic_index[topic]]
    tiered = config.limits.tiered if config else limits.tiered
    sized = not (tiered or (size < 0).any())
    if (start < 0).any() or (end < start).any() or math.isnan(limits.retention_seconds + limits.retention_bytes):
        return None

    kept_from, estimated = start, False
    if limits.retention_bytes == 0:
        kept_from = end
    elif math.isfinite(limits.retention_bytes):
        if sized:
            kept_from, estimated = _within_size(cluster, logs, rows, int(limits.retention_bytes), read_bytes)
        elif config is None or limits.retention_bytes < config.limits.retention_bytes:
            return None
    if math.isfinite(limits.retention_seconds):
        # Size goes first, as on the broker, since it can remove the new record that shields older ones behind it.
        since_ms = math.ceil((cluster.now() - limits.retention_seconds) * 1000)
        if (within_time := first_since(cluster, rows, start if estimated else kept_from, end, since_ms)) is None:
            return None
        kept_from = np.maximum(kept_from, within_time)

    deleted_bytes = int((size * ((kept_from - start) / np.maximum(end - start, 1))).sum()) if sized else None
    if earlier_start is not None:
        start = np.where(earlier_start >= 0, np.minimum(earlier_start, start), start)
    unread, unsure = _unread(logs, rows, start, kept_from), _without_commits(logs, topic, rows[kept_from > start])
    return Impact(int((kept_from - start).sum()), unread, deleted_bytes, estimated, unsure)


def _within_size(cluster: Cluster, logs: Logs, rows: Ints, limit: int, read_bytes: int) -> tuple[Ints, bool]:
    """Where each partition's last `limit` bytes begin, and whether the broker might cut later than that."""
    start, end, size = logs.start[rows], logs.end[rows], logs.size_bytes[rows]
    kept_from = end - np.floor((end - start) * np.minimum(limit / np.maximum(size, 1), 1)).astype(np.int64)
    excess = np.where(end > start, np.maximum(size - limit, 0), 0)
    if np.minimum(excess, limit).sum() > read_bytes:
        return kept_from, True
    for at in np.flatnonzero((excess > 0) & (kept_from < end)).tolist():
        # Read whichever is shorter: what would go, or what is thought to stay.
        from_start = excess[at] <= limit
        row, first, last = int(rows[at]), int(start[at] if from_start else kept_from[at]), int(end[at])
        spans = cluster.segments(row, first, last, int(excess[at]) if from_start else read_bytes)
        if isinstance(spans, Fault) or not (from_start or (spans and spans[-1].end_offset == last)):
            return kept_from, True
        totals = list(accumulate(span.size_bytes for span in spans))
        may_go = excess[at] if from_start else totals[-1] - limit
        cut = max(
            (span.end_offset for span, total in zip(spans, totals, strict=True) if total <= may_go), default=first
        )
        # After compaction the next segment may begin anywhere up to its first record.
        next_record = cluster.first_records(rows[[at]], np.array([min(cut, last - 1)])).offset[0]
        kept_from[at] = max(kept_from[at], cut, min(next_record, last))
        read_bytes -= totals[-1] if totals else 0
    return kept_from, False


def _unread(logs: Logs, rows: Ints, start: Ints, kept_from: Ints) -> dict[str, int]:
    commits = logs.commits
    ours = np.flatnonzero((commits.row >= rows[0]) & (commits.row <= rows[-1]))
    partition = commits.row[ours] - rows[0]
    unread = np.maximum(kept_from[partition] - np.maximum(commits.offset[ours], start[partition]), 0)
    by_group = np.zeros(len(logs.groups), np.int64)
    np.add.at(by_group, commits.group[ours], unread)
    return {logs.groups[group]: int(by_group[group]) for group in np.flatnonzero(by_group).tolist()}


def _without_commits(logs: Logs, topic: str, cut: Ints) -> list[str]:
    """The topic's readers that lack a commit on one of the rows that would be cut."""
    commits, count = logs.commits, len(logs.groups)
    reads = np.bincount(commits.group[np.isin(commits.row, logs.topology.rows_of(topic))], minlength=count) > 0
    lacks = np.bincount(commits.group[np.isin(commits.row, cut)], minlength=count) < len(cut)
    holders = {group for group, held in logs.without_commits if held == topic and len(cut)}
    return sorted(holders | {logs.groups[group] for group in np.flatnonzero(reads & lacks).tolist()})
