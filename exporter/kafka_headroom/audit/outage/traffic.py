"""How many bytes a second each partition is written, and the disk that its limits come to at that rate."""

import math
from collections.abc import Mapping

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.audit.engine.subjects.values import LOCAL_LIMITS
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.poll.observation import Logs, Survey
from kafka_headroom.text.units import DAY, HOUR, MINUTE

_SPANS = (HOUR, 6 * HOUR, DAY, 7 * DAY)
_MOST_LOOKUPS = 50_000  # partitions; each can cost a broker a read from disk

_VENDORS_LOCAL_LIMITS = {
    "retention.local.target.ms": "retention.ms",
    "retention.local.target.bytes": "retention.bytes",
    "confluent.tier.local.hotset.ms": "retention.ms",
    "confluent.tier.local.hotset.bytes": "retention.bytes",
}


def bytes_per_offset(logs: Logs, survey: Survey, tiered: Flags) -> Floats:
    """For each row. NaN on a tiered topic, of which brokers show only the local size."""
    filled = (logs.size_bytes >= 0) & (logs.start >= 0) & (logs.end > logs.start)
    average = np.where(filled, logs.size_bytes / np.maximum(logs.end - logs.start, 1), survey.bytes_per_offset)
    return np.where(tiered, np.nan, average)


def usual_rates(logs: Logs, now: float) -> Floats:
    """Offsets a second for each row: lately, or over the whole log if that is more."""
    average = (logs.end - logs.start) / np.maximum(now - logs.oldest_timestamp, MINUTE)
    rates = np.fmax(logs.offsets_per_second, np.where(logs.end == logs.start, 0, average))
    return np.where((logs.start >= 0) & (logs.end >= logs.start), rates, np.nan)


def size_limited_rows(logs: Logs) -> Ints:
    limited = np.array([bool(each and math.isfinite(each.limits.retention_bytes)) for each in logs.configs], np.bool_)
    return np.flatnonzero(limited[logs.topology.topic_of_row])


def peak_rates(cluster: Cluster, logs: Logs, rows: Ints, now: float) -> Floats:
    """Offsets a second for each row: its highest average over several spans up to now, as this may be a quiet hour.

    Only `rows` are asked about, and of very many only the largest. The others are NaN.
    """
    local = np.array([bool(each and not each.limits.tiered) for each in logs.configs], np.bool_)
    rows = rows[local[logs.topology.topic_of_row[rows]]]
    rows = rows[(logs.start[rows] >= 0) & (logs.end[rows] > logs.start[rows]) & (logs.size_bytes[rows] > 0)]
    rows = np.sort(rows[np.argsort(-logs.size_bytes[rows], kind="stable")[:_MOST_LOOKUPS]])
    rates = np.full(len(logs.start), np.nan)
    for span in _SPANS:
        if not len(rows := rows[~(now - logs.oldest_timestamp[rows] <= span)]):
            break
        since = cluster.offsets(rows, max(0, int((now - span) * 1000))).answered
        rates[rows] = np.fmax(rates[rows], np.where(since >= logs.start[rows], (logs.end[rows] - since) / span, 0))
    return rates


def on_disk(values: Mapping[str, str]) -> Limits:
    """A tiered topic keeps only its local limits on the brokers."""
    if not (limits := Limits.of(values)).tiered:
        return limits
    keys = LOCAL_LIMITS | _VENDORS_LOCAL_LIMITS
    return Limits.of({**values, **{total: values[key] for key, total in keys.items() if values.get(key, "-2") != "-2"}})


def growth(before: Limits, after: Limits, byte_rates: Floats, within: float = math.inf) -> Floats:
    """What one replica of each partition gains from the old limits, full, to the new. Infinite if nothing bounds it."""
    keeps_longer = after.retention_seconds > before.retention_seconds or after.retention_bytes > before.retention_bytes
    if not keeps_longer and after.compacts >= before.compacts:
        return np.zeros(len(byte_rates))
    unbounded = math.isinf(after.retention_seconds) and math.isinf(after.retention_bytes)
    if before.compacts != after.compacts or (after.compacts and unbounded):
        return np.full(len(byte_rates), np.nan)  # what compaction leaves depends on the keys
    with np.errstate(invalid="ignore"):
        gained = np.clip(kept(after, byte_rates) - kept(before, byte_rates), 0, byte_rates * within)
    return np.where(byte_rates == 0, 0, gained)


def kept(limits: Limits, byte_rates: Floats) -> Floats:
    """The size of each partition once the limits are full; NaN for one that is not written and has no time limit."""
    with np.errstate(invalid="ignore"):
        return np.minimum(byte_rates * limits.retention_seconds, limits.retention_bytes)
