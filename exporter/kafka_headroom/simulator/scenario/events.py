"""What a scenario can make happen. `do` names a method of Stage, and the other fields are its arguments."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from kafka_headroom.simulator.scenario.fields import Count, GroupName, Moment, Spec, TopicName, TopicSettings
from kafka_headroom.simulator.scenario.specs import (
    MAX_PARTITIONS,
    Backlog,
    Faults,
    GroupSpec,
    ProducerSpec,
    RecordSpec,
    TopicSpec,
)


class Timed(Spec):
    at: Moment = 0
    """When it happens; negative for the history before second 0."""
    note: str | None = None
    """A line for the timeline."""

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.given().items() if name not in ("at", "note", "do")}


class OnTopic(Timed):
    topic: TopicName


class OnGroup(Timed):
    group: GroupName


class OnBroker(Timed):
    broker: Count


class Note(Timed):
    """Only the note."""

    do: Literal["nothing"]


class CreateTopic(OnTopic, TopicSpec):
    do: Literal["create_topic"]


class DeleteTopic(OnTopic):
    """Its commits go too. Created again, it has a new id."""

    do: Literal["delete_topic"]


class AddPartitions(OnTopic):
    do: Literal["add_partitions"]
    count: int = Field(ge=1, le=MAX_PARTITIONS)


class AlterConfig(OnTopic):
    do: Literal["alter_config"]
    config: TopicSettings
    """Null removes an override."""


class ChangeProducer(OnTopic, ProducerSpec):
    """Keys that are not given stay as they were."""

    do: Literal["change_producer"]


class Write(OnTopic):
    do: Literal["write"]
    records: list[RecordSpec]
    partition: Count = 0


class Fill(OnTopic, Backlog):
    """Writes generated records at once."""

    do: Literal["fill"]
    partition: Count | None = None
    """By default each partition gets `count` records."""


class DeleteRecords(OnTopic):
    do: Literal["delete_records"]
    before: Count
    partition: Count = 0


class Truncate(OnTopic):
    """The log loses its tail, as after an unclean election. Later writes use the offsets again."""

    do: Literal["truncate"]
    to: Count | None = None
    """The log's new end."""
    drop: Count | None = None
    """In place of `to`: how many offsets go from its end."""
    partition: Count = 0

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if (self.to is None) == (self.drop is None):
            raise ValueError("give either `to`, the log's new end, or `drop`, a count of offsets")
        return self


class AddGroup(OnGroup, GroupSpec):
    do: Literal["add_group"]


class ChangeGroup(OnGroup, GroupSpec):
    """Keys that are not given stay as they were."""

    do: Literal["change_group"]


class DeleteGroup(OnGroup):
    do: Literal["delete_group"]


class Commit(OnGroup, OnTopic):
    """As a tool commits: any offset, without a leader epoch. A new group is stopped and standalone."""

    do: Literal["commit"]
    offset: Count
    partition: Count = 0


class StopBroker(OnBroker):
    """Its partitions move to their next replica, or stand still if there is none."""

    do: Literal["stop_broker"]


class StartBroker(OnBroker):
    do: Literal["start_broker"]


class SetCleaner(Timed):
    do: Literal["set_cleaner"]
    running: bool = True
    bytes_per_second: int | None = Field(default=None, ge=1, le=2**53)
    """By default a pass takes no time."""
    broker: Count | None = None
    """By default every broker."""


class SetFaults(Timed, Faults):
    """Faults that are not given stay as they were."""

    do: Literal["set_faults"]


class ClearFaults(Timed):
    do: Literal["clear_faults"]


Event = Annotated[
    Note
    | CreateTopic
    | DeleteTopic
    | AddPartitions
    | AlterConfig
    | ChangeProducer
    | Write
    | Fill
    | DeleteRecords
    | Truncate
    | AddGroup
    | ChangeGroup
    | DeleteGroup
    | Commit
    | StopBroker
    | StartBroker
    | SetCleaner
    | SetFaults
    | ClearFaults,
    Field(discriminator="do"),
]
