"""One poll's view of every commit, beside the view before it."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.watch.configs import LimitColumns
from kafka_headroom.watch.roster import Roster


class Reading:
    """Making one records the new offsets in the roster. Arrays have one value for each of its commits."""

    def __init__(self, roster: Roster, offset: Ints, log_start: Ints, log_end: Ints, limits: LimitColumns) -> None:
        self.roster, self.limits = roster, limits
        self.pair, self.row, self.topic = roster.commits.pair, roster.row, roster.topic_of_pair[roster.commits.pair]
        self.offset = offset
        self.start: Ints = pick(log_start, self.row, -1)
        self.end: Ints = pick(log_end, self.row, -1)
        readable = (offset >= 0) & (self.start >= 0) & (self.end >= self.start)
        self.past_the_end: Flags = readable & (offset > self.end)
        self.known: Flags = readable & ~self.past_the_end
        self.complete: Flags = roster.runs.filled & ~roster.runs.any(~self.known)  # for each pair

        state = roster.commits
        state.clear(self.known & (self.end < state.covered), keep=("pair", "partition"))  # truncated, so reused
        self.offset_before, self.covered_before = state.offset.copy(), state.covered.copy()
        self.start_before, self.end_before = state.start.copy(), state.end.copy()
        self.batch_before = state.batch.copy()
        self.first_sight: Flags = self.known & (state.offset < 0)
        self.moved: Flags = self.known & (state.offset >= 0) & (offset != state.offset)
        self.rewound: Flags = self.moved & (offset < state.offset)

        recovering = self.rewound & (offset < state.skipped_to)
        state.covered[recovering] = self.covered_before[recovering] = np.maximum(offset, state.skipped_from)[recovering]
        state.skipped_to[recovering] = -1

        changed = self.moved | self.first_sight
        np.copyto(state.offset, offset, where=changed)
        np.copyto(state.past_markers, offset, where=changed)
        state.batch[changed] = Batch.UNKNOWN
        np.copyto(state.start, self.start, where=self.known)
        np.copyto(state.end, self.end, where=self.known)
        self.locate_unread()

    def locate_unread(self) -> None:
        """Again whenever more markers have been found."""
        state = self.roster.commits
        np.maximum(state.covered, state.past_markers, out=state.covered)
        self.position: Ints = np.maximum(state.past_markers, self.start)
        self.unread: Floats = np.where(self.known, self.end - self.position, np.nan)

    def lag_offsets(self) -> Floats:
        """As Kafka's tools count it, unless markers are all that is left."""
        return np.where(self.unread > 0, self.end - np.maximum(self.offset, self.start), self.unread)

    def lost_offsets(self) -> Floats:
        return np.where(self.known, np.maximum(self.start - self.roster.commits.covered, 0), np.nan)
