"""The simulation's exact record: a timeline of events, and the offsets that each group lost."""

from collections import deque
from dataclasses import dataclass, field

from kafka_headroom.model.forecast.loss import LossCause

_KEPT_ROWS = 200_000  # so that a demo can run for months
_KEPT_LINES = 5_000


@dataclass(slots=True)
class TrueLoss:
    """Offsets [start_offset, end_offset) that a group had not read. The row grows while they stay contiguous."""

    group: str
    topic: str
    partition: int
    start_offset: int
    end_offset: int
    cause: LossCause
    first_at: float  # seconds since the epoch
    last_at: float


@dataclass(frozen=True, slots=True)
class MissedTombstones:
    """Tombstones that expired unread by a group that had read older values of their keys."""

    group: str
    topic: str
    partition: int
    offset: int  # of the first
    count: int
    key: str | None  # if the scenario spelled it out
    at: float


@dataclass(frozen=True, slots=True)
class Line:
    ms: int
    message: str
    routine: bool = False  # a roll, a deletion or a cleaning pass
    topics: tuple[str, ...] | None = None  # that it bears on; None for all
    note: bool = False  # the scenario's own words on the line after it


@dataclass
class Journal:
    lines: deque[Line] = field(default_factory=lambda: deque(maxlen=_KEPT_LINES))
    losses: deque[TrueLoss] = field(default_factory=lambda: deque(maxlen=_KEPT_ROWS))
    loss_steps: deque[TrueLoss] = field(default_factory=lambda: deque(maxlen=_KEPT_ROWS))  # the same, never merged
    missed: deque[MissedTombstones] = field(default_factory=lambda: deque(maxlen=_KEPT_ROWS))
