"""What a team tells the audit: the audit's sections of the settings file."""

from datetime import date
from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from kafka_headroom.model.cluster.kafka_settings import (
    SETTINGS,
    TOPIC_KEY_OF,
    VENDOR_PREFIXES,
    Version,
    as_topic_value,
    parse_version,
    refusal,
)
from kafka_headroom.text.setting_types import Count, Duration, Regex, Text, Texts

_BROKER_KEYS = (
    *TOPIC_KEY_OF,
    "num.partitions",
    "default.replication.factor",
    "log.cleaner.enable",
    "log.cleaner.threads",
)


class Role(StrEnum):
    STATE = "state"
    HISTORY = "history"
    SCHEMAS = "schemas"
    CONNECT_CONFIGS = "connect-configs"
    CONNECT_STATE = "connect-state"
    SCHEMA_HISTORY = "schema-history"
    COMMAND_LOG = "command-log"
    CHANGELOG = "changelog"
    REPARTITION = "repartition"
    NONE = "none"


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _version(value: Any) -> Version:
    version = parse_version(str(value))
    if version is None:
        raise ValueError(f"{value!r} is not a version of Kafka; write one such as 3.9 or 4.1.0")
    return version


def _switch(value: Any) -> Any:
    """YAML reads a bare on or off as a boolean."""
    word = str(value).lower()
    return {"true": "on", "false": "off"}.get(word, word)


def parse_day(value: Any) -> date:
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError(f"{value} is not a date; write it as YYYY-MM-DD") from None


def _reason(text: str) -> str:
    if not text.strip():
        raise ValueError("give a reason, for whoever reads this later")
    return text


def _topic_key(key: str) -> str:
    if key not in SETTINGS and not key.startswith(VENDOR_PREFIXES):
        raise ValueError(f"Kafka has no topic setting {key}")
    return key


def _broker_key(key: str) -> str:
    if key in SETTINGS and key not in TOPIC_KEY_OF:
        synonyms = SETTINGS[key].synonyms
        raise ValueError(f"{key} is a topic's setting" + (f"; a broker calls it {synonyms[0]}" if synonyms else ""))
    if key not in _BROKER_KEYS and (meant := get_close_matches(key.replace("_", "."), _BROKER_KEYS, 1, 0.95)):
        raise ValueError(f"a broker has no setting {key}; did you mean {meant[0]}?")
    return key


def _broker_values(values: dict[str, str]) -> dict[str, str]:
    for name, text in values.items():
        if name in TOPIC_KEY_OF and (form := refusal(TOPIC_KEY_OF[name], as_topic_value(name, text))):
            raise ValueError(f"{name} must be {form}")
    return values


Reason = Annotated[Text, AfterValidator(_reason)]
Day = Annotated[date, BeforeValidator(parse_day)]
BrokerDefaults = Annotated[dict[Annotated[str, AfterValidator(_broker_key)], Text], AfterValidator(_broker_values)]
Roles = dict[Role, Annotated[tuple[Regex, ...], BeforeValidator(_listed)]]
Choice = Annotated[Literal["off", "on", "info", "warning", "error"], BeforeValidator(_switch)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Ignore(Section):
    check: str
    reason: Reason
    topics: Regex | None = None
    cluster: Text | None = None
    files: Texts = ()
    expires: Day | None = None  # the last day on which it holds


class Approval(Section):
    check: str
    topic: Text | None = None  # None for a file
    change: Text  # as the finding spells it, so that a later, different change is not covered
    reason: Reason
    cluster: Text | None = None
    files: Texts = ()
    expires: Day | None = None


class Policy(Section):
    min_replication_factor: Count | None = None
    min_insync_replicas: Count | None = None
    max_partitions: Count | None = None
    min_retention: Duration | None = None
    max_retention: Duration | None = None
    required_settings: Annotated[tuple[Annotated[str, AfterValidator(_topic_key)], ...], BeforeValidator(_listed)] = ()
    names: Regex | None = None


class PathRule(Section):
    """Every rule that matches a file applies, and a later one wins. One without `files` covers live topics too."""

    files: Texts = ()
    skip: bool = False
    cluster: Text | None = None
    kafka_version: Annotated[Version, BeforeValidator(_version)] | None = None
    brokers: Count | None = None
    broker_defaults: BrokerDefaults = {}
    extra_settings: Texts = ()
    longest_outage: Duration | None = None
    roles: Roles = {}
    checks: dict[str, Choice] = {}
    policy: Policy = Policy()
    values: Texts = ()
    var_files: Texts = ()


class AuditOptions(BaseModel):
    roles: Roles = {}
    checks: dict[str, Choice] = {}
    ignore: tuple[Ignore, ...] = ()
    approve: tuple[Approval, ...] = ()
    policy: Policy = Policy()
    paths: tuple[PathRule, ...] = ()
