"""Positions as plain JSON: by topic and partition, the next offset to read."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from kafka_headroom.model.reader import ReaderState, SourceError
from kafka_headroom.readers.access import Endpoint, read_file
from kafka_headroom.text.setting_types import not_a_switch

Partition = Annotated[int, Field(ge=0, lt=2**31)]
Offset = Annotated[int, Field(ge=0, lt=2**63 - 1), BeforeValidator(not_a_switch)]
POSITIONS = TypeAdapter(dict[str, dict[Partition, Offset]])
_EXAMPLE = '{"orders": {"0": 1200}}'


def read_positions(source: Path | Endpoint) -> ReaderState:
    text, name = (read_file(source), source) if isinstance(source, Path) else (source.get(), source.host)
    try:
        return ReaderState(POSITIONS.validate_json(text))
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{str(key)[:80]!r}]" for key in first["loc"][:2])
        problem = f"{place} {first['msg'].removeprefix('Value error, ').removeprefix('Input ')}".strip()
        raise SourceError(f"{name}: {problem}; it should look like {_EXAMPLE}") from None
