"""What to watch, and how thoroughly."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kafka_headroom.model.names import NameFilter, NamePattern, Owners
from kafka_headroom.model.reader import Reader


@dataclass(frozen=True)
class Assumptions:
    """Settings to use where the cluster hides its own."""

    topics: tuple[tuple[NamePattern, Mapping[str, str]], ...] = ()  # the first pattern that matches wins
    broker: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class WatchOptions:
    topics: NameFilter = field(default_factory=NameFilter)
    groups: NameFilter = field(default_factory=NameFilter)
    expect_groups: NamePattern | None = None
    owners: Owners = field(default_factory=Owners)
    assume: Assumptions = field(default_factory=Assumptions)
    readers: tuple[Reader, ...] = ()
    cluster: str | None = None  # its name, if it is one of several
    one_shot: bool = False  # there is no later poll, so search every age to the end
    each_partition: bool = False  # find the age and deadline of each, and not only of a pair's worst
    count_members: bool = False  # describe every group on every poll

    def expects(self, group: str) -> bool:
        """A reader is expected if its position can be seen at all."""
        if reader := next((reader for reader in self.readers if reader.name == group), None):
            return reader.read is not None
        return bool(self.expect_groups and self.expect_groups.fullmatch(group))
