"""A running cluster as the checks see it: plain values, None where unknown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kafka_headroom.model.audit.outage import Load
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.topic_config import Limits, TopicConfig
from kafka_headroom.model.forecast.consumer import Consumer


@dataclass(frozen=True)
class Impact:
    """What other limits would let the broker delete now. Upper bounds, which ignore segment boundaries."""

    deleted_offsets: int
    unread_by_group: Mapping[str, int]  # only groups that would lose some
    deleted_bytes: int | None = None
    estimated: bool = False  # a size limit was turned into offsets by the average record, so more may go
    unsure_groups: Sequence[str] = ()  # they read the topic, but have no commit on a partition that would lose records
    hidden_groups: bool = False  # some groups or readers could not be read, and may be among its readers


@dataclass(frozen=True)
class LiveChange:
    """Limits of the topic changed while it was watched."""

    before: TopicConfig
    at: float
    impact: Impact | None  # as it stood when the change was seen
    was_empty: bool


@dataclass(frozen=True)
class StuckTransaction:
    partition: int
    stable_offset: int
    end_offset: int
    seconds: float  # for at least this long


@dataclass(frozen=True)
class ReplicaSpread:
    """The partition whose in-sync replicas differ most in size."""

    partition: int
    smallest_bytes: int
    largest_bytes: int
    largest_broker: int


@dataclass(frozen=True)
class LiveTopic:
    name: str
    partitions: int
    replication_factor: int
    config: TopicConfig | None
    start_offset: int | None = None  # sums over the partitions
    end_offset: int | None = None
    size_bytes: int | None = None
    largest_partition_bytes: int | None = None
    partition_bytes_per_second: float | None = None  # written to the busiest partition
    oldest_timestamp: float | None = None  # seconds since the epoch
    newest_timestamp: float | None = None
    end_advancing: bool | None = None  # since the previous look; None on the first
    written_and_expired: bool = False  # since then, records arrived and were deleted by time although that was too soon
    stuck_transactions: Sequence[StuckTransaction] | None = None
    replica_spread: ReplicaSpread | None = None
    change: LiveChange | None = None
    readers_at_risk: Sequence[Consumer] = ()  # those whose risk is not ok, and stopped ones whose commits can expire

    @property
    def is_empty(self) -> bool:
        return self.end_offset is not None and self.start_offset == self.end_offset


@dataclass(frozen=True)
class LiveCluster:
    cluster_id: str
    now: float
    broker_count: int
    topics: Sequence[LiveTopic]
    # These two ask the cluster, so call them only for a topic in doubt. `sample` reads the oldest records.
    impact: Callable[[str, Limits], Impact | None]
    sample: Callable[[str], RecordSample | None]
    broker_configs: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # of those that show them
    load: Callable[[str], Load] = lambda _: Load()  # the first call may ask the cluster
    hidden_groups: Sequence[str] = ()  # why some groups or readers could not be read

    def qualified(self, impact: Impact | None) -> Impact | None:
        """An impact counts only the groups that were seen."""
        return (
            replace(impact, hidden_groups=True) if impact and impact.deleted_offsets and self.hidden_groups else impact
        )
