"""Readers that keep their position elsewhere than in a consumer group."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from kafka_headroom.errors import UserError
from kafka_headroom.model.names import NamePattern


class SourceError(UserError):
    """A reader's positions cannot be had. The message holds no secret."""


@dataclass(frozen=True)
class ReaderState:
    positions: Mapping[str, Mapping[int, int]]  # by topic and partition, the next offset to read
    running: bool = False  # its source says so


@dataclass(frozen=True)
class Reader:
    """It has either a source to `read`, or only the `topics` that it is declared to read."""

    name: str
    read: Callable[[], ReaderState] | None = field(default=None, repr=False)  # may be slow; raises SourceError
    topics: NamePattern | None = None
    timeout: float = 0
