"""All that the forecast carries from one poll of a cluster to the next.

It adds and removes the lines of every step's tables, and never writes a value.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from kafka_headroom.arrays import Flags
from kafka_headroom.arrays.table import Table
from kafka_headroom.forecast.activity import CommitActivity, PairActivity
from kafka_headroom.forecast.backlog import UnreadStretches
from kafka_headroom.forecast.causes.size import UsualWindows
from kafka_headroom.forecast.causes.tombstones import EarlierTombstones, TombstoneWindows
from kafka_headroom.forecast.deadlines import PairDeadlines
from kafka_headroom.forecast.departures import CommitAbsences, PairDepartures
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.losses.open_losses import OpenLosses
from kafka_headroom.forecast.losses.recorder import CommitLosses, LossTotals
from kafka_headroom.forecast.moves import CommitMoves, PairHabits
from kafka_headroom.forecast.offsets import LastOffsets, PairSightings
from kafka_headroom.forecast.rates import PairRates
from kafka_headroom.forecast.rhythm import PairRhythm
from kafka_headroom.forecast.risk import PairRisks
from kafka_headroom.forecast.samples import CommitSamples, PairSamples
from kafka_headroom.forecast.status import PairStatus
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.poll.index import CommitIndex

AnyTable = TypeVar("AnyTable", bound=Table)


class History:
    def __init__(self, cluster_id: str, index: CommitIndex, ledger: Sequence[Loss] = ()) -> None:
        """Blank tables for this index. `ledger` has the cluster's losses so far."""
        self.cluster_id, self.index, self.topology = cluster_id, index, Topology.empty()
        pairs, commits = len(index.pairs), len(index)
        self.logs = LogHistory.blank(0)
        self.sightings, self.offsets = PairSightings.blank(pairs), LastOffsets.blank(commits)
        self.pair_activity, self.commit_activity = PairActivity.blank(pairs), CommitActivity.blank(commits)
        self.pair_samples, self.commit_samples = PairSamples.blank(pairs), CommitSamples.blank(commits)
        self.habits, self.moves = PairHabits.blank(pairs), CommitMoves.blank(commits)
        self.rhythm = PairRhythm.blank(pairs)
        self.usual_windows, self.stretches = UsualWindows.blank(pairs), UnreadStretches.blank(commits)
        self.tombstone_windows, self.earlier_tombstones = (
            TombstoneWindows.blank(pairs),
            EarlierTombstones.blank(commits),
        )
        self.deadlines = PairDeadlines.blank(pairs)
        self.status, self.rates, self.risks = PairStatus.blank(pairs), PairRates.blank(pairs), PairRisks.blank(pairs)
        self.loss_totals, self.commit_losses = LossTotals.of(index.pairs, ledger), CommitLosses.blank(commits)
        self.open_losses = OpenLosses(ledger)
        self.departures, self.absences = PairDepartures.blank(pairs), CommitAbsences.blank(commits)

    def part(self, kept: Flags, topology: Topology) -> "History":
        """A copy of the `kept` pairs and of that topology's logs, without the ledger."""
        part = History(self.cluster_id, self.index.without_pairs(~kept))
        pairs, commits = part.index.lines_in(self.index)
        for name, table in vars(self).items():
            if isinstance(table, PairTable | CommitTable):
                setattr(part, name, table.rearranged(pairs if isinstance(table, PairTable) else commits))
        part.topology, part.logs = topology, self.logs.rearranged(topology.rows_in(self.topology))
        return part

    def follow_topology(self, topology: Topology) -> None:
        if not topology.has_rows_of(self.topology):
            self.logs.rearrange(topology.rows_in(self.topology))
        self.topology = topology

    def follow(self, index: CommitIndex) -> None:
        """Pairs and commits keep their history under the new index, unless their topic was made again."""
        if index is self.index:
            return
        pairs, commits = index.lines_in(self.index)
        if index.pairs is not self.index.pairs:
            by_name, _ = index.pairs.lines_in(self.index.pairs)
            for table in self._tables(PairTable):
                table.rearrange(by_name)
            self.clear_pairs((by_name >= 0) & (pairs < 0))
        if not np.array_equal(commits, np.arange(len(self.index))):
            for of_commits in self._tables(CommitTable):
                of_commits.rearrange(commits)
        self.index = index

    def clear_pairs(self, lines: Flags) -> None:
        for table in self._tables(PairTable):
            table.clear(lines)

    def clear_commits(self, lines: Flags) -> None:
        for table in self._tables(CommitTable):
            table.clear(lines)

    def _tables(self, kind: type[AnyTable]) -> list[AnyTable]:
        return [table for table in vars(self).values() if isinstance(table, kind)]
