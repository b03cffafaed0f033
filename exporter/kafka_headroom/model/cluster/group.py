"""Consumer groups as a coordinator lists and describes them."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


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
    external: bool = False  # one of the `readers`, and no group of Kafka's


@dataclass(frozen=True)
class GroupListing:
    groups: Sequence[Group]  # each name once, sorted
    silent_brokers: int = 0  # that did not answer, so their groups are missing


class Member(NamedTuple):
    id: str
    client_id: str
    host: str


class Assignment(NamedTuple):
    member: Member
    topic: str
    partitions: Sequence[int]


@dataclass(frozen=True, slots=True)
class Membership:
    members: int
    held: Mapping[str, Set[int]] | None  # by topic, the partitions assigned to any member; None while it rebalances
    streams: bool = False  # a Kafka Streams application, on either protocol
    assignments: Sequence[Assignment] = field(default=(), compare=False)  # who holds them

    @classmethod
    def of(cls, members: int, assignments: Sequence[Assignment] | None, *, streams: bool = False) -> "Membership":
        if assignments is None:
            return cls(members, None, streams)
        held: dict[str, set[int]] = {}
        for _, topic, partitions in assignments:
            if partitions:
                held.setdefault(topic, set()).update(partitions)
        return cls(members, held, streams, assignments)
