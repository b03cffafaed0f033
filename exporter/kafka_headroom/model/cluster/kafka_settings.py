"""Kafka's table of topic settings: defaults, types, ranges, broker synonyms and the versions that have them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum

Version = tuple[int, int]

LONG_MAX = 2**63 - 1
INT_MAX = 2**31 - 1
NO_LIMIT = 2**62  # Long.MAX_VALUE and its neighbours are how people write "no limit"
VENDOR_PREFIXES = ("confluent.", "redpanda.")
SMALLEST_SEGMENT_BYTES = 1 << 20
SMALLEST_SEGMENT_SINCE: Version = (4, 1)


class Kind(StrEnum):
    LONG = "long"
    INT = "int"
    DOUBLE = "double"
    BOOLEAN = "boolean"
    CHOICE = "choice"
    POLICY = "policy"
    REPLICAS = "replicas"
    RELEASE = "release"


@dataclass(frozen=True)
class KafkaSetting:
    kind: Kind
    default: str | None  # in the newest version that has the setting; None if it has none worth showing
    minimum: int | None = None
    maximum: int | None = None
    choices: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()  # its names among the broker's settings; the first one that is set wins
    since: Version = (0, 0)
    removed_in: Version | None = None


def _long(default: int, minimum: int | None, *synonyms: str, since: Version = (0, 0)) -> KafkaSetting:
    return KafkaSetting(Kind.LONG, str(default), minimum, synonyms=synonyms, since=since)


def _int(default: int, minimum: int, *synonyms: str) -> KafkaSetting:
    return KafkaSetting(Kind.INT, str(default), minimum, synonyms=synonyms)


def _switch(*synonyms: str, since: Version = (0, 0)) -> KafkaSetting:
    return KafkaSetting(Kind.BOOLEAN, "false", synonyms=synonyms, since=since)


def _level(codec: str, default: int, minimum: int, maximum: int) -> KafkaSetting:
    return KafkaSetting(
        Kind.INT, str(default), minimum, maximum, synonyms=(f"compression.{codec}.level",), since=(3, 8)
    )


SETTINGS: Mapping[str, KafkaSetting] = {
    "cleanup.policy": KafkaSetting(
        Kind.POLICY, "delete", choices=("compact", "delete"), synonyms=("log.cleanup.policy",)
    ),
    "retention.ms": _long(604800000, -1, "log.retention.ms", "log.retention.minutes", "log.retention.hours"),
    "retention.bytes": _long(-1, None, "log.retention.bytes"),
    "segment.bytes": _int(1 << 30, 14, "log.segment.bytes"),
    "segment.ms": _long(604800000, 1, "log.roll.ms", "log.roll.hours"),
    "segment.jitter.ms": _long(0, 0, "log.roll.jitter.ms", "log.roll.jitter.hours"),
    "segment.index.bytes": _int(10485760, 4, "log.index.size.max.bytes"),
    "index.interval.bytes": _int(4096, 0, "log.index.interval.bytes"),
    "delete.retention.ms": _long(86400000, 0, "log.cleaner.delete.retention.ms"),
    "min.compaction.lag.ms": _long(0, 0, "log.cleaner.min.compaction.lag.ms"),
    "max.compaction.lag.ms": _long(LONG_MAX, 1, "log.cleaner.max.compaction.lag.ms"),
    "min.cleanable.dirty.ratio": KafkaSetting(Kind.DOUBLE, "0.5", 0, 1, synonyms=("log.cleaner.min.cleanable.ratio",)),
    "file.delete.delay.ms": _long(60000, 0, "log.segment.delete.delay.ms"),
    "message.timestamp.type": KafkaSetting(
        Kind.CHOICE, "CreateTime", choices=("CreateTime", "LogAppendTime"), synonyms=("log.message.timestamp.type",)
    ),
    "message.timestamp.before.max.ms": _long(LONG_MAX, 0, "log.message.timestamp.before.max.ms", since=(3, 6)),
    "message.timestamp.after.max.ms": _long(3600000, 0, "log.message.timestamp.after.max.ms", since=(3, 6)),
    "min.insync.replicas": _int(1, 1, "min.insync.replicas"),
    "unclean.leader.election.enable": _switch("unclean.leader.election.enable"),
    "flush.messages": _long(LONG_MAX, 1, "log.flush.interval.messages"),
    "flush.ms": _long(LONG_MAX, 0, "log.flush.interval.ms", "log.flush.scheduler.interval.ms"),
    "max.message.bytes": _int(1048588, 0, "message.max.bytes"),
    "preallocate": _switch("log.preallocate"),
    "compression.type": KafkaSetting(
        Kind.CHOICE,
        "producer",
        choices=("uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"),
        synonyms=("compression.type",),
    ),
    "compression.gzip.level": _level("gzip", -1, 1, 9),
    "compression.lz4.level": _level("lz4", 9, 1, 17),
    "compression.zstd.level": _level("zstd", 3, -131072, 22),
    "leader.replication.throttled.replicas": KafkaSetting(Kind.REPLICAS, ""),
    "follower.replication.throttled.replicas": KafkaSetting(Kind.REPLICAS, ""),
    "remote.storage.enable": _switch(since=(3, 0)),
    "local.retention.ms": _long(-2, -2, "log.local.retention.ms", since=(3, 0)),
    "local.retention.bytes": _long(-2, -2, "log.local.retention.bytes", since=(3, 0)),
    "remote.log.copy.disable": _switch(since=(3, 9)),
    "remote.log.delete.on.disable": _switch(since=(3, 9)),
    "internal.segment.bytes": KafkaSetting(Kind.INT, None, since=(4, 1)),
    "remote.copy.lag.ms": KafkaSetting(Kind.LONG, None, since=(4, 4)),
    "remote.copy.lag.bytes": KafkaSetting(Kind.LONG, None, since=(4, 4)),
    "errors.deadletterqueue.group.enable": KafkaSetting(Kind.BOOLEAN, None, since=(4, 4)),
    "message.format.version": KafkaSetting(Kind.RELEASE, None, removed_in=(4, 0)),
    "message.timestamp.difference.max.ms": KafkaSetting(Kind.LONG, None, 0, removed_in=(4, 0)),
    "message.downconversion.enable": KafkaSetting(Kind.BOOLEAN, None, removed_in=(4, 0)),
}

DEFAULTS: Mapping[str, str] = {key: spec.default for key, spec in SETTINGS.items() if spec.default is not None}
TOPIC_KEY_OF: Mapping[str, str] = {synonym: key for key, spec in SETTINGS.items() for synonym in spec.synonyms}

_MS_IN = {"minutes": 60_000, "hours": 3_600_000}
_JAVA_BLANKS = "".join(map(chr, range(33)))
_INTEGER = re.compile(r"[+-]?\d{1,400}")
_DOUBLE = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fFdD]?|([+-]?(?:NaN|Infinity))")
_HEX_DOUBLE = re.compile(r"([+-]?0x(?:[0-9a-f]{1,20}\.?|[0-9a-f]{0,20}\.[0-9a-f]+)p[+-]?[0-9]{1,2})[fd]?", re.I)
_RELEASE = re.compile(r"(?:0\.(?:8\.[0-2]|9\.0|10\.[0-2]|11\.0)|1\.[01]|2\.[0-8]|3\.[0-9])(?:-IV[0-9]|\..*)?")
_REPLICA = re.compile(r"(?:[0-9]+:[0-9]+)?")


def parse_version(text: str) -> Version | None:
    """Kafka's major and minor version in `4.1`, `3.9.2` or `3.9-IV0`."""
    found = re.match(r"\s*v?([0-9]{1,2})\.([0-9]{1,2})(?![0-9])", text)
    return (int(found[1]), int(found[2])) if found else None


def not_a_setting(key: str) -> str:
    """The rest of a sentence that begins with this key, with the setting that may have been meant."""
    close = [TOPIC_KEY_OF[key]] if key in TOPIC_KEY_OF else get_close_matches(key, SETTINGS, 1)
    return "is not a topic setting" + (f"; did you mean {close[0]}?" if close else "")


def trimmed(value: str) -> str:
    return value.strip(_JAVA_BLANKS)


def parse_integer(value: str) -> int | None:
    """As Java reads one: a sign and decimal digits."""
    text = trimmed(value)
    return int(text) if _INTEGER.fullmatch(text) else None


def parse_double(value: str) -> float | None:
    if hexadecimal := _HEX_DOUBLE.fullmatch(trimmed(value)):
        return float.fromhex(hexadecimal[1])
    found = _DOUBLE.fullmatch(trimmed(value))
    return float(found[1] or found[2]) if found else None


def refusal(key: str, value: str) -> str | None:
    """The form that a known setting must have, if every version of Kafka refuses this value; else None."""
    spec, text = SETTINGS[key], trimmed(value)
    items = [trimmed(item) for item in text.split(",")] if text else []
    match spec.kind:
        case Kind.LONG | Kind.INT:
            return _integer_refusal(spec, text)
        case Kind.DOUBLE:
            number = parse_double(text)
            return "a number from 0 to 1" if number is None or number < 0 or number > 1 else None
        case Kind.BOOLEAN if text.lower() not in ("true", "false"):
            return "true or false"
        case Kind.CHOICE if text not in spec.choices:
            return f"one of {', '.join(spec.choices)}"
        case Kind.POLICY if not set(items) <= set(spec.choices):
            return "delete, compact or compact,delete"
        case Kind.RELEASE if not _RELEASE.fullmatch(text):
            return "a release of Kafka, such as 2.8 or 3.0-IV1"
        case Kind.REPLICAS if text != "*" and not all(map(_REPLICA.fullmatch, items)):
            return "* or a list of partition:broker pairs"
    return None


def _integer_refusal(spec: KafkaSetting, text: str) -> str | None:
    widest = INT_MAX if spec.kind is Kind.INT else LONG_MAX
    lowest = -widest - 1 if spec.minimum is None else spec.minimum
    highest = widest if spec.maximum is None else spec.maximum
    number = parse_integer(text)
    if number is not None and (lowest <= number <= highest or str(number) == spec.default):
        return None
    if spec.maximum is not None or (number is not None and number > highest):
        return f"a whole number from {lowest} to {highest}"
    return "a whole number" if spec.minimum is None else f"a whole number, {lowest} or more"


def broker_synonym(key: str, broker_settings: Mapping[str, object]) -> str | None:
    """The one of a broker's settings that gives a topic setting its default."""
    return next((synonym for synonym in SETTINGS[key].synonyms if synonym in broker_settings), None)


def as_topic_value(synonym: str, value: str) -> str:
    """A broker's value in the topic setting's unit. What is not a number is left as it is."""
    number = parse_integer(value)
    if number is None:
        return value
    if number < 0 and TOPIC_KEY_OF[synonym] == "retention.ms":
        return "-1"
    return str(number * _MS_IN.get(synonym.rpartition(".")[2], 1))


def topic_defaults(broker_settings: Mapping[str, str]) -> dict[str, str]:
    """The topic settings that these broker settings give. Lay them over DEFAULTS to get all."""
    synonyms = {key: broker_synonym(key, broker_settings) for key in SETTINGS}
    return {key: as_topic_value(synonym, broker_settings[synonym]) for key, synonym in synonyms.items() if synonym}


def lag_conflict(values: Mapping[str, str]) -> bool:
    """Whether the broker refuses these settings because the least compaction lag exceeds the greatest."""
    least = parse_integer(values.get("min.compaction.lag.ms", "0"))
    greatest = parse_integer(values.get("max.compaction.lag.ms", str(LONG_MAX)))
    return least is not None and greatest is not None and least > greatest
