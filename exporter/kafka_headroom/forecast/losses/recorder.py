"""What is remembered of losses between polls, and the one way to add to the ledger."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.losses.open_losses import OpenLosses, Place
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.model.poll.index import CommitIndex, PairIndex


@dataclass
class LossTotals(PairTable):
    """They outlive the pair's commits, and its topic being made again."""

    proven_offsets: Floats = column(0, kept=True)  # in this process
    last_proven: Floats = column(np.nan, kept=True)  # on the wall clock
    last_suspected: Floats = column(np.nan, kept=True)

    @classmethod
    def of(cls, pairs: PairIndex, ledger: Iterable[Loss]) -> "LossTotals":
        totals = cls.blank(len(pairs))
        for loss in ledger:
            if (pair := pairs.line.get((loss.group, loss.topic))) is not None:
                times = totals.times(loss.certainty)
                times[pair] = np.fmax(times[pair], loss.last_seen)
        return totals

    def times(self, certainty: Certainty) -> Floats:
        return self.last_proven if certainty is Certainty.PROVEN else self.last_suspected


@dataclass
class CommitLosses(CommitTable):
    proven: Flags = column(False, np.bool_)
    recorded_to: Ints = column(-1, np.int64)
    skipped_from: Ints = column(-1, np.int64)  # spans all that it jumped over, and that is still in the log
    skipped_to: Ints = column(-1, np.int64)
    first_unread_time: Floats = column(np.nan)  # of the first record that it never covered
    began_below_start: Flags = column(False, np.bool_)
    generation: Ints = column(0, np.int32, kept=True)  # as in Place

    def note_skipped(self, lines: Ints | int, first: Ints | int, last: Ints | int, log_start: Ints | int) -> None:
        self.skipped_from[lines] = np.where(self.skipped_to[lines] > log_start, self.skipped_from[lines], first)
        self.skipped_to[lines] = last


@dataclass(frozen=True)
class Recorder:
    """The tables of this step, for the length of one poll."""

    totals: LossTotals
    commits: CommitLosses
    rows: OpenLosses
    index: CommitIndex
    wall_time: float

    def deleted(self, line: int, start: int, end: int, certainty: Certainty, cause: LossCause | None) -> None:
        self.commits.recorded_to[line] = end
        if added := self.rows.add_deleted(self._place(line), start, end, certainty, cause, self.wall_time):
            self._count(line, added, certainty)

    def gone(self, line: int, start: int, end: int, certainty: Certainty, cause: LossCause) -> None:
        self.rows.add_gone(self._place(line), start, end, certainty, cause, self.wall_time)
        self._count(line, end - start, certainty)

    def unread(self, line: int, start: int, end: int, cause: LossCause | None) -> None:
        if self.rows.add_unread(self._place(line), start, end, cause, self.wall_time):
            self._count(line, end - start, Certainty.SUSPECTED)

    def _count(self, line: int, offsets: int, certainty: Certainty) -> None:
        self.totals.times(certainty)[self.index.pair[line]] = self.wall_time
        if certainty is Certainty.PROVEN:
            self.totals.proven_offsets[self.index.pair[line]] += offsets

    def _place(self, line: int) -> Place:
        pairs, pair = self.index.pairs, int(self.index.pair[line])
        partition, generation = int(self.index.partition[line]), int(self.commits.generation[line])
        return Place(*pairs.names[pair][:2], pairs.topic_ids[pair], partition, generation)
