"""What the audit found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from kafka_headroom.model.audit.definition import Location, TopicDefinition, Unreadable


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 is the worst."""
        return _RANKS[self]


_RANKS = {level: rank for rank, level in enumerate(Level)}


@dataclass(frozen=True, slots=True)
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
    subject: str = ""  # what sets it apart from the check's other findings on the topic; an approval quotes it
    identity: str | None = None  # the topic's Terraform address or Kubernetes name

    @property
    def label(self) -> str | None:
        """What to call the topic, even if its name cannot be resolved."""
        return self.identity if self.topic is None else self.topic

    def reaches(self, fail_on: str) -> bool:
        """Whether it is at or above `never`, `warning` or `error`."""
        return fail_on != "never" and self.level.rank <= Level(fail_on).rank


@dataclass(frozen=True)
class Skipped:
    check: str
    count: int
    reason: str


@dataclass(frozen=True)
class Unread:
    """A file that declares or shapes topics, and could not be judged."""

    location: Location
    reason: str
    digest: str | None = None  # of the file before and after, if the part that could not be judged changed


@dataclass(frozen=True)
class Touched:
    """A topic that a change adds, alters or removes."""

    before: TopicDefinition | None
    after: TopicDefinition | None
    values: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # before and after, as people read them
    note: str = ""


@dataclass(frozen=True)
class AuditResult:
    topics: Sequence[TopicDefinition] = ()
    findings: Sequence[Finding] = ()
    suppressed: int = 0
    skipped: Sequence[Skipped] = ()
    unreadable: Sequence[Unreadable] = ()
    unread: Sequence[Unread] = ()
    touched: Sequence[Touched] | None = None  # None if there was nothing to compare with

    def reaches(self, fail_on: str) -> bool:
        return any(finding.reaches(fail_on) for finding in self.findings)
