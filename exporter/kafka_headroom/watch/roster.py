"""Which pairs and commits are being watched, and where each poll's commits belong among them."""

from collections.abc import Sequence

import numpy as np

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.model.cluster.protocol import Commits
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.store import Memory
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.watch.state import LOSS_TOTALS, CommitState, PairState

PARTITION_BITS = 32


class Roster:
    """Pairs are sorted by group and topic. They outlive the topology's rows, since a topic may be hidden for a time."""

    def __init__(self, options: WatchOptions, memory: Memory | None = None) -> None:
        self._options = options
        names, arrays = (memory.names, memory.arrays) if memory else ({}, {})
        self.keys = list(zip(names.get("group", ()), names.get("topic", ()), strict=True))
        self.topic_ids = list(names.get("topic_id", ()))
        self.pairs = PairState.restore("pair.", arrays, len(self.keys))
        self.commits = CommitState.restore("commit.", arrays, len(arrays.get("commit.pair", ())))
        self.names: list[tuple[str, str, str | None]] = []
        self._topology: Topology | None = None
        self._placed: tuple[Sequence[str], Commits, Ints] | None = None
        self._index_pairs()
        allowed = np.array([options.groups.allows(g) and options.topics.allows(t) for g, t in self.keys], np.bool_)
        self.drop_commits(~allowed[self.commits.pair])
        self.drop_pairs(~allowed)

    def memory(self) -> Memory:
        names = {"group": [g for g, _ in self.keys], "topic": [t for _, t in self.keys], "topic_id": self.topic_ids}
        return Memory(names, self.pairs.stored("pair.") | self.commits.stored("commit."))

    def groups_with_commits(self) -> list[str]:
        return [self.groups[index] for index in np.unique(self.group_of_pair[self.runs.filled])]

    def place(self, topology: Topology, groups: Sequence[str], commits: Commits) -> Ints:
        """Make room for any new commits, and return this poll's offset for each line of `commits`, or -1."""
        if self._topology is None or not topology.has_rows_of(self._topology):
            self._topology = topology
            self._locate()
            self._forget_recreated_topics(topology)
        if self._placed is None or not _same_commits(self._placed, groups, commits):
            self._placed = (groups, commits, self._admit(topology, groups, commits))
        offsets = np.full(len(self.commits.pair), -1, np.int64)
        offsets[self._placed[2]] = commits.offset
        return offsets

    def drop_commits(self, dropped: Flags) -> None:
        if dropped.any():
            self.commits.rearrange(np.flatnonzero(~dropped))
            self._index_commits()

    def drop_pairs(self, dropped: Flags) -> None:
        """They have no commits."""
        if dropped.any():
            self._set_pairs([key for key, gone in zip(self.keys, dropped.tolist(), strict=True) if not gone])

    def _forget_recreated_topics(self, topology: Topology) -> None:
        topics = self.topic_of_pair.tolist()
        ids = [topology.topic_ids[at] if at >= 0 else old for at, old in zip(topics, self.topic_ids, strict=True)]
        recreated = np.array([old != new for old, new in zip(self.topic_ids, ids, strict=True)], np.bool_)
        self.topic_ids = ids
        self.pairs.clear(recreated, keep=LOSS_TOTALS)
        self.drop_commits(recreated[self.commits.pair])

    def _admit(self, topology: Topology, groups: Sequence[str], commits: Commits) -> Ints:
        topic = topology.topic_of_row[commits.row]
        opens_pair = (np.diff(commits.group, prepend=-1) != 0) | (np.diff(topic, prepend=-1) != 0)
        firsts = zip(commits.group[opens_pair].tolist(), topic[opens_pair].tolist(), strict=True)
        keys = [(groups[group], topology.topics[at]) for group, at in firsts]
        if new := [key for key in keys if key not in self.index]:
            self._set_pairs(sorted(self.keys + new))
            for key in new:
                self.topic_ids[self.index[key]] = topology.topic_ids[topology.topic_index[key[1]]]
        pair = np.array([self.index[key] for key in keys], np.int64)[np.cumsum(opens_pair) - 1]

        wanted = pair << PARTITION_BITS | topology.partition_of_row[commits.row]
        held = self.commits.pair << PARTITION_BITS | self.commits.partition
        places: Ints = np.searchsorted(held, wanted)
        absent = np.append(held, -1)[places] != wanted
        if absent.any():
            merged = np.insert(held, places[absent], wanted[absent])
            self.commits.rearrange(np.insert(np.arange(len(held)), places[absent], -1))
            self.commits.pair, self.commits.partition = np.divmod(merged, 1 << PARTITION_BITS)
            self._index_commits()
            places = np.searchsorted(merged, wanted)
        return places

    def _set_pairs(self, keys: list[tuple[str, str]]) -> None:
        source = np.array([self.index.get(key, -1) for key in keys], np.int64)
        renumbered = np.full(len(self.keys), -1, np.int64)
        renumbered[source[source >= 0]] = np.flatnonzero(source >= 0)
        self.commits.pair = renumbered[self.commits.pair]
        self.topic_ids = [self.topic_ids[old] if old >= 0 else "" for old in source.tolist()]
        self.pairs.rearrange(source)
        self.keys = keys
        self._index_pairs()

    def _index_pairs(self) -> None:
        self.index = {key: index for index, key in enumerate(self.keys)}
        known = {name[:2]: name for name in self.names}
        self.names = [known.get(key) or (*key, self._options.owners.of_pair(*key)) for key in self.keys]
        self.groups = list(dict.fromkeys(group for group, _ in self.keys))
        number = {group: index for index, group in enumerate(self.groups)}
        self.group_of_pair = np.array([number[group] for group, _ in self.keys], np.int64)
        pattern = self._options.expect_groups
        expected = np.array([bool(pattern and pattern.fullmatch(group)) for group in self.groups], np.bool_)
        self.expected: Flags = expected[self.group_of_pair]
        self._locate()

    def _locate(self) -> None:
        number = self._topology.topic_index if self._topology else {}
        self.topic_of_pair = np.array([number.get(topic, -1) for _, topic in self.keys], np.int64)
        self._index_commits()

    def _index_commits(self) -> None:
        self._placed = None
        self.runs = Runs(self.commits.pair, len(self.keys))
        first_row = self._topology.first_row if self._topology else np.zeros(1, np.int64)
        topic = self.topic_of_pair[self.commits.pair]
        row = first_row[topic] + self.commits.partition
        self.row: Ints = np.where((topic >= 0) & (row < first_row[topic + 1]), row, -1)


def _same_commits(placed: tuple[Sequence[str], Commits, Ints], groups: Sequence[str], commits: Commits) -> bool:
    groups_before, before, _ = placed
    return (
        groups == groups_before
        and np.array_equal(commits.row, before.row)
        and np.array_equal(commits.group, before.group)
    )
