"""What kind of move each commit made: a reader's usual advance, a jump over the log start, or a tool's reset."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.samples import note_largest
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.poll.observation import Basis

LEAP = 2  # times the largest recent advance
STEADY_LEAP = 1.1  # the same for a reader whose advances are all alike
ENOUGH_ADVANCES = 3
SHORT_COMMITS = 3
LEAP_PAST_OTHERS = 1.5  # times the largest advance on the pair's other partitions


@dataclass
class PairHabits(PairTable):
    short_commits: Ints = column(0, np.int64)  # moves that stopped one offset before the log's end
    reached_end: Flags = column(False, np.bool_)
    gives_epochs: Flags = column(False, np.bool_)  # one of its commits had a leader epoch

    @property
    def one_short(self) -> Flags:
        """Its client commits the offset that it last read, where it should commit the next."""
        return (self.short_commits >= SHORT_COMMITS) & ~self.reached_end


@dataclass
class CommitMoves(CommitTable):
    advances: Floats = column(0, np.float32, 2)  # the largest of late
    inverse_advances: Floats = column(0, np.float32, 2)  # 1 over the smallest
    advances_seen: Ints = column(0, np.int32)
    crossed_start: Flags = column(False, np.bool_)  # its last move did


@dataclass(frozen=True)
class Moves(ReadOnly):
    """For each commit."""

    leapt: Flags  # it moved further than its reader can have read
    far_back: Flags
    crossed_start: Flags  # it moved from below the log start to it or past it
    by_tool: Flags
    by_tool_again: Flags  # probably: neither this commit nor the last has an epoch, although its consumers give one
    began_at_end: Flags  # a partition's first commit, which `auto.offset.reset=latest` put past its unread records
    one_short: Flags  # for each pair


def update(
    habits: PairHabits,
    commits: CommitMoves,
    progress: Progress,
    was_idle: Flags,
    has_members: Flags,
    commit_gap: Floats,
    now: float,
) -> Moves:
    """`has_members` is for each pair, as is `commit_gap`, the longest recent time between its commits."""
    seen, pair, moved = progress.seen, progress.pair, progress.moved
    # Whatever the polls did not see, the reader had longer to move.
    gaps = np.fmax((now - progress.observed_before) / np.where(commit_gap > 0, commit_gap, np.inf), 1)
    lines = np.flatnonzero(moved)
    offset, before, start = seen.offset[lines], progress.offset_before[lines], seen.start[lines]
    start = np.where(start <= offset, start, progress.start_before[lines])
    crossed, advance = (before < start) & (start <= offset), offset - before
    longest = _longest_advance(commits, lines, gaps[pair[lines]])

    # Of a reader's speed nothing is known yet. It is suspect if it stays at the start, or lands at the end.
    was_close = (before < progress.start_before[lines]) | commits.crossed_start[lines]
    suspect = crossed & was_close & ((offset - start < start - before) | (offset >= progress.end_before[lines]))
    leapt = np.where(longest > 0, advance > longest, suspect)
    # Consumers commit the leader epoch that they read. Kafka's tools commit none.
    lost_epoch = (progress.epoch_before[lines] >= 0) & (seen.epoch[lines] < 0)
    unusual = (advance < 0) | (advance > longest)
    by_tool = (lost_epoch | (advance < 0)) & (was_idle[lines] | (unusual & ~has_members[pair[lines]]))

    habits.gives_epochs[pair[lines[progress.epoch_before[lines] >= 0]]] = True
    again = (habits.gives_epochs & ~has_members)[pair[lines]] & (seen.epoch[lines] < 0) & ~lost_epoch

    read = (advance > 0) & ~crossed & ~by_tool
    advanced, by = lines[read], advance[read].astype(np.float32)
    note_largest(commits.inverse_advances, commits.advances_seen.copy(), advanced, 1 / by)
    note_largest(commits.advances, commits.advances_seen, advanced, by)
    commits.crossed_start[lines] = crossed
    np.add.at(habits.short_commits, pair[lines[read & (offset == seen.end[lines] - 1)]], 1)
    habits.reached_end[pair[lines[read & (offset == seen.end[lines])]]] = True

    def of_all(flags: Flags) -> Flags:
        spread = np.zeros(len(moved), np.bool_)
        spread[lines] = flags
        return spread

    return Moves(
        leapt=of_all(leapt),
        far_back=of_all(-advance > longest),
        crossed_start=of_all(crossed),
        by_tool=of_all(by_tool),
        by_tool_again=of_all(again),
        began_at_end=_began_at_end(progress),
        one_short=habits.one_short,
    )


def _longest_advance(commits: CommitMoves, lines: Ints, gaps: Floats) -> Floats:
    """The most that a reader can be thought to have read since its last commit; 0 if it was never seen to read."""
    largest, inverse = np.maximum(*commits.advances.T)[lines], np.maximum(*commits.inverse_advances.T)[lines]
    spread = largest - np.divide(1, inverse, out=np.zeros_like(inverse), where=inverse > 0)
    steady = (commits.advances_seen[lines] >= ENOUGH_ADVANCES) & (gaps < 1.5)
    close = np.where(steady, STEADY_LEAP * largest + spread + 2, np.inf)
    longest: Floats = gaps * np.minimum(LEAP * largest, close)
    return longest


def _began_at_end(progress: Progress) -> Flags:
    """It shows when the group's other partitions moved much less far, and still have more to go."""
    seen, by_pair = progress.seen, progress.by_pair
    first: Flags = progress.moved & (progress.basis_before == Basis.EXPECTED)
    if not first.any():
        return first
    advance, others = (seen.offset - progress.offset_before).astype(np.float64), progress.moved & ~first
    furthest = by_pair.greatest_known(np.where(others & (progress.unread > advance), advance, np.nan))
    return first & (advance > LEAP_PAST_OTHERS * furthest[progress.pair]) & (progress.unread < advance / 2)
