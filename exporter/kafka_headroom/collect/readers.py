"""Puts the `readers` beside Kafka's own groups, so that the rest of a poll treats both alike."""

from collections.abc import Mapping, Sequence

import numpy as np

from kafka_headroom.collect.sources import Source
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import Group, GroupKind, GroupListing, Membership
from kafka_headroom.model.cluster.protocol import Cluster, Commits
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.poll.observation import Unknown, UnknownKind
from kafka_headroom.model.reader import ReaderState
from kafka_headroom.model.watch_options import WatchOptions


class Readers:
    """Each poll calls `listing` first, after the log starts were read."""

    def __init__(self, cluster: Cluster, options: WatchOptions) -> None:
        self._cluster, self._options = cluster, options
        watched = [reader for reader in options.readers if options.groups.allows(reader.name)]
        self._sources = {reader.name: Source(reader) for reader in watched if reader.read}
        self._declared = {reader.name: reader.topics for reader in watched if reader.topics}
        self._topology, self._matching = Topology.empty(), dict[str, list[str]]()
        self._states: dict[str, ReaderState | None] = {}  # None where it cannot be read
        self.unknown: list[Unknown] = []

    def listing(self, topology: Topology) -> GroupListing:
        for source in self._sources.values():
            source.ask()
        listing = self._cluster.groups()
        if not (self._sources or self._declared):
            return listing
        if not topology.has_rows_of(self._topology) or not self._matching:
            self._matching = {name: list(filter(it.fullmatch, topology.topics)) for name, it in self._declared.items()}
        self._topology, self._states, self.unknown = topology, {}, []
        taken = {group.name for group in listing.groups}
        for name in sorted({*self._sources, *self._declared}):
            if name in taken:
                self._note(name, "a consumer group has this name too, and is shown in its place; rename the reader")
            else:
                self._states[name] = self._state(name)
        readers = [
            Group(name, GroupKind.STANDALONE, bool(state and state.running), external=True)
            for name, state in self._states.items()
        ]
        return GroupListing([*listing.groups, *readers], listing.silent_brokers)

    def commits(self, groups: Sequence[str]) -> tuple[list[str], Commits, int]:
        """The groups, with the readers last; their commits; and how many of them are Kafka's."""
        own = [name for name in groups if name not in self._states]
        commits = self._cluster.commits(own)
        if not self._states:
            return own, commits, len(own)
        found = [
            (number, row, offset)
            for number, state in enumerate(self._states.values(), len(own))
            for row, offset in (_by_row(state, self._topology) if state else ())
        ]
        faults = np.array([Fault.NONE if state else Fault.UNAVAILABLE for state in self._states.values()], np.int8)
        group, row, offset = np.array(found, np.int64).reshape(-1, 3).T
        joined = Commits(
            np.append(commits.group, group),
            np.append(commits.row, row),
            np.append(commits.offset, offset),
            np.append(commits.epoch, np.full(len(row), -1)),
            np.append(commits.group_fault, faults),
        )
        return [*own, *self._states], joined, len(own)

    def memberships(self, groups: Sequence[str]) -> Mapping[str, Membership]:
        """A reader that runs holds every partition of its topics, as a single member would."""
        own = [name for name in groups if name not in self._states]
        held = {name: _holding(state, self._topology) for name in groups if (state := self._states.get(name))}
        return {**(self._cluster.memberships(own) if own else {}), **held}

    def _state(self, name: str) -> ReaderState | None:
        if name in self._declared:
            state = ReaderState({topic: {} for topic in self._matching[name]}, running=True)
        elif isinstance(answer := self._sources[name].answer(patient=self._options.one_shot), str):
            self._note(name, answer)
            return None
        else:
            state = answer
        if self._topology.topic_index.keys().isdisjoint(state.positions) and self._options.topics == NameFilter():
            self._note(name, "this cluster shows none of its topics", withheld=False)
        return state

    def _note(self, name: str, problem: str, *, withheld: bool = True) -> None:
        self.unknown.append(Unknown(UnknownKind.GROUP, 1, f"reader {name}: {problem}", withheld))


def _holding(state: ReaderState, topology: Topology) -> Membership:
    topics = state.positions.keys() & topology.topic_index.keys()
    return Membership(1, {topic: set(range(len(topology.rows_of(topic)))) for topic in topics})


def _by_row(state: ReaderState, topology: Topology) -> list[tuple[int, int]]:
    found = []
    for topic in state.positions.keys() & topology.topic_index.keys():
        rows = topology.rows_of(topic).tolist()
        found += [(rows[partition], at) for partition, at in state.positions[topic].items() if partition < len(rows)]
    return sorted(found)
