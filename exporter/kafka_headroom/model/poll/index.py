"""Which pair, or which commit, each line of an array stands for. An index never changes: it is replaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from kafka_headroom.arrays import Flags, Ints, pick
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.model.watch_options import WatchOptions

PARTITION_BITS = 32


@dataclass(frozen=True, eq=False)
class PairIndex:
    """Sorted by group and topic. A pair outlives its topic's place in the topology, which may be hidden for a time."""

    names: Sequence[tuple[str, str, str | None]] = ()  # group, topic, owner
    topic_ids: Sequence[str] = ()
    expected: Sequence[bool] = ()  # the group is named by `expect_groups`, or is one of the `readers`

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def line(self) -> dict[tuple[str, str], int]:
        return {name[:2]: line for line, name in enumerate(self.names)}

    @cached_property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(group for group, _, _ in self.names))

    @cached_property
    def group_of_pair(self) -> Ints:
        number = {group: index for index, group in enumerate(self.groups)}
        return np.array([number[group] for group, _, _ in self.names], np.int64)

    @cached_property
    def is_expected(self) -> Flags:
        return np.array(self.expected, np.bool_)

    def with_pairs(self, topic_ids: Mapping[tuple[str, str], str], options: WatchOptions) -> "PairIndex":
        """These pairs are added, or get the given topic id if they are here already."""
        lines = dict(zip(self.line, zip(self.names, self.topic_ids, self.expected, strict=True), strict=True))
        for key, topic_id in topic_ids.items():
            lines[key] = (*key, options.owners.of_pair(*key)), topic_id, options.expects(key[0])
        return PairIndex(*zip(*(lines[key] for key in sorted(lines)), strict=True))

    def lines_in(self, other: "PairIndex") -> tuple[Ints, Flags]:
        """Each pair's line in `other`, or -1; and whether its topic has the same id there."""
        if self is other:
            return np.arange(len(self)), np.ones(len(self), np.bool_)
        lines = [other.line.get(key, -1) for key in self.line]
        same = [at >= 0 and other.topic_ids[at] == own for at, own in zip(lines, self.topic_ids, strict=True)]
        return np.array(lines, np.int64), np.array(same, np.bool_)


@dataclass(frozen=True, eq=False)
class CommitIndex:
    """One line for each partition on which a pair has a commit or is expected to, sorted by pair and partition."""

    pairs: PairIndex
    pair: Ints
    partition: Ints

    @classmethod
    def empty(cls) -> "CommitIndex":
        return cls(PairIndex(), np.zeros(0, np.int64), np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.pair)

    @cached_property
    def by_pair(self) -> Runs:
        return Runs(self.pair, len(self.pairs))

    @cached_property
    def groups_with_commits(self) -> list[str]:
        return [self.pairs.groups[group] for group in np.unique(self.pairs.group_of_pair[self.by_pair.filled])]

    def find(self, pair: Ints, partition: Ints) -> Ints:
        """The line of each of these commits, or -1."""
        held, wanted = self.pair << PARTITION_BITS | self.partition, pair << PARTITION_BITS | partition
        lines = np.searchsorted(held, wanted)
        return np.where(np.append(held, -1)[lines] == wanted, lines, -1)

    def lines_in(self, other: "CommitIndex") -> tuple[Ints, Ints]:
        """Each pair's line in `other`, and each commit's. -1 for those that are new, or whose topic was made again."""
        lines, same_topic = self.pairs.lines_in(other.pairs)
        pairs = np.where(same_topic, lines, -1)
        return pairs, other.find(pairs[self.pair], self.partition)

    def with_pairs(self, pairs: PairIndex) -> "CommitIndex":
        """Without the commits of pairs that `pairs` lacks, or whose topic has another id there."""
        lines, same_topic = self.pairs.lines_in(pairs)
        kept = same_topic[self.pair]
        return CommitIndex(pairs, pick(lines, self.pair[kept], -1), self.partition[kept])

    def with_commits(self, pair: Ints, partition: Ints) -> "CommitIndex":
        """They are not here yet."""
        pair, partition = np.append(self.pair, pair), np.append(self.partition, partition)
        order = np.argsort(pair << PARTITION_BITS | partition, kind="stable")
        return CommitIndex(self.pairs, pair[order], partition[order])

    def without_commits(self, dropped: Flags) -> "CommitIndex":
        return CommitIndex(self.pairs, self.pair[~dropped], self.partition[~dropped]) if dropped.any() else self

    def without_pairs(self, dropped: Flags) -> "CommitIndex":
        if not dropped.any():
            return self
        pairs, kept = self.pairs, (~dropped).tolist()
        names, topic_ids = list(compress(pairs.names, kept)), list(compress(pairs.topic_ids, kept))
        return self.with_pairs(PairIndex(names, topic_ids, list(compress(pairs.expected, kept))))
