"""Partitions on which a group has no commit, but which it is expected to read."""

from collections.abc import Mapping

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Ints
from kafka_headroom.model.cluster.group import Membership
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.focus import Focus
from kafka_headroom.model.poll.index import CommitIndex
from kafka_headroom.model.poll.observation import Basis
from kafka_headroom.model.watch_options import WatchOptions


def with_expected(
    focus: Focus, topology: Topology, topic_of_pair: Ints, described: Mapping[str, Membership], options: WatchOptions
) -> CommitIndex:
    """The index, with a line for each partition that a member holds, or that was added to a topic read in full."""
    index, bounds = focus.index, focus.index.by_pair.bounds
    lines_of_pair, partitions = np.diff(bounds), topology.partitions_of(topic_of_pair)
    wanted: dict[tuple[str, str], set[int]] = {}
    for pair in np.flatnonzero((focus.pairs.partitions > 0) & (partitions > focus.pairs.partitions)).tolist():
        before = int(focus.pairs.partitions[pair])
        if np.count_nonzero(index.partition[bounds[pair] : bounds[pair + 1]] < before) == before:
            wanted[index.pairs.names[pair][:2]] = set(range(before, partitions[pair]))
    for group, membership in described.items():
        for topic, held in (membership.held or {}).items():
            pair = index.pairs.line.get((group, topic), -1)
            if topic in topology.topic_index and (pair < 0 or lines_of_pair[pair] < partitions[pair]):
                wanted.setdefault((group, topic), set()).update(held & set(range(len(topology.rows_of(topic)))))
    if new := [key for key, held in wanted.items() if held and key not in index.pairs.line]:
        ids = {key: topology.topic_ids[topology.topic_index[key[1]]] for key in new}
        index = index.with_pairs(index.pairs.with_pairs(ids, options))
    lines = [(index.pairs.line[key], partition) for key, held in wanted.items() for partition in held]
    pair_of_line, partition = np.array(lines, np.int64).reshape(-1, 2).T
    lacking = index.find(pair_of_line, partition) < 0
    return index.with_commits(pair_of_line[lacking], partition[lacking]) if lacking.any() else index


def assumed_offsets(
    focus: Focus, commit: Ints, start: Ints, end: Ints, answered: Flags, held: Flags
) -> tuple[Ints, Codes]:
    """Each line's offset and its Basis. `held` is for each pair: a member holds a partition of its topic.

    The offset stays -1 where the group was not `answered` for, and where nothing is left of the pair.
    """
    index, last = focus.index, focus.commits
    committed = commit >= 0
    basis = np.where(committed, np.int8(Basis.COMMIT), last.basis)
    if not len(lines := np.flatnonzero(~committed & answered & (end >= 0))):
        return commit, basis
    had_commit = (last.offset >= 0) & (last.basis <= Basis.FORMER_COMMIT)
    commits, did_commit = index.by_pair.any(committed), index.by_pair.any(had_commit)
    lines = lines[(commits | held | (index.pairs.is_expected & ~did_commit))[index.pair[lines]]]
    pair, first_partitions = index.pair[lines], focus.pairs.first_partitions[index.pair[lines]]
    counts = (commits | did_commit | index.pairs.is_expected)[pair]
    basis[lines] = np.select([had_commit[lines], counts], [Basis.FORMER_COMMIT, Basis.EXPECTED], Basis.HELD)
    added = (first_partitions >= 0) & (index.partition[lines] >= first_partitions)
    assumed = np.select([last.offset[lines] >= 0, added], [last.offset[lines], 0], end[lines])
    offset = commit.copy()
    # What goes while the pair has no commit is never called lost.
    offset[lines] = np.clip(assumed, np.where(counts, 0, start[lines]), end[lines])
    return offset, basis
