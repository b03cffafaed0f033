"""Topics and broker settings as files declare them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Setting:
    """A value in Kafka's units, as the broker would be given it; None if it is set but cannot be resolved."""

    value: str | None
    location: Location | None = None
    written_key: str | None = None  # the file's own name for it, if that is not Kafka's


@dataclass(frozen=True)
class TopicDefinition:
    name: str | None  # None if it cannot be resolved
    cluster: str | None = None
    partitions: Setting | None = None  # None if unset
    replication_factor: Setting | None = None
    configs: Mapping[str, Setting] = field(default_factory=dict)  # only what the topic itself sets
    configs_complete: bool = True  # False after a splice or with an unresolved map: other keys are unknown
    configs_opaque: bool = False  # the whole map is one thing that cannot be resolved
    location: Location | None = None  # None for a live topic
    format: str = ""
    format_defaults: Mapping[str, str] = field(default_factory=dict)  # also `partitions` and `replication_factor`
    misplaced: Mapping[str, Setting] = field(default_factory=dict)  # written where they have no effect
    shadowed: Mapping[str, Setting] = field(default_factory=dict)  # written again further down, with another value
    conflicts: Sequence[tuple[str, Location]] = ()  # what the format's own tool would refuse, as sentences
    identity: str | None = None  # a Terraform address or Kubernetes name, for a topic whose name is unknown
    namespace: str | None = None  # in Kubernetes, where two may each have a cluster of the same name
    conditional: bool = False  # under `count` or a template's `if`
    patch: bool = False  # a Kustomize patch or an alter command: it adds to a definition elsewhere
    kept_on_removal: bool = False  # the operator keeps the data when the definition goes
    redpanda: bool = False  # declared through one of Redpanda's own tools
    recreated_on_partition_cut: bool = False  # Terraform destroys the topic instead of failing


@dataclass(frozen=True)
class BrokerDefinition:
    settings: Mapping[str, Setting]  # under their broker names, as written
    location: Location
    cluster: str | None = None
    broker_count: int | None = None
    kafka_version: str | None = None


@dataclass(frozen=True)
class PlannedChange:
    """One resource of a Terraform plan that exists already."""

    before: TopicDefinition
    after: TopicDefinition | None  # None if it is deleted
    destroyed: bool  # deleted or replaced


@dataclass(frozen=True)
class TopicRelease:
    """A Terraform `removed` block that stops managing resources without destroying them."""

    address: str
    location: Location

    def covers(self, identity: str) -> bool:
        return identity == self.address or identity.startswith((f"{self.address}.", f"{self.address}["))


@dataclass(frozen=True)
class Unreadable:
    location: Location
    message: str  # the cause and the fix


@dataclass
class Declared:
    """All that a set of files declares."""

    topics: list[TopicDefinition] = field(default_factory=list)
    brokers: list[BrokerDefinition] = field(default_factory=list)
    planned: list[PlannedChange] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # by path: each file that a Location points into
    files_skipped: int = 0  # not about topics
    missing: list[str] = field(default_factory=list)  # paths that were asked for and do not exist
    released: list[TopicRelease] = field(default_factory=list)


@dataclass(frozen=True)
class SchemaMapping:
    """Where a team's own YAML or JSON keeps its topics. Paths are dotted, and `*` stands for every item."""

    files: str  # a glob
    topics: str = ""  # to each topic; empty if the document is one topic
    name: str = "name"  # within a topic; `$key` is its key in a map, `$file` the file's stem
    configs: str | None = None
    partitions: str | None = None
    replication_factor: str | None = None
    cluster: str | None = None
