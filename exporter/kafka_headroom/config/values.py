"""The kinds of value that only flags hold. Each is read alike from a flag, a variable or the settings file."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from kafka_headroom.model.cluster.kafka_settings import SETTINGS, not_a_setting, refusal
from kafka_headroom.text.setting_types import Text, as_duration, as_text, not_a_switch
from kafka_headroom.text.units import DAY

_ADDRESS = re.compile(r"(\[[0-9A-Za-z:.%]+\]|[\w.-]*):([0-9]{1,5})")
_EXTERNAL_URL = re.compile(r"https?://(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?(/[\w.~%:+=,/-]*)?")
_LISTENER_PREFIX = re.compile(r"^[A-Za-z_]+://")  # Kafka's own clients ignore it too


def _period(value: object) -> float:
    seconds = as_duration(value)
    if not 0.001 <= seconds <= 7 * DAY:
        raise ValueError("must be between 1ms and 7d")
    return seconds


def _spans(value: object) -> tuple[tuple[float, float], ...]:
    spans = []
    for item in value if isinstance(value, list) else as_text(value).split(","):
        start, colon, end = as_text(item).partition(":")
        if not colon:
            raise ValueError(f"{start!r} is not FROM:TO, such as 1h:90m")
        spans.append((as_duration(start), as_duration(end)))
        if spans[-1][0] >= spans[-1][1]:
            raise ValueError(f"{as_text(item)!r} does not end after it begins; give FROM:TO, such as 1h:90m")
    return tuple(spans)


def _commas(value: object) -> tuple[str, ...]:
    """A variable can give several only with commas."""
    items = value if isinstance(value, list) else [value]
    return tuple(part.strip() for item in items for part in as_text(item).split(","))


def _addresses(value: object) -> tuple[str, ...]:
    text = ",".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    if "@" in text:
        raise ValueError("an address takes no user or password; put them in the --client-config file")
    addresses = tuple(_LISTENER_PREFIX.sub("", part.strip()) for part in text.split(",") if part.strip())
    for address in addresses or ("",):
        match = _ADDRESS.fullmatch(address)
        if not match or not match[1] or not 0 < int(match[2]) < 65536:
            raise ValueError(f"{address!r} is not HOST:PORT, such as localhost:9092")
    return addresses


def _listen(value: object) -> str:
    match = _ADDRESS.fullmatch(as_text(value))
    if not match or int(match[2]) > 65535:
        raise ValueError(f"{as_text(value)!r} is not HOST:PORT, such as 127.0.0.1:9797, or :9797 for every address")
    return match[0]


def _external_url(value: object) -> str:
    """Alerts print it in a command, so it holds nothing that a shell reads."""
    if not _EXTERNAL_URL.fullmatch(text := as_text(value)):
        raise ValueError("must be http[s]://HOST[:PORT][/PATH], with no user, password, ? or #")
    return text.rstrip("/")


def as_path(value: object) -> Path:
    text = as_text(value)
    if not text or "\0" in text:
        raise ValueError("needs a path")
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise ValueError(f"the home directory in {text!r} is not known") from None


def _topic_settings(values: dict[str, str]) -> dict[str, str]:
    for key, value in values.items():
        if key not in SETTINGS:
            raise ValueError(f"{key} {not_a_setting(key)}")
        if form := refusal(key, value):
            raise ValueError(f"{key} must be {form}")
    return values


def _broker_settings(values: dict[str, str]) -> dict[str, str]:
    minutes = values.get("offsets.retention.minutes", "1")
    if not minutes.isdecimal() or int(minutes) < 1:
        raise ValueError("offsets.retention.minutes must be a whole number, 1 or more")
    return values


Period = Annotated[float, BeforeValidator(_period)]
Spans = Annotated[tuple[tuple[float, float], ...], BeforeValidator(_spans)]
Addresses = Annotated[tuple[str, ...], BeforeValidator(_addresses)]
Exporters = Annotated[tuple[Literal["kafka-exporter", "kafka-lag-exporter"], ...], BeforeValidator(_commas)]
Listen = Annotated[str, BeforeValidator(_listen)]
ExternalUrl = Annotated[str, BeforeValidator(_external_url)]
Speed = Annotated[float, Field(gt=0, le=1_000_000), BeforeValidator(not_a_switch)]
TopicSettings = Annotated[dict[str, Text], AfterValidator(_topic_settings)]
BrokerSettings = Annotated[dict[str, Text], AfterValidator(_broker_settings)]
FilePath = Annotated[Path, BeforeValidator(as_path)]
