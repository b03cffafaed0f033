"""Positions as plain JSON: by topic and partition, the next offset to read."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from kafka_headroom.model.reader import ReaderState, SourceError
from kafka_headroom.readers.access import Endpoint, read_file

Partition = Annotated[int, Field(ge=0, lt=2**31)]
Offset = Annotated[int, Field(ge=0, lt=2**63 - 1, strict=True)]
POSITIONS = TypeAdapter(dict[str, dict[Partition, Offset]])
_EXAMPLE = '{"orders": {"0": 1200}}'


def read_positions(source: Path | Endpoint) -> ReaderState:
    text, name = (read_file(source), source) if isinstance(source, Path) else (source.get(), source.host)
    try:
        return ReaderState(POSITIONS.validate_json(text))
    except ValidationError as error:
        problem = "is not JSON" if error.errors()[0]["type"] == "json_invalid" else "is not a map of offsets"
        raise SourceError(f"what {name} gave {problem}; it should look like {_EXAMPLE}") from None
