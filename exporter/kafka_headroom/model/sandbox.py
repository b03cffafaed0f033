"""The inside of a simulated cluster, and the controls that break it. Only the demo has one.

Everything here is plain data that `dataclasses.asdict` turns into JSON. Times are simulated seconds since the
scenario's second 0, so they are negative in its history.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class SpelledRecord:
    """One that a scenario or a control wrote out. Generated records are only counted."""

    offset: int
    key: str | None
    value: str | None
    marker: bool = False  # ends a transaction, and has neither key nor value


@dataclass(frozen=True)
class SegmentView:
    base_offset: int
    end_offset: int
    records: int
    size_bytes: int
    first_seconds: float | None  # its first and its largest timestamp; None without any
    largest_seconds: float | None
    active: bool
    cleaned: bool
    gaps: Sequence[tuple[int, int]]  # half-open ranges that the cleaner removed; lone generated tombstones left out
    spelled: Sequence[SpelledRecord]


@dataclass(frozen=True)
class ReaderView:
    group: str
    commit: int | None
    position: int | None  # where it really is
    cache: Mapping[str, str]  # the spelled-out values that it believes in


@dataclass(frozen=True)
class PartitionView:
    partition: int
    leader: int | None
    start_offset: int
    end_offset: int
    size_bytes: int
    segments: Sequence[SegmentView]
    readers: Sequence[ReaderView]


@dataclass(frozen=True)
class TopicView:
    name: str
    partitions: int
    settings: Mapping[str, str]  # in force
    overrides: Mapping[str, str]
    records_per_second: float  # to each partition, on average


@dataclass(frozen=True)
class GroupView:
    name: str
    topics: Sequence[str]
    state: str  # running, stopped, crashed or hung
    speed: str  # `unlimited`, a multiple of the write rate such as `0.5x`, or `20/s`


@dataclass(frozen=True)
class BrokerView:
    id: int
    up: bool
    cleaner_running: bool


@dataclass(frozen=True)
class Happening:
    at_seconds: float
    message: str
    routine: bool  # a roll, a deletion or a cleaning pass
    topics: Sequence[str] | None  # that it bears on; None for all
    note: bool  # the scenario's own words on what happens at that moment


@dataclass(frozen=True)
class LessonView:
    topic: str
    watch: str
    why: str
    prevent: str
    fix: str | None  # its label


@dataclass(frozen=True)
class Overview:
    scenario: str
    description: str
    elapsed_seconds: float
    topics: Sequence[TopicView]
    groups: Sequence[GroupView]
    brokers: Sequence[BrokerView]
    timeline: Sequence[Happening]  # the recent ones, oldest first
    lessons: Sequence[LessonView]
    simulated: Sequence[str]  # the topic settings that have an effect


class Sandbox(Protocol):
    """Safe from any thread. An unknown name, a bad value or what Kafka would refuse raises UserError."""

    def overview(self) -> Overview: ...

    def logs(self, topic: str) -> Sequence[PartitionView]: ...

    def stop_group(self, group: str) -> None: ...

    def set_group_speed(self, group: str, speed: str) -> None:
        """`speed` is written as in GroupView. A stopped group stays stopped."""

    def restart_group(self, group: str) -> None:
        """It runs again, at full speed, from its commits or by its reset policy."""

    def alter_topic(self, topic: str, settings: Mapping[str, str | None]) -> None:
        """None removes an override."""

    def apply_fix(self, topic: str) -> None:
        """That of its lesson."""

    def write(self, topic: str, partition: int, key: str | None, value: str | None) -> int:
        """A key without a value is a tombstone. Returns the offset."""

    def set_broker(self, broker: int, up: bool) -> None: ...

    def set_cleaner(self, running: bool, broker: int | None = None) -> None:
        """Without a broker, on all of them."""
