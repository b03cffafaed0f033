"""A closer look at one group: its partitions as they are now, and what of that could not be seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.forecast.consumer import Consumer
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.poll.observation import UnknownKind
from kafka_headroom.text.nearest import nearest_names


@dataclass(frozen=True)
class Look:
    group: str
    snapshot: Snapshot  # of this group alone, or else the last poll of all
    partitions: Sequence[PartitionStatus] | None = None  # None if the cluster could not be asked
    members_known: bool = False  # so a partition without a member is held by none
    error: str | None = None

    @classmethod
    def of(cls, group: str, snapshot: Snapshot, cluster: Cluster) -> "Look":
        """`snapshot` is a poll of `Monitor.for_group` that reached `cluster`."""
        held = any(each.member for each in snapshot.partitions)
        no_members = None if held else _why_no_members(group, cluster)
        withheld = (each for each in snapshot.unknown if each.count and each.withheld)
        reasons = [*(each.reason for each in withheld if each.kind is not UnknownKind.SIZE), no_members]
        error = "; ".join(dict.fromkeys(filter(None, reasons)))
        return cls(group, snapshot, snapshot.partitions, not no_members, error or None)

    @property
    def external(self) -> bool:
        return bool(self.snapshot.pairs.external[pairs_of(self.group, self.snapshot)].any())

    @property
    def consumers(self) -> list[Consumer]:
        return list(map(self.snapshot.pairs.consumer, pairs_of(self.group, self.snapshot)))


def pairs_of(group: str, snapshot: Snapshot) -> list[int]:
    """Riskiest first."""
    names = snapshot.pairs.names
    return [index for index in snapshot.pairs.riskiest_first.tolist() if names[index][0] == group]


def no_such_group(name: str, groups: Collection[str]) -> str:
    unknown = f"no group named {name!r} reads the topics watched"
    if nearest := nearest_names(name, sorted(groups), cutoff=0.6):
        return f"{unknown}; did you mean {' or '.join(map(repr, nearest))}?"
    return f"{unknown}, or this user may not describe it; `kafka-headroom status` lists those that do"


def _why_no_members(group: str, cluster: Cluster) -> str | None:
    """None if it is a fact that no member holds a partition."""
    listing = cluster.groups()
    listed = next((each for each in listing.groups if each.name == group), None)
    if not (listed.has_members if listed else listing.silent_brokers):
        return None
    if not (membership := cluster.memberships([group]).get(group)):
        return "the group could not be described, so its members are not known"
    if membership.members and membership.held is None:
        return "the group is rebalancing, so it is not known who holds each partition"
    return None
