"""The value types of the scenario format. Python callers may give a duration as a number of seconds."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import InitErrorDetails

from kafka_headroom.model.cluster.kafka_settings import (
    SETTINGS,
    TOPIC_KEY_OF,
    as_topic_value,
    not_a_setting,
    parse_integer,
    refusal,
    trimmed,
)
from kafka_headroom.text.units import YEAR, parse_bytes, parse_duration

FROM_FILE = {"from_file": True}  # pydantic's validation context
LONGEST_SECONDS = 20 * YEAR  # a history and a skew of this much still leave timestamps after 1970
MAX_RATE = 10_000_000

RETENTION_CHECK = "log.retention.check.interval.ms"
CLEANER_BACKOFF = "log.cleaner.backoff.ms"
OFFSETS_RETENTION = "offsets.retention.minutes"
OFFSETS_CHECK = "offsets.retention.check.interval.ms"
CLEANER_THREADS = "log.cleaner.threads"
# The broker's whole-number settings that the simulator acts on: the default, and the least that Kafka takes.
BROKER_NUMBERS = {
    RETENTION_CHECK: (300_000, 1),
    CLEANER_BACKOFF: (15_000, 0),
    OFFSETS_RETENTION: (10_080, 1),
    OFFSETS_CHECK: (600_000, 1),
    CLEANER_THREADS: (1, 0),
}

_SPAN = r"(?:[0-9]+(?:\.[0-9]+)?(?:ms|[smhdw]) ?)+"
_SPEED = re.compile(r"([0-9]{1,7}(?:\.[0-9]{1,9})?)(x|/s)?")


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_sections(cls, data: object) -> object:
        """YAML reads a key with nothing under it as null."""
        if not isinstance(data, dict):
            return {} if data is None else data
        sections = {name for name, info in cls.model_fields.items() if info.default_factory}
        return {name: value for name, value in data.items() if value is not None or name not in sections}

    def given(self) -> dict[str, Any]:
        """The fields that were set, as against those left at their defaults."""
        return {name: getattr(self, name) for name in self.model_fields_set}


@dataclass(frozen=True)
class ReadSpeed:
    """For each partition: records a second, or a multiple of the write rate."""

    amount: float
    relative: bool

    def __str__(self) -> str:
        return f"{self.amount:g}{'x' if self.relative else '/s'}"


def to_ms(seconds: float) -> int:
    return round(seconds * 1000)


def _seconds(value: object, info: ValidationInfo) -> float:
    if isinstance(value, int | float) and info.context != FROM_FILE:
        return value
    text = str(value).strip()
    return -parse_duration(text[1:]) if text.startswith("-") else parse_duration(text)


def _read_speed(value: object) -> ReadSpeed | None:
    if value is None or isinstance(value, ReadSpeed):
        return value
    if value == "unlimited":
        return None
    if isinstance(value, float) and 0 <= value <= MAX_RATE:
        return ReadSpeed(value, relative=False)
    if found := _SPEED.fullmatch(str(value)):
        return ReadSpeed(float(found[1]), relative=found[2] == "x")
    raise ValueError("write unlimited, a multiple of the write rate such as 0.5x, or records a second such as 20/s")


def _text(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _topic_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) or name in (".", ".."):
        raise ValueError("a topic's name is 1 to 249 letters, digits, dots, dashes or underscores")
    return name


def _topic_settings(values: dict[str, str | None]) -> dict[str, str | None]:
    for key, value in values.items():
        if key not in SETTINGS:
            raise _error_at(key, not_a_setting(key))
        if value is not None and (form := refusal(key, value)):
            raise _error_at(key, f"must be {form}")
    return {key: value and trimmed(value) for key, value in values.items()}


def _broker_settings(values: dict[str, str]) -> dict[str, str]:
    """Validates the settings that the simulator acts on. It accepts any others, and shows them in DescribeConfigs."""
    for key, value in values.items():
        if key in SETTINGS and key not in TOPIC_KEY_OF and SETTINGS[key].synonyms:
            raise _error_at(key, f"is a topic setting; on a broker it is {SETTINGS[key].synonyms[0]}")
        if key in TOPIC_KEY_OF and (form := refusal(TOPIC_KEY_OF[key], as_topic_value(key, value))):
            raise _error_at(key, f"must be {form}")
        number = parse_integer(value)
        if key in BROKER_NUMBERS and (number is None or not BROKER_NUMBERS[key][1] <= number < 2**63):
            raise _error_at(key, f"must be a whole number, {BROKER_NUMBERS[key][1]} or more")
    return {key: trimmed(value) for key, value in values.items()}


def _error_at(key: str, problem: str) -> ValidationError:
    """An error at one key of a map, so that the message has that key's line."""
    detail = InitErrorDetails(type="value_error", loc=(key,), input=None, ctx={"error": problem})
    return ValidationError.from_exception_data("settings", [detail])


def _keys(value: object) -> object:
    if value in ("unique", "none") or (isinstance(value, int) and 1 <= value <= 2**53):
        return value
    raise ValueError("write a number of keys, unique or none")


def _duration_schema(sign: str) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [{"type": "string", "pattern": f"^(?:0|{sign}{_SPAN})$"}, {"const": 0}]})


Moment = Annotated[
    float, Field(ge=-LONGEST_SECONDS, le=LONGEST_SECONDS), BeforeValidator(_seconds), _duration_schema("-?")
]
Duration = Annotated[float, Field(ge=0, le=LONGEST_SECONDS), BeforeValidator(_seconds), _duration_schema("")]
Period = Annotated[float, Field(ge=0.001, le=LONGEST_SECONDS), BeforeValidator(_seconds), _duration_schema("")]
Speed = Annotated[
    ReadSpeed | None,
    PlainValidator(_read_speed),
    WithJsonSchema(
        {"anyOf": [{"type": "string", "pattern": f"^(?:unlimited|{_SPEED.pattern})$"}, {"type": ["number", "null"]}]}
    ),
]
Text = Annotated[str, BeforeValidator(_text), WithJsonSchema({"type": ["string", "number", "boolean"]})]
TopicName = Annotated[str, BeforeValidator(_text), AfterValidator(_topic_name)]
GroupName = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Count = Annotated[int, Field(ge=0, le=2**53)]
Size = Annotated[
    int,
    Field(ge=1, le=2**60),
    BeforeValidator(lambda value: parse_bytes(value) if isinstance(value, str) else value),
    WithJsonSchema({"type": ["string", "integer"], "description": "Bytes, or a size such as 500GiB."}),
]
Keys = Annotated[Annotated[int, Field(ge=1)] | Literal["unique", "none"], BeforeValidator(_keys)]
TopicSettings = Annotated[dict[str, Text | None], AfterValidator(_topic_settings)]
BrokerSettings = Annotated[dict[str, Text], AfterValidator(_broker_settings)]
