"""A topic, a broker and a change to a topic, as checks are given them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from kafka_headroom.audit.engine.subjects.roles import TopicRole
from kafka_headroom.audit.engine.subjects.scope import Scope
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import PARTITIONS, POLICY, REPLICAS, RETENTION, RETENTION_BYTES, TIERED
from kafka_headroom.model.audit.definition import Location, Setting, TopicDefinition
from kafka_headroom.model.audit.live import Impact, LiveCluster, LiveTopic
from kafka_headroom.model.audit.outage import Load, Outcome
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.topic_config import Limits


@dataclass(eq=False, slots=True)
class Topic:
    definition: TopicDefinition
    settings: Settings
    role: TopicRole
    folder: str = ""  # for a rendered topic, its variant
    live: LiveTopic | None = None  # the topic of that name on the cluster
    cluster: LiveCluster | None = None

    @property
    def name(self) -> str | None:
        return self.definition.name

    @property
    def scope(self) -> Scope:
        return self.settings.scope

    @property
    def namespace(self) -> tuple[str | None, str]:
        """Where its name must be unique. Dev and prod often share a label, so only `paths` can join two folders."""
        return self.scope.cluster, self.folder if self.definition.variant or not self.scope.rule.cluster else ""

    @property
    def path(self) -> str:
        return self.definition.location.path if self.definition.location else ""

    @property
    def load(self) -> Load:
        return self.cluster.load(self.live.name) if self.cluster and self.live else Load()

    def location_of(self, key: str | None) -> Location | None:
        definition = self.definition
        counts = {PARTITIONS: definition.partitions, REPLICAS: definition.replication_factor}
        setting = key and (definition.configs.get(key) or counts.get(key))
        return (setting and setting.location) or definition.location


@dataclass(eq=False)
class Broker:
    label: str  # as a sentence begins with it
    settings: Mapping[str, Setting]
    scope: Scope
    topics: Sequence[Topic]
    location: Location | None = None


class Basis(Enum):
    REVISION = auto()  # a base revision or a Terraform plan
    CLUSTER = auto()  # files, or settings that someone proposes, against the live topic
    OBSERVED = auto()  # the live topic changed while it was watched


@dataclass(eq=False, slots=True)
class Change:
    basis: Basis
    before: Topic
    after: Topic | None  # None if it is gone
    destroyed: str = ""  # what deletes or replaces it, as a clause
    empty: bool = False  # known to hold no records
    measure: Callable[[Limits], Impact | None] = lambda limits: None
    sample: Callable[[], RecordSample | None] = lambda: None
    outcome: Outcome = field(default_factory=Outcome)  # only of a proposal
    reported: set[str] = field(default_factory=set)  # the settings whose change has a finding already

    @property
    def old(self) -> Settings:
        return self.before.settings

    @property
    def new(self) -> Settings:
        return (self.after or self.before).settings

    @property
    def is_nothing(self) -> bool:
        """Whether the files give the topic the same values as before, and all are known."""
        old, new = self.old, self.new
        if self.basis is not Basis.REVISION or self.after is None or self.destroyed or old.own != new.own:
            return False
        return (
            old.complete
            and new.complete
            and None not in old.own.values()
            and old.scope.defaults == new.scope.defaults
            and self.before.definition.format_defaults == self.after.definition.format_defaults
        )

    def subject(self, key: str) -> str:
        return f"{key}: {self.old.text(key)} -> {self.new.text(key)}"

    def partition_counts(self) -> tuple[int, int] | None:
        """Before and after. None if either is left to the broker, since a default only applies to a new topic."""
        if self.after is None or not all(map(_states_partitions, (self.before, self.after))):
            return None
        return self.old.number(PARTITIONS), self.new.number(PARTITIONS)

    def impact(self, *keys: str) -> Impact | None:
        """What the new values of these limits let the broker delete, whatever the other limits do."""
        values = {POLICY: self.new.text(POLICY), RETENTION: "-1", RETENTION_BYTES: "-1"}
        values |= {key: self.new.text(key) for key in (*keys, TIERED) if self.new.value(key).text is not None}
        return self.measure(Limits.of(values))


def _states_partitions(topic: Topic) -> bool:
    return PARTITIONS in topic.settings.own or "partitions" in topic.definition.format_defaults
