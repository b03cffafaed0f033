"""What is remembered of losses between polls, and the one way to add to the ledger."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.losses.open_losses import OpenLosses
from kafka_headroom.forecast.risk import PairRisks
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.forecast.loss import LAST_TIME, Certainty, Loss, LossCause, Recovery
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
                # The row of expired commits grows with the log, which is no new loss.
                times[pair] = np.fmax(
                    times[pair], loss.first_seen if loss.cause is LossCause.OFFSETS else loss.last_seen
                )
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
    generation: Ints = column(0, np.int32, kept=True)  # how often its log has begun again, as after a wiped disk

    def note_skipped(self, lines: Ints | int, first: Ints | int, last: Ints | int, log_start: Ints | int) -> None:
        self.skipped_from[lines] = np.where(self.skipped_to[lines] > log_start, self.skipped_from[lines], first)
        self.skipped_to[lines] = last


class Range(NamedTuple):
    """Half-open, with bounds on its records' timestamps; NaN where there is none."""

    start: int
    end: int
    first_time: float
    last_time: float


@dataclass(frozen=True)
class Recorder:
    """The tables of this step, for the length of one poll."""

    totals: LossTotals
    commits: CommitLosses
    rows: OpenLosses
    risks: PairRisks  # as of the last poll
    cluster_id: str
    index: CommitIndex
    wall_time: float

    def deleted(self, line: int, lost: Range, certainty: Certainty, cause: LossCause | None) -> None:
        self.commits.recorded_to[line] = lost.end
        if added := self.rows.add_deleted(self._row(line, lost, certainty, cause), self._generation(line)):
            self._count(line, added, certainty)

    def gone(self, line: int, lost: Range, certainty: Certainty, cause: LossCause) -> None:
        self.rows.add_gone(self._row(line, lost, certainty, cause), self._generation(line))
        self._count(line, lost.end - lost.start, certainty)

    def unread(self, line: int, lost: Range, cause: LossCause | None, recovery: Recovery | None = None) -> None:
        row = replace(self._row(line, lost, Certainty.SUSPECTED, cause), recovery=recovery)
        if self.rows.add_unread(row, self._generation(line)):
            self._count(line, lost.end - lost.start, Certainty.SUSPECTED)

    def _count(self, line: int, offsets: int, certainty: Certainty) -> None:
        self.totals.times(certainty)[self.index.pair[line]] = self.wall_time
        if certainty is Certainty.PROVEN:
            self.totals.proven_offsets[self.index.pair[line]] += offsets

    def _generation(self, line: int) -> int:
        return int(self.commits.generation[line])

    def _row(self, line: int, lost: Range, certainty: Certainty, cause: LossCause | None) -> Loss:
        pairs, pair = self.index.pairs, int(self.index.pair[line])
        group, topic, owner = pairs.names[pair]
        without_warning = self.risks.was_ok[pair] and certainty is Certainty.PROVEN
        in_order = not lost.first_time > lost.last_time
        return Loss(
            id="",
            cluster_id=self.cluster_id,
            group=group,
            topic=topic,
            topic_id=pairs.topic_ids[pair],
            partition=int(self.index.partition[line]),
            start_offset=lost.start,
            end_offset=lost.end,
            certainty=certainty,
            cause=cause,
            rewind_offset=None,
            first_seen=self.wall_time,
            last_seen=self.wall_time,
            owner=owner,
            first_record_time=known_time(lost.first_time) if in_order else None,
            last_record_time=known_time(lost.last_time) if in_order else None,
            at_risk_since=self.wall_time if without_warning else known_time(self.risks.at_risk_since[pair]),
        )


def known_time(seconds: float) -> float | None:
    """A producer can stamp a record with any number."""
    return float(seconds) if 0 <= seconds < LAST_TIME else None
