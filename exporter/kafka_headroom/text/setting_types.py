"""Pydantic types for the values that any part of the settings may hold."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainValidator

from kafka_headroom.text.patterns import TimedPattern, compile_pattern
from kafka_headroom.text.units import YEAR, parse_duration


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float | Path):
        raise ValueError("needs one value" if value is None else "needs one value, not a list or a mapping")
    return str(value)


def as_duration(value: object) -> float:
    seconds = parse_duration(as_text(value))
    if seconds > 100 * YEAR:
        raise ValueError("must be under 100 years")
    return seconds


def _pattern(value: object) -> TimedPattern:
    """A list matches what any of its items matches."""
    parts = [as_text(part) for part in value] if isinstance(value, list) else [as_text(value)]
    if not any(parts):
        raise ValueError("needs a regular expression; to match everything write .*")
    text = parts[0] if len(parts) == 1 else "|".join(f"(?:{part})" for part in parts)
    return compile_pattern(text)


def _several(value: object) -> tuple[str, ...]:
    return tuple(map(as_text, value)) if isinstance(value, list) else (as_text(value),)


def not_a_switch(value: object) -> object:
    """pydantic would count `true` as 1."""
    return as_text(value) if isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(as_text)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_several)]
Duration = Annotated[float, BeforeValidator(as_duration)]
Regex = Annotated[TimedPattern, PlainValidator(_pattern, json_schema_input_type=str)]
Count = Annotated[int, Field(ge=1), BeforeValidator(not_a_switch)]
