"""One consumer group on one topic. In floats NaN means unknown and infinity means never."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum


class Labelled(IntEnum):
    """A code that fits in an array and has a public name."""

    @property
    def label(self) -> str:
        return self.name.lower()


class Cause(Labelled):
    TIME = 0
    SIZE = 1
    TOMBSTONES = 2
    OFFSETS = 3


class State(Labelled):
    STOPPED = 0
    ACTIVE = 1
    KEEPING_UP = 2
    FALLING_BEHIND = 3
    STALLED = 4


class Risk(Labelled):
    """Worst first."""

    LOST = 0
    CRITICAL = 1
    WARNING = 2
    UNKNOWN = 3
    OK = 4


@dataclass(frozen=True)
class Deadline:
    partition: int | None
    headroom_seconds: float
    window_seconds: float
    time_to_loss_seconds: float
    used_ratio: float


@dataclass(frozen=True)
class Consumer:
    group: str
    topic: str
    owner: str | None
    state: State
    risk: Risk
    stale: bool
    left_behind: bool  # the group has members, and none is assigned this topic
    last_active: float | None
    lag_offsets: int | None
    lag_seconds: float
    lost_offsets: int | None
    cause: Cause | None  # the worst
    causes: Mapping[Cause, Deadline]
