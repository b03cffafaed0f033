"""Topics and broker settings as files declare them."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

# What can lose data when it changes. The first is not among Kafka's settings.
PARTITIONS = "partition count"
DATA_KEYS = frozenset({PARTITIONS, "cleanup.policy", "retention.ms", "retention.bytes", "delete.retention.ms"})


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


class Excerpt(NamedTuple):
    """A line with the keys above it, free of layout and comments."""

    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Doubt:
    """Lines that bear on topics in a way that cannot be worked out. A change to them is not judged."""

    path: str  # the file that declares the topics; the lines may stand in others
    reason: str  # the cause, and what gets it judged
    excerpts: frozenset[Excerpt]
    subject: str = ""  # if it has one, it counts only where both sides of a change have that subject
    only_if_lost: bool = False  # the lines may move, and more may join them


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
    creation_only: frozenset[str] = frozenset()  # those of DATA_KEYS that are not applied to a topic that exists
    unsets: frozenset[str] = frozenset()  # the settings that a patch removes
    addressed: bool = False  # its tool knows it by `identity`, and destroys it if that changes
    inactive: bool = False  # a test's fixture, or in a template that renders nothing with the known values
    variant: str | None = None  # the values, var file or kustomization that this is the result of
    inputs: Set[str] = frozenset()  # the files that went into it
    block: Location | None = None  # the Terraform resource, where `location` is the call of its module
    doubts: Sequence[Doubt] = ()  # what its unknown values depend on

    def places(self) -> list[Location]:
        """The lines that it was read from."""
        settings = (self.partitions, self.replication_factor, *self.configs.values(), *self.misplaced.values())
        return [
            *filter(None, (self.location, *(each.location for each in (*settings, *self.shadowed.values()) if each)))
        ]

    def setting(self, key: str) -> Setting | None:
        return self.partitions if key == PARTITIONS else self.configs.get(key)


@dataclass(frozen=True)
class BrokerDefinition:
    settings: Mapping[str, Setting]  # under their broker names, as written
    location: Location
    cluster: str | None = None
    broker_count: int | None = None
    kafka_version: str | None = None
    variant: str | None = None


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
class TopicMove:
    """A Terraform `moved` block. Its addresses have a dot before each key, as in `kafka_topic.all.0`."""

    origin: str
    target: str
    location: Location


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
    released: list[TopicRelease] = field(default_factory=list)
    moves: list[TopicMove] = field(default_factory=list)
    deletions: list[TopicDefinition] = field(default_factory=list)  # the topics that a command or task deletes
    doubts: list[Doubt] = field(default_factory=list)  # besides those of the topics
    roots: set[str] = field(default_factory=set)  # every kustomization that was built, and folder of Terraform
    has_plan: bool = False
    changed: dict[str, str] = field(default_factory=dict)  # the files that differ from the base's, with a digest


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
