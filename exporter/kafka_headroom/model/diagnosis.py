"""What `doctor` observed, and what it makes of it."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    OK = "ok"
    WARNING = "warning"  # a detail is lost; the main job works
    MISSING = "missing"  # the main job lacks a right
    FAILED = "failed"  # the cluster, or a part of it, cannot be used
    UNKNOWN = "unknown"  # there was nothing to try it on


@dataclass(frozen=True)
class Step:
    name: str
    outcome: Outcome
    detail: str
    subject: str | None = None  # the address or broker
    fix: str | None = None
