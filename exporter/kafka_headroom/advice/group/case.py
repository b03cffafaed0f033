"""What each piece of advice starts from, and what it gives."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from kafka_headroom.model.cluster.group import Member
from kafka_headroom.model.forecast.consumer import Consumer, Risk
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.text.units import MINUTE

CLEARLY_BEHIND = MINUTE


class Action(StrEnum):
    """In the order in which to do them: a rewind needs its records kept, and the consumers stopped."""

    RAISE_RETENTION = "raise-retention"
    REWIND = "rewind"
    START_CONSUMERS = "start-consumers"
    UNSTICK_PARTITION = "unstick-partition"
    ADD_CAPACITY = "add-capacity"


@dataclass(frozen=True)
class Advice:
    action: Action
    topic: str
    message: str
    command: str | None = None


class Commands(Protocol):
    """Kafka's own tools, for one group on one cluster."""

    def alter(self, topic: str, changes: Mapping[str, str]) -> str | None: ...

    def move(self, topic: str, partition: int, offset: int) -> str: ...

    def to_earliest(self, topic: str, partitions: Sequence[int]) -> str: ...

    def save_commits(self) -> str: ...

    def rewind(self, loss: Loss) -> str: ...


@dataclass(frozen=True)
class Case:
    """The group on one topic."""

    consumer: Consumer
    partitions: Sequence[PartitionStatus]  # nearest deadline first; none if the cluster could not be asked
    members_known: bool
    commands: Commands
    external: bool  # one of the `readers`, whose position Kafka's tools cannot move
    rewound: bool  # to a loss that it has not read past yet
    busy: Collection[Member | None]  # the members that are working through a backlog, on any topic

    @property
    def at_risk(self) -> bool:
        return self.consumer.risk <= Risk.WARNING

    @property
    def loss_in_sight(self) -> bool:
        """Or not ruled out. A job that runs now and then has none between its runs."""
        return any(each.time_to_loss_seconds != math.inf for each in self.consumer.causes.values())

    @property
    def without_members(self) -> bool:
        return self.members_known and not self.external and not any(each.member for each in self.partitions)

    @property
    def seems_to_have_left(self) -> bool:
        """No member and no reading, but not called stopped yet. A commit that a tool moved is no sign of reading."""
        unmoved = [each.stalled is None for each in self.partitions if each.lag_offsets]
        unread = not self.consumer.read_rate > 0 and (self.at_risk or any(unmoved))
        return self.without_members and bool(unmoved) and (all(unmoved) or unread or self.rewound)

    @property
    def standing_still(self) -> list[PartitionStatus]:
        """Or not seen to move, with records waiting and a consumer that should read them."""
        held = any(each.member for each in self.partitions)
        waiting = (each for each in self.partitions if each.lag_offsets and (each.member or not held))
        return [] if self.seems_to_have_left else [each for each in waiting if each.stalled is not False]

    @property
    def overtaken(self) -> list[int]:
        """The partitions whose commit lies before the start of the log, so that auto.offset.reset will apply."""
        known = (each for each in self.partitions if each.committed_offset is not None and not self.external)
        return sorted(each.partition for each in known if (each.committed_offset or 0) < (each.start_offset or 0))

    def advice(self, action: Action, *sentences: str | None, command: str | None = None) -> Advice:
        return Advice(action, self.consumer.topic, " ".join(filter(None, sentences)), command)
