"""Gives each commit of a poll its line in the index, and compares it with the last one seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Ints, pick
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.collect.expected import assumed_offsets
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Batch, Commits, Offsets
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.focus import CommitFocus, Focus
from kafka_headroom.model.poll.index import CommitIndex
from kafka_headroom.model.poll.observation import Basis, CommitOffsets, Members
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

    def by_line(self, values: Ints) -> Ints:
        """From one value for each commit of the reply to one for each line of the index, with -1 for the rest."""
        result = np.full(len(self.index), -1, np.int64)
        result[self.lines] = values
        return result

    @cached_property
    def answered(self) -> Flags:
        """The lines whose group's coordinator answered."""
        pairs, faults = self.index.pairs, dict(zip(self.groups, self.reply.group_fault.tolist(), strict=True))
        of_groups = np.array([faults.get(group) == Fault.NONE for group in pairs.groups], np.bool_)
        return of_groups[pairs.group_of_pair][self.index.pair]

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
    """For each line of the index. The fields that CommitOffsets has too are described there."""

    index: CommitIndex
    topic_of_pair: Ints
    row: Ints
    offset: Ints
    basis: Codes
    epoch: Ints
    cut_off: Ints
    start: Ints
    end: Ints
    end_epoch: Ints
    answered: Flags
    past_the_end: Flags
    known: Flags
    truncated_to: Ints
    afresh: Flags
    first_sight: Flags
    moved: Flags

    @classmethod
    def of(
        cls, placement: Placement, focus: Focus, starts: Offsets, ends: Offsets, truncated_to: Ints, members: Members
    ) -> "Positions":
        row, last, answered = placement.row, focus.commits, placement.answered
        start, end = pick(starts.answered, row, -1), pick(ends.answered, row, -1)
        held = members.in_group & (members.assigned == 1)
        commit, epoch = placement.by_line(placement.reply.offset), placement.by_line(placement.reply.epoch)
        offset, basis = assumed_offsets(focus, commit, start, end, answered, held)
        offset, cut_off = _before_the_cut(offset, epoch, truncated_to, last)
        readable = (offset >= 0) & (start >= 0) & (end >= start)
        known = readable & (offset <= end)
        began_to_count = (last.basis == Basis.HELD) & (basis != Basis.HELD)
        began_earlier = (last.basis == Basis.EXPECTED) & (offset < last.offset)
        afresh = (truncated_to >= 0) | (known & (began_to_count | began_earlier | (end < last.covered)))
        first_sight = known & (afresh | (last.offset < 0))
        return cls(
            index=placement.index,
            topic_of_pair=placement.topic,
            row=row,
            offset=offset,
            basis=basis,
            epoch=epoch,
            cut_off=cut_off,
            start=start,
            end=end,
            end_epoch=pick(ends.epoch, row, -1),
            answered=answered,
            past_the_end=readable & ~known,
            known=known,
            truncated_to=truncated_to,
            afresh=afresh,
            first_sight=first_sight,
            moved=known & ~first_sight & (offset != last.offset) & (basis == Basis.COMMIT),
        )

    def observed(
        self, past_markers: Ints, batch: Codes, members: Members, one_short: Flags, absent: Flags
    ) -> CommitOffsets:
        """`one_short` is for each pair."""
        pair = self.index.pair
        probably_marker = (batch < Batch.RECORDS) & members.on_topic[pair]
        return CommitOffsets(
            index=self.index,
            row=self.row,
            offset=self.offset,
            basis=self.basis,
            epoch=self.epoch,
            cut_off=self.cut_off,
            start=self.start,
            end=self.end,
            end_epoch=self.end_epoch,
            known=self.known,
            absent=absent,
            truncated_to=self.truncated_to,
            afresh=self.afresh,
            past_markers=past_markers,
            batch=batch,
            probably_read=self.known & (self.end - past_markers == 1) & (probably_marker | one_short[pair]),
        )


def _before_the_cut(offset: Ints, epoch: Ints, truncated_to: Ints, last: CommitFocus) -> tuple[Ints, Ints]:
    """A commit in a tail that was lost says nothing of the records that have those offsets now.

    Returns the offsets with the place of the cut for each such commit, and those commits themselves.
    """
    if not ((truncated_to >= 0).any() or (last.cut_off >= 0).any()):
        return offset, np.broadcast_to(np.int64(-1), offset.shape)
    still = (offset >= 0) & (offset == last.cut_off)
    position = np.where(still, last.offset, offset)
    in_old_log = still | (offset == last.offset) | ((epoch >= 0) & (epoch <= last.end_epoch))
    just_cut = (truncated_to >= 0) & (position > truncated_to) & in_old_log
    return np.where(just_cut, truncated_to, position), np.where(still | just_cut, offset, -1)
