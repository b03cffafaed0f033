"""What the audit found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from kafka_headroom.model.definition import Location, TopicDefinition


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    topic: str | None
    message: str
    fix: Mapping[str, str | None] = field(default_factory=dict)  # settings to apply; None removes one
    cluster: str | None = None
    owner: str | None = None
    location: Location | None = None
    fingerprint: str = ""


@dataclass(frozen=True)
class Skipped:
    check: str
    count: int
    reason: str


@dataclass(frozen=True)
class AuditResult:
    topics: Sequence[TopicDefinition] = ()
    findings: Sequence[Finding] = ()
    suppressed: int = 0
    skipped: Sequence[Skipped] = ()
