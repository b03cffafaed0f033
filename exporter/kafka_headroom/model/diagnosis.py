"""What `doctor` found, step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

# Kafka hides what a client may not see, but refuses a name that is asked for. Asking for one that nobody uses tells
# an empty cluster from a missing right.
UNUSED_NAME = "-kafka-headroom-doctor"


class Outcome(StrEnum):
    OK = "ok"
    WARNING = "warning"  # a detail is lost or doubtful; the main job works
    MISSING = "missing"  # the main job lacks a right
    FAILED = "failed"  # the cluster, or a part of it, cannot be used
    UNKNOWN = "unknown"  # there was nothing to try it on


@dataclass(frozen=True)
class Step:
    name: str
    outcome: Outcome
    message: str
    address: str | None = None
    fix: str | None = None
    without: str | None = None  # what is lost until it is fixed


@dataclass(frozen=True)
class Grantee:
    """Whom a missing right would be granted to, and where."""

    principal: str = "User:ANONYMOUS"
    bootstrap: str = "HOST:PORT"
    secured: bool = False
    is_iam: bool = False


@dataclass(frozen=True)
class Diagnosis:
    steps: Sequence[Step]
    cluster_id: str | None = None
    principal: str | None = None

    def has(self, outcome: Outcome) -> bool:
        return any(step.outcome is outcome for step in self.steps)
