"""A topic's settings in force, and the numbers that the log reads from them."""

from collections.abc import Mapping
from dataclasses import dataclass

from kafka_headroom.model.cluster.kafka_settings import DEFAULTS, parse_double, topic_defaults
from kafka_headroom.model.cluster.topic_config import Limits, Source, TopicConfig

NEVER = 2**200  # later than any sum of Kafka's 64-bit times
LAG_CONFLICT = "min.compaction.lag.ms must not exceed max.compaction.lag.ms"
SIMULATED = frozenset(  # the topic settings that have an effect here
    {
        *("cleanup.policy", "retention.ms", "retention.bytes", "delete.retention.ms"),
        *("remote.storage.enable", "local.retention.ms", "local.retention.bytes"),
        *("segment.ms", "segment.bytes", "internal.segment.bytes", "segment.jitter.ms"),
        *("segment.index.bytes", "index.interval.bytes", "max.message.bytes"),
        *("min.cleanable.dirty.ratio", "min.compaction.lag.ms", "max.compaction.lag.ms"),
        *("message.timestamp.type", "message.timestamp.before.max.ms", "message.timestamp.after.max.ms"),
    }
)


def topic_config(broker_settings: Mapping[str, str], overrides: Mapping[str, str | None]) -> TopicConfig:
    """A topic's config as DescribeConfigs shows it."""
    own = {key: value for key, value in overrides.items() if value is not None}
    inherited = {**DEFAULTS, **topic_defaults(broker_settings)}
    in_ms = {key: value for key, value in broker_settings.items() if not key.endswith((".hours", ".minutes"))}
    sources = dict.fromkeys(topic_defaults(in_ms), Source.BROKER) | dict.fromkeys(own, Source.TOPIC)
    return TopicConfig(inherited | own, sources, {key: inherited[key] for key in own if key in inherited})


@dataclass(frozen=True, slots=True)
class LogRules:
    """Times are in milliseconds. A negative limit does not apply."""

    deletes: bool
    compacts: bool
    retention_ms: int
    retention_bytes: int
    local_retention_ms: int
    local_retention_bytes: int
    segment_bytes: int
    segment_ms: int  # capped by the largest compaction lag
    jitter_ms: int
    index_bytes: int
    index_interval: int
    dirty_ratio: float
    min_lag_ms: int
    max_lag_ms: int
    tombstone_ms: int
    append_time: bool
    before_ms: int
    after_ms: int
    largest_batch: int

    @classmethod
    def of(cls, values: Mapping[str, str]) -> "LogRules":
        limits = Limits.of(values)
        segment_ms, max_lag_ms = int(values["segment.ms"]), int(values["max.compaction.lag.ms"])
        segment_bytes = max(1, int(values.get("internal.segment.bytes", values["segment.bytes"])))
        return cls(
            deletes=limits.deletes,
            compacts=limits.compacts,
            retention_ms=int(values["retention.ms"]) if limits.deletes else -1,
            retention_bytes=int(values["retention.bytes"]) if limits.deletes else -1,
            local_retention_ms=int(values["local.retention.ms"]) if limits.tiered else -1,
            local_retention_bytes=int(values["local.retention.bytes"]) if limits.tiered else -1,
            segment_bytes=segment_bytes,
            segment_ms=min(segment_ms, max_lag_ms) if limits.compacts else segment_ms,
            jitter_ms=min(int(values["segment.jitter.ms"]), segment_ms),
            index_bytes=int(values["segment.index.bytes"]),
            index_interval=int(values["index.interval.bytes"]),
            dirty_ratio=parse_double(values["min.cleanable.dirty.ratio"]) or 0.0,
            min_lag_ms=int(values["min.compaction.lag.ms"]),
            max_lag_ms=max_lag_ms,
            tombstone_ms=int(values["delete.retention.ms"]),
            append_time=values["message.timestamp.type"] == "LogAppendTime",
            before_ms=int(values["message.timestamp.before.max.ms"]),
            after_ms=int(values["message.timestamp.after.max.ms"]),
            largest_batch=min(int(values["max.message.bytes"]), segment_bytes),
        )

    def refusal(self, size: int, has_key: bool, skew_ms: int) -> str | None:
        """Why the broker turns down a record whose timestamp is that far ahead of its own clock."""
        if size > self.largest_batch:
            return "the record is larger than max.message.bytes or segment.bytes"
        if self.compacts and not has_key:
            return "a compacted topic takes no record without a key (INVALID_RECORD)"
        if not self.append_time and not -self.before_ms <= skew_ms <= self.after_ms:
            side = "after" if skew_ms > 0 else "before"
            return f"the timestamp is outside message.timestamp.{side}.max.ms (INVALID_TIMESTAMP)"
        return None
