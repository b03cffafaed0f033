"""The NAIS platform's own names and units for topic settings."""

from dataclasses import replace

from kafka_headroom.audit.sources.settings import in_milliseconds, name_of
from kafka_headroom.audit.sources.syntax.values import Table, parse_number, text_of
from kafka_headroom.model.audit.definition import Setting
from kafka_headroom.text.units import HOUR

DEFAULTS = {
    "partitions": "1",
    "replication_factor": "3",
    "cleanup.policy": "delete",
    "min.insync.replicas": "2",
    "retention.ms": "604800000",
    "segment.ms": "604800000",
    "delete.retention.ms": "86400000",
    "local.retention.ms": "-2",
    "max.message.bytes": "1048588",
    "retention.bytes": "-1",
    "local.retention.bytes": "-2",
    "min.cleanable.dirty.ratio": "0.5",
}
_KAFKA_NAMES = {
    "cleanupPolicy": "cleanup.policy",
    "minimumInSyncReplicas": "min.insync.replicas",
    "retentionHours": "retention.ms",
    "segmentHours": "segment.ms",
    "deleteRetentionHours": "delete.retention.ms",
    "localRetentionHours": "local.retention.ms",
    "maxMessageBytes": "max.message.bytes",
    "retentionBytes": "retention.bytes",
    "localRetentionBytes": "local.retention.bytes",
    "minCompactionLagMs": "min.compaction.lag.ms",
    "maxCompactionLagMs": "max.compaction.lag.ms",
    "minCleanableDirtyRatioPercent": "min.cleanable.dirty.ratio",
}


def rename(key: str, setting: Setting) -> tuple[str, Setting] | None:
    if key in ("partitions", "replication"):
        return None
    if key not in _KAFKA_NAMES:
        return key, setting
    if key.endswith("Hours"):
        setting = in_milliseconds(setting, HOUR * 1000)
    elif key.endswith("Percent") and (percent := parse_number((setting.value or "").removesuffix("%"))) is not None:
        setting = replace(setting, value=text_of(percent / 100))
    return _KAFKA_NAMES[key], setting


def topic_name(metadata: Table) -> str | None:
    namespace, name = name_of(metadata.get("namespace")), name_of(metadata.get("name"))
    return f"{namespace}.{name}" if namespace and name else None
