"""What a poll is told before it begins, so that it looks closely only where that matters."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.poll.index import CommitIndex
from kafka_headroom.model.poll.observation import UNDESCRIBED, Basis


@dataclass
class PairFocus(Table):
    polls_observed: Ints = column(0, np.int64)  # a pair that is new gets its ages at once
    pace_since: Floats = column(np.nan)  # the longer its pace is measured for, the rougher its ages may be
    assigned: Codes = column(UNDESCRIBED, np.int8)  # as last observed
    first_partitions: Ints = column(-1, np.int64)  # how many its topic had when the pair was first seen, and last
    partitions: Ints = column(-1, np.int64)
    one_short: Flags = column(False, np.bool_)  # its client commits the offset that it last read


@dataclass
class CommitFocus(Table):
    """Each commit as last observed. One that has not moved is worth a closer look, but never the same look twice."""

    offset: Ints = column(-1, np.int64)
    basis: Codes = column(Basis.COMMIT, np.int8)
    cut_off: Ints = column(-1, np.int64)
    start: Ints = column(-1, np.int64)
    end: Ints = column(-1, np.int64)
    end_epoch: Ints = column(-1, np.int32)
    past_markers: Ints = column(-1, np.int64)
    batch: Codes = column(Batch.UNKNOWN, np.int8)
    covered: Ints = column(-1, np.int64)
    idle: Flags = column(False, np.bool_)


@dataclass(frozen=True)
class Focus:
    index: CommitIndex  # these are asked about even if the cluster no longer lists them
    pairs: PairFocus
    commits: CommitFocus
    topics_behind: Set[str]  # a change of their configs could destroy records soon, so those are read on every poll

    def under(self, index: CommitIndex) -> "Focus":
        """With blank lines for what is new in that index."""
        if index is self.index:
            return self
        pairs, commits = index.lines_in(self.index)
        return Focus(index, self.pairs.rearranged(pairs), self.commits.rearranged(commits), self.topics_behind)
