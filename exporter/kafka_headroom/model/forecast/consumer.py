"""One consumer group on one topic. In floats NaN means unknown and infinity means never."""

import math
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


class Doubt(IntEnum):
    """Why a pair cannot be called ok. The first that applies is given."""

    NONE = 0
    PAST_THE_END = 1
    STALE = 2
    NO_COMMITS = 3
    CONFIG = 4
    UNCOMMITTED = 5
    BELOW_THE_START = 6
    FUTURE_TIMESTAMP = 7
    AGE = 8
    COMMIT_TIME = 9
    EXPIRED = 10
    DECLARED = 11

    @property
    def sentence(self) -> str | None:
        return _DOUBTS.get(self)


_DOUBTS = {
    Doubt.PAST_THE_END: "A commit lies past the end of its log, so the group's position is not known.",
    Doubt.STALE: "Its commits or its partitions' offsets cannot be read now.",
    Doubt.NO_COMMITS: "Members hold the topic but have committed nothing on it; if they should, use --expect-groups.",
    Doubt.CONFIG: "The topic's settings cannot be read; grant DescribeConfigs on it, or set `assume`.",
    Doubt.UNCOMMITTED: "Partitions without a commit hold records, which the group may not have read.",
    Doubt.BELOW_THE_START: "A commit lies below the log's start; only a later one can tell if records were lost.",
    Doubt.FUTURE_TIMESTAMP: "A timestamp in the future hides the age of the first unread record.",
    Doubt.AGE: "The age of the first unread record was not found.",
    Doubt.COMMIT_TIME: "A commit was made before the group was first seen, so it may expire sooner than shown.",
    Doubt.DECLARED: "It is only declared to read the topic; give that reader a source of positions.",
    Doubt.EXPIRED: "Its commits have expired, so it may skip what is unread when it starts; the ledger has the rewind.",
}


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
    why_unknown: Doubt
    uncommitted_partitions: int | None  # those that hold records
    left_behind: bool  # the group has members, and none is assigned this topic
    last_active: float | None
    lag_offsets: int | None
    lag_seconds: float
    lost_offsets: int | None
    cause: Cause | None  # the worst
    causes: Mapping[Cause, Deadline]
    read_rate: float = math.nan  # offsets a second
    write_rate: float = math.nan
    catch_up_seconds: float = math.nan
