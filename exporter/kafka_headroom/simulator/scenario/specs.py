"""What a scenario says about topics, producers, groups, records and faults."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.simulator.scenario.fields import (
    MAX_RATE,
    Count,
    Duration,
    GroupName,
    Keys,
    Moment,
    Period,
    Spec,
    Speed,
    Text,
    TopicName,
    TopicSettings,
)

MAX_PARTITIONS = 10_000
Api = Literal[
    "DescribeConfigs",
    "ListOffsets",
    "MaxTimestamp",
    "ListGroups",
    "OffsetFetch",
    "DescribeGroups",
    "DescribeLogDirs",
    "Fetch",
]


class Content(Spec):
    """What generated records hold."""

    record_bytes: int = Field(default=200, ge=1, le=2**31)
    """The size of one record on disk."""
    keys: Keys = "unique"
    """How many keys each partition's records take in turn; or `unique`, or `none`."""
    tombstone_every: int | None = Field(default=None, ge=2, le=2**53)
    """Every nth record is a tombstone."""


class Bursts(Spec):
    """Everything is written in the first `lasts` of each `every`."""

    every: Period
    lasts: Period

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.lasts >= self.every:
            raise ValueError("`lasts` must be shorter than `every`")
        return self


class ProducerSpec(Content):
    rate: float = Field(default=0, ge=0, le=MAX_RATE)
    """Records a second to each partition, on average."""
    partition_weights: list[Annotated[float, Field(ge=0, le=1000)]] = Field(default_factory=list)
    """The rate of partition 0, 1 and so on, as multiples of `rate`. Partitions beyond the list have 1."""
    bursts: Bursts | None = None
    daily_swing: float = Field(default=0, ge=0, le=1)
    """The rate is lower by this share at midnight and higher at noon."""
    noise: float = Field(default=0, ge=0, le=1)
    """Each hour's or burst's rate is off by up to this share, as the seed decides."""
    growth: float = Field(default=0, ge=0, le=1000)
    """Records grow by this share of `record_bytes` each day."""
    timestamp_skew: Moment = 0
    """Added to each timestamp; negative for a producer that writes old ones."""
    timestamp_grain: Period = 0.001
    """Timestamps are rounded down to a multiple of this, which makes runs of equal ones."""

    def weight_of(self, partition: int) -> float:
        return self.partition_weights[partition] if partition < len(self.partition_weights) else 1


class TopicSpec(Spec):
    partitions: int = Field(default=1, ge=1, le=MAX_PARTITIONS)
    replicas: int | None = Field(default=None, ge=1)
    """By default one on each broker, up to three."""
    config: TopicSettings = Field(default_factory=dict)
    """Settings in Kafka's names and units. `segment.bytes` may be below 1 MiB, to keep examples small."""
    producer: ProducerSpec | None = None
    """Its generated traffic."""


class Backlog(Content):
    """`count` generated records, with ages spread evenly from `oldest` to `newest`."""

    count: int = Field(ge=1, le=2**40)
    oldest: Moment = 0
    newest: Moment = 0

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.newest > self.oldest:
            raise ValueError("`oldest` and `newest` are ages, so `oldest` must be the larger")
        return self


class RecordSpec(Spec):
    key: Text | None = None
    value: Text | None = None
    """Null, under a key, makes a tombstone."""
    age: Moment = 0
    """How long before the write its timestamp lies; negative for the future."""
    timestamp_ms: int | None = Field(default=None, ge=-1, lt=2**63)
    """An exact timestamp in place of `age`; -1 for none."""
    transactional: bool = False
    """Part of the partition's open transaction, which it begins if there is none."""
    marker: Literal["commit", "abort"] | None = None
    """`commit` or `abort`: not a record, but the end of the open transaction."""


class GroupState(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"
    CRASHED = "crashed"
    HUNG = "hung"


class Schedule(Spec):
    """The group runs for `lasts` in each `every`. Second 0 counts as the start of a Monday."""

    every: Period
    lasts: Period
    first: Duration = 0
    """How far into each period it starts."""
    weekdays: bool = False
    """No run starts on a Saturday or a Sunday."""
    crashes: bool = False
    """Each run ends without a last commit."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.lasts >= self.every or self.every < 1:
            raise ValueError("`every` must be 1s or more, and `lasts` shorter than it")
        return self


class GroupSpec(Spec):
    topics: list[TopicName] = Field(default_factory=list)
    """What it subscribes to. Commits on a topic that it leaves stay until they expire."""
    state: GroupState = GroupState.RUNNING
    """`stopped` commits and leaves, `crashed` leaves without that, and `hung` stays and does nothing."""
    kind: GroupKind = GroupKind.CLASSIC
    """`classic`, `consumer` (KIP-848), `streams`, `share`, `standalone` (never joins) or `other` (reads nothing)."""
    members: int = Field(default=1, ge=1, le=10_000)
    speed: Speed = None
    """For each partition: `unlimited` (the default), `20/s`, or `0.5x` of the rate at which the producer began."""
    delay: Duration = 0
    """It reads no record that arrived less than this long ago."""
    commit_every: Period = 5
    commits: Literal["position", "last_record"] = "position"
    """`last_record` commits the last record's offset plus one, and so stays behind transaction markers."""
    reset: Literal["latest", "earliest"] = "latest"
    """Or `earliest`: where it goes without a commit, or with one that is outside the log."""
    read_committed: bool = False
    schedule: Schedule | None = None
    stuck_partitions: list[Count] = Field(default_factory=list)
    """In each of its topics it holds these partitions, but neither reads nor commits there."""


class Faults(Spec):
    """What goes wrong between the cluster and whoever watches it. Producers and groups are not affected."""

    unreachable: bool = False
    """No broker answers."""
    silent_brokers: frozenset[Count] = frozenset()
    """These miss every deadline, but keep their partitions and groups."""
    refused_apis: frozenset[Api] = frozenset()
    """Answered with an authorization error, such as `DescribeLogDirs`. Refusing `Fetch` takes away the Read right."""
    unsupported_apis: frozenset[Api] = frozenset()
    """Not offered. `MaxTimestamp` is that one query of `ListOffsets`."""
    denied_topics: frozenset[TopicName] = frozenset()
    """Silently left out of Metadata."""
    denied_groups: frozenset[GroupName] = frozenset()
    """Listed, but neither described nor fetched."""
    unlisted_groups: frozenset[GroupName] = frozenset()
    """Silently left out of ListGroups."""
    hidden_configs: frozenset[TopicName] = frozenset()
    """Topics whose DescribeConfigs is refused."""
    hidden_broker_configs: bool = False
    """DescribeConfigs of the brokers is refused."""
