"""Consumer groups as a coordinator lists and describes them."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum


class GroupKind(StrEnum):
    CLASSIC = "classic"
    STANDALONE = "standalone"  # commits without joining
    CONSUMER = "consumer"  # KIP-848
    STREAMS = "streams"
    SHARE = "share"  # its start offsets stand in for commits
    OTHER = "other"  # Connect workers and the like, which read nothing


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    kind: GroupKind
    has_members: bool


@dataclass(frozen=True)
class GroupListing:
    groups: Sequence[Group]  # each name once, sorted
    silent_brokers: int = 0  # that did not answer, so their groups are missing


@dataclass(frozen=True, slots=True)
class Membership:
    members: int
    held: Mapping[str, Set[int]] | None  # by topic, the partitions assigned to any member; None while it rebalances
    streams: bool = False  # a Kafka Streams application, on either protocol
