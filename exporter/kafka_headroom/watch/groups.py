"""Which groups to ask about, and whether anyone in them is reading each topic."""

import re
from collections.abc import Iterable

import numpy as np

from kafka_headroom.arrays import Flags
from kafka_headroom.model.cluster.group import Group, GroupKind, GroupListing
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.watch.roster import Roster
from kafka_headroom.watch.state import UNDESCRIBED

_PLAIN_NAME = re.compile(r"(?:[^\\^$*+?{}\[\]()|]|\\\W)+")


class Groups:
    def __init__(self, cluster: Cluster, options: WatchOptions) -> None:
        self._cluster, self._options = cluster, options
        self._expected = [name for name in _spelled_out(options.expect_groups) if options.groups.allows(name)]
        self._listed: dict[str, Group] = {}
        self._had_members: set[str] = set()
        self.silent_brokers = 0
        self.member_counts: dict[str, int] = {}

    def list_readers(self, remembered: list[str]) -> list[str]:
        """ListGroups silently omits groups while coordinators move, so its word alone never removes one."""
        listing = self._cluster.groups()
        self._update(listing, remembered)
        readers = (name for name, group in self._listed.items() if group.kind is not GroupKind.OTHER)
        return sorted({*readers, *remembered, *self._expected})

    def just_left(self, roster: Roster) -> Flags:
        """For each pair: whether its group had members on the last poll, and has none now."""
        had = self._of_pairs(roster, (name in self._had_members for name in roster.groups))
        return had & ~roster.pairs.group_has_members

    def is_kind(self, roster: Roster, kind: GroupKind) -> Flags:
        return self._of_pairs(roster, (group is not None and group.kind is kind for group in self._of(roster)))

    def read_assignments(self, roster: Roster, in_doubt: Flags) -> None:
        """Describe the groups of the pairs in doubt, and any with members that was never described."""
        has_members = self._of_pairs(roster, (group is not None and group.has_members for group in self._of(roster)))
        roster.pairs.group_has_members, assigned = has_members, roster.pairs.assigned
        assigned[~has_members] = UNDESCRIBED
        wanted = has_members & roster.runs.filled & (in_doubt | (assigned == UNDESCRIBED))
        numbers = np.unique(roster.group_of_pair[wanted])
        names = [roster.groups[number] for number in numbers.tolist()]
        counted = [name for name, group in self._listed.items() if group.has_members and self._options.count_members]
        memberships = self._cluster.memberships(sorted({*names, *counted})) if names or counted else {}
        if self._options.count_members:
            empty = {name: 0 for name, group in self._listed.items() if not group.has_members}
            self.member_counts = empty | {name: each.members for name, each in memberships.items()}
        bounds = np.searchsorted(roster.group_of_pair, [numbers, numbers + 1]).tolist()
        for name, first, last in zip(names, *bounds, strict=True):
            if (membership := memberships.get(name)) and membership.members and membership.topics is not None:
                assigned[first:last] = [topic in membership.topics for _, topic in roster.keys[first:last]]

    def _update(self, listing: GroupListing, remembered: list[str]) -> None:
        allows, before = self._options.groups.allows, self._listed
        self.silent_brokers = listing.silent_brokers
        self._had_members = {name for name, group in before.items() if group.has_members}
        self._listed = {name: before[name] for name in remembered if name in before} if listing.silent_brokers else {}
        self._listed.update((group.name, group) for group in listing.groups if allows(group.name))

    def _of(self, roster: Roster) -> Iterable[Group | None]:
        return map(self._listed.get, roster.groups)

    @staticmethod
    def _of_pairs(roster: Roster, of_groups: Iterable[bool]) -> Flags:
        return np.fromiter(of_groups, np.bool_, len(roster.groups))[roster.group_of_pair]


def _spelled_out(pattern: re.Pattern[str] | None) -> list[str]:
    """The names in a pattern such as `billing|mailer`, which can be asked about even if no listing shows them."""
    if pattern is None:
        return []
    choices = (choice for choice in pattern.pattern.split("|") if _PLAIN_NAME.fullmatch(choice))
    return [name for choice in choices if pattern.fullmatch(name := re.sub(r"\\(.)", r"\1", choice))]
