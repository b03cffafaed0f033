"""The settings in force on a live topic, and the limits that they amount to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property


class Source(StrEnum):
    TOPIC = "topic"
    BROKER = "broker"
    DEFAULT = "default"  # also what Kafka calls a value that comes from the broker's `.hours` or `.minutes`
    ASSUMED = "assumed"  # from `assume` in the settings file


@dataclass(frozen=True)
class Limits:
    """Infinity where a limit does not apply, NaN where the broker did not say."""

    deletes: bool
    compacts: bool
    tiered: bool
    retention_seconds: float
    retention_bytes: float
    tombstone_seconds: float  # min.compaction.lag.ms + delete.retention.ms

    @classmethod
    def of(cls, values: Mapping[str, str]) -> "Limits":
        policy = policy_items(values.get("cleanup.policy", "delete"))
        deletes, compacts = "delete" in policy, "compact" in policy
        tombstone_ms = _limit(values.get("delete.retention.ms")) + _limit(values.get("min.compaction.lag.ms", "0"))
        return cls(
            deletes=deletes,
            compacts=compacts,
            tiered=_is_tiered(values),
            retention_seconds=_limit(values.get("retention.ms")) / 1000 if deletes else math.inf,
            retention_bytes=_limit(values.get("retention.bytes", "-1")) if deletes else math.inf,
            tombstone_seconds=tombstone_ms / 1000 if compacts else math.inf,
        )


@dataclass(frozen=True)
class TopicConfig:
    """Topics with the same settings may share one of these."""

    values: Mapping[str, str]
    sources: Mapping[str, Source] = field(default_factory=dict)  # DEFAULT where absent
    inherited: Mapping[str, str] = field(default_factory=dict)  # what would apply without each override, if known

    @cached_property
    def overrides(self) -> dict[str, str]:
        return {key: value for key, value in self.values.items() if self.sources.get(key) is Source.TOPIC}

    @cached_property
    def limits(self) -> Limits:
        return Limits.of(self.values)


def policy_items(policy: str) -> frozenset[str]:
    return frozenset(item.strip() for item in policy.split(",") if item.strip())


def may_tier(broker: Mapping[str, str]) -> bool:
    """From a broker's settings. One that does not show Apache Kafka's switch may have a tiering of its own."""
    return broker.get("remote.log.storage.system.enable") != "false" or _is_on(broker, "confluent.tier.feature")


def _is_tiered(values: Mapping[str, str]) -> bool:
    """By Apache Kafka's setting, Confluent's or Redpanda's."""
    mode = values.get("redpanda.storage.mode", "unset").strip().lower()
    by_redpanda = _is_on(values, "redpanda.remote.write") if mode == "unset" else mode != "local"
    return _is_on(values, "remote.storage.enable") or _is_on(values, "confluent.tier.enable") or by_redpanda


def _is_on(values: Mapping[str, str], key: str) -> bool:
    return values.get(key, "").strip().lower() == "true"


def _limit(text: str | None) -> float:
    try:
        value = int(text or "")
    except ValueError:
        return math.nan
    # Long.MAX_VALUE and its neighbours are how people write "no limit".
    return float(value) if 0 <= value < 2**62 else math.inf
