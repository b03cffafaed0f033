"""How fast a topic is written, and the disk that its limits come to at that rate."""

import math
from collections.abc import Mapping

import numpy as np

from kafka_headroom.advice.subject import Subject
from kafka_headroom.arrays import Floats
from kafka_headroom.audit.engine.subjects.values import LOCAL_LIMITS
from kafka_headroom.collect.first_since import first_since
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.text.units import DAY, HOUR, MINUTE

_SPANS = (HOUR, 6 * HOUR, DAY, 7 * DAY)

_VENDORS_LOCAL_LIMITS = {
    "retention.local.target.ms": "retention.ms",
    "retention.local.target.bytes": "retention.bytes",
    "confluent.tier.local.hotset.ms": "retention.ms",
    "confluent.tier.local.hotset.bytes": "retention.bytes",
}


def byte_rates(subject: Subject) -> Floats | None:
    """For each partition, its highest average over several spans up to now, since this may be a quiet hour."""
    logs, rows, now = subject.logs, subject.rows, subject.live.now
    start, end, size = logs.start[rows], logs.end[rows], logs.size_bytes[rows]
    if subject.limits.tiered or (size < 0).any() or (start < 0).any() or (end < start).any():
        return None
    rate = np.nan_to_num(logs.offsets_per_second[rows])
    age = np.nan_to_num(np.maximum(now - logs.oldest_timestamp[rows], MINUTE), nan=math.inf)
    for span in _SPANS:
        if (since := first_since(subject.cluster, rows, start, end, int((now - span) * 1000))) is not None:
            rate = np.maximum(rate, (end - since) / np.minimum(span, age))
    bytes_per_second: Floats = rate * size / np.maximum(end - start, 1)
    return bytes_per_second


def extra_disk_bytes(subject: Subject, values: Mapping[str, str]) -> float:
    """On all replicas together, once the new limits are full. NaN if unknown, infinite if nothing bounds it."""
    before, after = _on_disk(subject.values), _on_disk(values)
    keeps_longer = after.retention_seconds > before.retention_seconds or after.retention_bytes > before.retention_bytes
    if not keeps_longer and after.compacts >= before.compacts:
        return 0.0
    if before.compacts or after.compacts or (rates := byte_rates(subject)) is None:
        return math.nan  # what compaction leaves depends on the keys
    written = rates > 0
    if math.isinf(after.retention_seconds) and math.isinf(after.retention_bytes):
        return math.inf if written.any() else 0.0
    kept_before, kept_after = (
        np.minimum(rates[written] * limits.retention_seconds, limits.retention_bytes) for limits in (before, after)
    )
    replicas = subject.logs.topology.replicas[subject.rows][written]
    return float((np.maximum(kept_after - kept_before, 0) * replicas).sum())


def _on_disk(values: Mapping[str, str]) -> Limits:
    """A tiered topic keeps only its local limits on the brokers."""
    limits = Limits.of(values)
    keys = LOCAL_LIMITS | _VENDORS_LOCAL_LIMITS
    local = {total: values[key] for key, total in keys.items() if values.get(key, "-2") != "-2"}
    return Limits.of({**values, **local}) if limits.tiered else limits
