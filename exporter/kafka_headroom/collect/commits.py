"""Gives each commit of a poll its line in the index, and compares it with the last one seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Ints, pick
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.model.cluster.protocol import Batch, Commits
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.focus import CommitFocus
from kafka_headroom.model.poll.index import CommitIndex
from kafka_headroom.model.poll.observation import CommitOffsets, Members
from kafka_headroom.model.watch_options import WatchOptions


@dataclass(frozen=True)
class Placement(ReadOnly):
    """Where a reply's commits belong in the index, and the index's in the topology."""

    topology: Topology
    groups: Sequence[str]
    reply: Commits
    index: CommitIndex
    lines: Ints  # for each commit of the reply
    topic: Ints  # for each pair; -1 outside the topology
    row: Ints  # for each commit of the index

    @classmethod
    def of(
        cls, index: CommitIndex, topology: Topology, groups: Sequence[str], reply: Commits, options: WatchOptions
    ) -> "Placement":
        """The index gains the commits that are new, and loses those of topics that were made again."""
        topic, partition = topology.topic_of_row[reply.row], topology.partition_of_row[reply.row]
        opens_pair = (np.diff(reply.group, prepend=-1) != 0) | (np.diff(topic, prepend=-1) != 0)
        firsts = zip(reply.group[opens_pair].tolist(), topic[opens_pair].tolist(), strict=True)
        keys = [(groups[group], topology.topics[at]) for group, at in firsts]
        ids, pairs = dict(zip(topology.topics, topology.topic_ids, strict=True)), index.pairs
        recreated = [key for key, old in zip(pairs.line, pairs.topic_ids, strict=True) if ids.get(key[1], old) != old]
        if changed := [*recreated, *(key for key in keys if key not in pairs.line)]:
            index = index.with_pairs(pairs.with_pairs({key: ids[key[1]] for key in changed}, options))

        pair = np.array([index.pairs.line[key] for key in keys], np.int64)[np.cumsum(opens_pair) - 1]
        lines = index.find(pair, partition)
        if (new := lines < 0).any():
            index = index.with_commits(pair[new], partition[new])
            lines = index.find(pair, partition)
        topic = np.array([topology.topic_index.get(name, -1) for _, name, _ in index.pairs.names], np.int64)
        return cls(topology, groups, reply, index, lines, topic, topology.rows_at(topic[index.pair], index.partition))

    def fits(self, index: CommitIndex, topology: Topology, groups: Sequence[str], reply: Commits) -> bool:
        """On most polls only the offsets differ."""
        return (
            index is self.index
            and topology.has_rows_of(self.topology)
            and groups == self.groups
            and np.array_equal(reply.row, self.reply.row)
            and np.array_equal(reply.group, self.reply.group)
        )


@dataclass(frozen=True)
class Positions(ReadOnly):
    """For each commit of the index."""

    index: CommitIndex
    topic_of_pair: Ints
    row: Ints
    offset: Ints
    start: Ints
    end: Ints
    past_the_end: Flags
    known: Flags
    truncated: Flags  # its log ends before what the group had read, so nothing that was known of it holds
    first_sight: Flags
    moved: Flags

    @classmethod
    def of(cls, placement: Placement, offsets: Ints, log_start: Ints, log_end: Ints, last: CommitFocus) -> "Positions":
        index, row = placement.index, placement.row
        offset, start, end = np.full(len(index), -1, np.int64), pick(log_start, row, -1), pick(log_end, row, -1)
        offset[placement.lines] = offsets
        readable = (offset >= 0) & (start >= 0) & (end >= start)
        known = readable & (offset <= end)
        truncated = known & (end < last.covered)
        first_sight = known & (truncated | (last.offset < 0))
        moved = known & ~first_sight & (offset != last.offset)
        return cls(
            index, placement.topic, row, offset, start, end, readable & ~known, known, truncated, first_sight, moved
        )

    def observed(self, past_markers: Ints, batch: Codes, members: Members, absent: Flags) -> CommitOffsets:
        lone_offset = self.known & (self.end - past_markers == 1) & (batch != Batch.RECORDS)
        marker = lone_offset & members.on_topic[self.index.pair]
        return CommitOffsets(
            self.index, self.row, self.offset, self.start, self.end, self.known, absent, past_markers, batch, marker
        )
