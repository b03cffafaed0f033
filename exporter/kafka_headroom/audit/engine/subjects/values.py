"""A setting's value in force, where it came from, and how people read it."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from kafka_headroom.model.audit import definition
from kafka_headroom.model.cluster.kafka_settings import (
    LONG_MAX,
    NO_LIMIT,
    SETTINGS,
    Kind,
    parse_double,
    parse_integer,
    trimmed,
)
from kafka_headroom.model.cluster.topic_config import policy_items
from kafka_headroom.text.units import format_bytes, format_duration, parse_bytes, parse_duration

POLICY = "cleanup.policy"
RETENTION = "retention.ms"
RETENTION_BYTES = "retention.bytes"
SEGMENT = "segment.ms"
SEGMENT_BYTES = "segment.bytes"
TOMBSTONES = "delete.retention.ms"
MIN_LAG = "min.compaction.lag.ms"
MAX_LAG = "max.compaction.lag.ms"
DIRTY_RATIO = "min.cleanable.dirty.ratio"
MIN_ISR = "min.insync.replicas"
TIERED = "remote.storage.enable"
LOCAL_LIMITS = {"local.retention.ms": RETENTION, "local.retention.bytes": RETENTION_BYTES}
DISKLESS = ("diskless.enable", "inkless.enable")  # Aiven's topics in object storage, which must have one replica
# Not among Kafka's topic settings, but inherited like them.
PARTITIONS = definition.PARTITIONS
REPLICAS = "replication factor"
COUNTS = (PARTITIONS, REPLICAS)

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
YEAR_MS = 365 * 24 * HOUR_MS


class UnknownError(Exception):
    """A check needs something that is not known. The message is the reason for skipping it."""


class Origin(Enum):
    OWN = auto()
    INHERITED = auto()
    DISPUTED = auto()  # inherited from a broker that may not be the topic's
    ASSUMED = auto()


@dataclass(frozen=True, slots=True)
class Value:
    text: str | None  # None if it cannot be resolved
    origin: Origin
    source: str = ""  # completes "retention.ms=1000 ..."


def shown(key: str, amount: float) -> str:
    """A number in the setting's unit, as people read it."""
    if key.endswith(".ms"):
        return format_duration(amount / 1000)
    if key.endswith(".bytes"):
        return "unlimited" if math.isinf(amount) else format_bytes(amount)
    return f"{amount:,.0f}"


def from_units(key: str, text: str) -> str | None:
    """Kafka's value for a time or a size as `shown` writes it; None if it is not one."""
    if not key.endswith((".ms", ".bytes")):
        return None
    try:
        amount = parse_duration(text) * 1000 if key.endswith(".ms") else parse_bytes(text)
    except ValueError:
        return None
    if math.isinf(amount):
        return "-1" if key in (RETENTION, RETENTION_BYTES) else str(LONG_MAX)
    return str(round(amount))


def spelled(key: str, text: str) -> str:
    """The value with its readable form, such as `604800000 (7d)`."""
    number = parse_integer(text)
    if number is not None and 1024 <= number < NO_LIMIT and key.endswith((".ms", ".bytes")):
        return f"{number} ({shown(key, number)})"
    return text or '""'


def canonical(key: str, text: str) -> str:
    """One spelling for all the texts that the broker reads as the same value."""
    kind = SETTINGS[key].kind if key in SETTINGS else None
    if kind is Kind.POLICY:
        return ",".join(sorted(policy_items(text)))
    number = parse_double(text) if kind is Kind.DOUBLE else parse_integer(text)
    if number is not None:
        return str(number)
    return text.strip().lower() if text.strip().lower() in ("true", "false") else trimmed(text)
