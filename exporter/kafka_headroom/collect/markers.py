"""Telling markers and aborted records from readable ones, so that an idle transactional topic shows no lag or loss."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Ints, pick
from kafka_headroom.arrays.runs import first_of_each_row
from kafka_headroom.arrays.table import Table, column
from kafka_headroom.collect.budget import Budget
from kafka_headroom.collect.commits import Positions
from kafka_headroom.model.cluster.protocol import Batch, Cluster
from kafka_headroom.model.poll.focus import CommitFocus
from kafka_headroom.model.poll.observation import Basis

LONGEST_TAIL = 16  # offsets: a longer lag is taken to hold more than markers


@dataclass
class Fetches(Table):
    """For each row."""

    refused: Flags = column(False, np.bool_)  # one failed, so none is tried until all configs are next read
    transactional: Flags = column(False, np.bool_)  # a marker was seen in it
    tail_seen_at: Ints = column(-1, np.int64)  # its end when its last offset was looked at


class MarkerSearch:
    """Lives for one poll. It looks only where a commit and its log stand still, or at a commit that is idle."""

    def __init__(
        self, cluster: Cluster, commits: Positions, last: CommitFocus, fetches: Fetches, budget: Budget
    ) -> None:
        self._cluster, self._commits, self._fetches, self._budget = cluster, commits, fetches, budget
        changed, uncounted = commits.moved | commits.first_sight, commits.known & (commits.basis == Basis.HELD)
        self._reached = np.select(
            [uncounted, changed, commits.afresh], [commits.end, commits.offset, -1], last.past_markers
        )
        self._batch = np.where(changed, np.int8(Batch.UNKNOWN), last.batch)
        self._quiet, self._idle = commits.first_sight | (commits.end == last.end), last.idle & ~commits.afresh

    def run(self) -> tuple[Ints, Codes]:
        """Each commit moved over what no consumer would get, and what lies there."""
        self._step_over_markers()
        self._look_at_tails()
        self._step_over_aborted()
        return self._reached, self._batch

    def _step_over_markers(self) -> None:
        """One offset at a time, since a fetch that is too small for records costs next to nothing."""
        row, end, reached = self._commits.row, self._commits.end, self._reached
        quiet_tail = self._quiet & (end - reached <= LONGEST_TAIL)
        waiting = self._standing((quiet_tail | self._idle) & (self._batch == Batch.UNKNOWN))
        for _ in range(LONGEST_TAIL if self._budget.cold else 1):
            if not len(waiting := waiting[~self._fetches.refused[row[waiting]]]):
                break
            chosen, answered, places = self._choose(waiting, self._budget.lookups)
            batches = self._noted(row[chosen], self._cluster.batches(row[chosen], reached[chosen]))[places]
            self._batch[answered[batches >= Batch.RECORDS]] = batches[batches >= Batch.RECORDS]
            reached[markers := answered[batches == Batch.MARKER]] += 1
            waiting = np.union1d(np.setdiff1d(waiting, answered), markers[reached[markers] < end[markers]])

    def _look_at_tails(self) -> None:
        """A log that ends in aborted records ends in a marker."""
        commits, fetches = self._commits, self._fetches
        lines = self._standing(self._quiet & (self._batch != Batch.READABLE))
        lines = lines[~fetches.transactional[commits.row[lines]] & (commits.end - self._reached > 1)[lines]]
        if len(lines := lines[fetches.tail_seen_at[commits.row[lines]] != commits.end[lines]]):
            lines = self._choose(lines, self._budget.lookups)[0]
            rows, ends = commits.row[lines], commits.end[lines]
            answered = self._noted(rows, self._cluster.batches(rows, ends - 1)) > Batch.DENIED
            fetches.tail_seen_at[rows[answered]] = ends[answered]

    def _step_over_aborted(self) -> None:
        """This takes whole batches, so it is done only on transactional logs, and once for each commit."""
        row, left = self._commits.row, self._budget.fetches
        unchecked = (self._batch != Batch.READABLE) & pick(self._fetches.transactional, row, False)
        waiting = self._standing((self._quiet | self._idle) & unchecked)
        while left > 0 and len(waiting := waiting[~self._fetches.refused[row[waiting]]]):
            chosen, answered, places = self._choose(waiting, left)
            reached, batches = self._cluster.first_readable(row[chosen], self._reached[chosen])
            self._fetches.refused[row[chosen][batches == Batch.DENIED]] = True
            # The log may have grown since its end was read.
            self._reached[answered] = np.minimum(reached[places], self._commits.end[answered])
            found = (batches[places] >= Batch.RECORDS) & (reached[places] == self._reached[answered])
            self._batch[answered] = np.where(found, batches[places], Batch.UNKNOWN)
            waiting, left = np.setdiff1d(waiting, answered), left - len(chosen)

    def _standing(self, wanted: Flags) -> Ints:
        """Those of the wanted lines that have not moved, have something after them, and may be fetched."""
        commits = self._commits
        lines = np.flatnonzero(wanted & commits.known & ~commits.moved & (self._reached < commits.end))
        return lines[(self._reached[lines] >= commits.start[lines]) & ~self._fetches.refused[commits.row[lines]]]

    def _choose(self, lines: Ints, most: int) -> tuple[Ints, Ints, Ints]:
        """One line of each row, shortest lag first; all the lines at those offsets; and which chosen one is theirs."""
        rows, offsets = self._commits.row[lines], self._reached[lines]
        chosen = first_of_each_row(rows, (offsets - self._commits.end[lines]).astype(np.float64), most)
        places = np.minimum(np.searchsorted(rows[chosen], rows), len(chosen) - 1)
        same = (rows[chosen][places] == rows) & (offsets[chosen][places] == offsets)
        return lines[chosen], lines[same], places[same]

    def _noted(self, rows: Ints, batches: Codes) -> Codes:
        self._fetches.refused[rows[batches <= Batch.DENIED]] = True
        self._fetches.transactional[rows[batches == Batch.MARKER]] = True
        return batches
