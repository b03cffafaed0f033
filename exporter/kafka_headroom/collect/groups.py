"""Which groups to ask about, and whether anyone in them is reading each topic."""

import re
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

import numpy as np

from kafka_headroom.arrays import Codes, Flags
from kafka_headroom.collect import unknowns
from kafka_headroom.collect.readers import Readers
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import Group, GroupKind, GroupListing, Membership
from kafka_headroom.model.cluster.protocol import Cluster, Commits
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NamePattern
from kafka_headroom.model.poll.index import CommitIndex, PairIndex
from kafka_headroom.model.poll.observation import UNDESCRIBED, Members, Unknown
from kafka_headroom.model.watch_options import WatchOptions

Described = Mapping[str, Membership]

_PLAIN_NAME = re.compile(r"(?:[^\\^$*+?{}\[\]()|]|\\\W)+")


class _Listed(NamedTuple):
    """What the listing says of each pair's group."""

    pairs: PairIndex
    has_members: Flags
    classic: Flags
    share: Flags
    connect: Flags
    external: Flags


class Groups:
    def __init__(self, cluster: Cluster, options: WatchOptions) -> None:
        self._all, self._options = Readers(cluster, options), options
        self._expected = [name for name in _spelled_out(options.expect_groups) if options.groups.allows(name)]
        self._listed: dict[str, Group] = {}
        self._last_listing: tuple[GroupListing, list[str]] | None = None  # on most polls it is the same
        self._readers: list[str] = []
        self._by_pair: _Listed | None = None
        self._have_members: set[str] = set()
        self._had_members: set[str] = set()  # on the last poll
        self._holding: set[str] = set()  # their members were seen to hold partitions
        self._streams: set[str] = set()
        self._all_listed: bool | None = None
        self._all_listed_before = False
        self._silent_brokers = 0
        self.unknown: list[Unknown] = []  # in the last poll
        self.described: Described = {}  # in the last poll
        self.member_counts: dict[str, int] = {}

    def read_commits(self, index: CommitIndex, topology: Topology) -> tuple[list[str], Commits]:
        """Of every group that is listed, expected or in the index."""
        names, commits, own = self._all.commits(self._list(index.groups_with_commits, topology))
        faults = commits.group_fault[:own]
        self.unknown = [*unknowns.of_groups(faults, self._silent_brokers), *self._all.unknown]
        # After a restart, the pairs that were saved stand for the last listing.
        self._all_listed_before = bool(index.pairs) if self._all_listed is None else self._all_listed
        self._all_listed = not self._silent_brokers and Fault.UNAVAILABLE not in faults
        return names, commits

    def describe(self, index: CommitIndex, assigned: Codes, in_doubt: Flags, *, all_of_them: bool) -> Described:
        """The groups of the pairs in doubt, and any whose members were never seen to hold a partition."""
        pairs, listed = index.pairs, self._listed
        live = {name for name in self._have_members if listed[name].kind is not GroupKind.OTHER}
        self._holding &= live
        wanted = self._of(pairs).has_members & index.by_pair.filled & (in_doubt | (assigned == UNDESCRIBED))
        names = {pairs.groups[number] for number in np.unique(pairs.group_of_pair[wanted]).tolist()}
        names |= live if all_of_them or self._options.each_partition else live - self._holding
        counted = self._have_members if self._options.count_members else ()
        memberships = self._all.memberships(sorted({*names, *counted})) if names or counted else {}
        if self._options.count_members:
            empty = {name: 0 for name, group in listed.items() if not group.has_members}
            self.member_counts = empty | {name: each.members for name, each in memberships.items()}
        described = {name: each for name in names if (each := memberships.get(name)) and each.members}
        self._holding |= {name for name, each in described.items() if each.held}
        self._streams = (self._streams & listed.keys()) | {name for name, each in described.items() if each.streams}
        self.described = described
        return described

    def members(self, pairs: PairIndex, assigned_before: Codes, described: Described) -> Members:
        """By the last listing."""
        listed = self._of(pairs)
        assigned = np.where(listed.has_members, assigned_before, np.int8(UNDESCRIBED))
        numbers = np.flatnonzero([name in described for name in pairs.groups])
        bounds = np.searchsorted(pairs.group_of_pair, [numbers, numbers + 1]).tolist()
        for number, first, last in zip(numbers.tolist(), *bounds, strict=True):
            if (held := described[pairs.groups[number]].held) is not None:
                assigned[first:last] = [topic in held for _, topic, _ in pairs.names[first:last]]
        return Members(
            in_group=listed.has_members,
            assigned=assigned,
            just_left=_named(pairs, self._had_members - self._have_members),
            classic=listed.classic,
            share=listed.share,
            external=listed.external,
            drains=listed.connect | listed.external | _named(pairs, self._streams),
            all_listed_before=self._all_listed_before,
        )

    def _list(self, remembered: list[str], topology: Topology) -> list[str]:
        """ListGroups silently omits groups while coordinators move, so its word alone never removes one."""
        listing, before = self._all.listing(topology), self._listed
        self._silent_brokers, self._had_members = listing.silent_brokers, self._have_members
        if (listing, remembered) != self._last_listing:
            self._listed = {name: before[name] for name in remembered if name in before} if self._silent_brokers else {}
            self._listed.update((each.name, each) for each in listing.groups if self._options.groups.allows(each.name))
            self._have_members = {name for name, group in self._listed.items() if group.has_members}
            readers = (name for name, group in self._listed.items() if group.kind is not GroupKind.OTHER)
            self._readers = sorted({*readers, *remembered, *self._expected})
            self._last_listing, self._by_pair = (listing, remembered), None
        return self._readers

    def _of(self, pairs: PairIndex) -> _Listed:
        if self._by_pair is None or self._by_pair.pairs is not pairs:
            kinds = [group and group.kind for group in map(self._listed.get, pairs.groups)]
            self._by_pair = _Listed(
                pairs,
                has_members=_named(pairs, self._have_members),
                classic=_of_pairs(pairs, (kind is GroupKind.CLASSIC for kind in kinds)),
                share=_of_pairs(pairs, (kind is GroupKind.SHARE for kind in kinds)),
                connect=_of_pairs(pairs, (name.startswith("connect-") for name in pairs.groups)),
                external=_named(pairs, {name for name, group in self._listed.items() if group.external}),
            )
        return self._by_pair


def _named(pairs: PairIndex, groups: Set[str]) -> Flags:
    return _of_pairs(pairs, map(groups.__contains__, pairs.groups)) if groups else np.zeros(len(pairs), np.bool_)


def _of_pairs(pairs: PairIndex, of_groups: Iterable[bool]) -> Flags:
    return np.fromiter(of_groups, np.bool_, len(pairs.groups))[pairs.group_of_pair]


def _spelled_out(pattern: NamePattern | None) -> list[str]:
    """The names in a pattern such as `billing|mailer`, which can be asked about even if no listing shows them."""
    if pattern is None:
        return []
    choices = (choice for choice in pattern.pattern.split("|") if _PLAIN_NAME.fullmatch(choice))
    return [name for choice in choices if pattern.fullmatch(name := re.sub(r"\\(.)", r"\1", choice))]
