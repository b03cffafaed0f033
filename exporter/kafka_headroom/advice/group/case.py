"""What each piece of advice starts from, and what it gives."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from kafka_headroom.model.forecast.consumer import Consumer, Risk
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.partition import PartitionStatus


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

    @property
    def at_risk(self) -> bool:
        return self.consumer.risk <= Risk.WARNING

    @property
    def loss_in_sight(self) -> bool:
        """Or not ruled out. A job that runs now and then has none between its runs."""
        return any(each.time_to_loss_seconds != math.inf for each in self.consumer.causes.values())

    @property
    def seems_to_have_left(self) -> bool:
        """No member and no commit, but for too short a time to be called stopped."""
        behind = [each for each in self.partitions if each.lag_offsets]
        nobody = self.members_known and not self.external and not any(each.member for each in self.partitions)
        return nobody and bool(behind) and all(each.stalled is None for each in behind)

    @property
    def overtaken(self) -> list[int]:
        """The partitions whose commit lies before the start of the log, so that auto.offset.reset will apply."""
        known = (each for each in self.partitions if each.committed_offset is not None and not self.external)
        return sorted(each.partition for each in known if (each.committed_offset or 0) < (each.start_offset or 0))

    def advice(self, action: Action, *sentences: str | None, command: str | None = None) -> Advice:
        return Advice(action, self.consumer.topic, " ".join(filter(None, sentences)), command)
