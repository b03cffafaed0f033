"""Applies the loss rules to a poll, and keeps the ledger's rows up to date."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.losses.open_losses import OpenLosses, Place
from kafka_headroom.forecast.losses.rules import Evidence, cause_of_deletion, judge
from kafka_headroom.forecast.offsets import LastOffsets, Progress
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.poll.index import CommitIndex, PairIndex
from kafka_headroom.model.poll.observation import Ages, LimitColumns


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
    skipped_from: Ints = column(-1, np.int64)  # its last jump over unread records
    skipped_to: Ints = column(-1, np.int64)
    first_unread_time: Floats = column(np.nan)  # that record's timestamp, which tells what deleted it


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
            self.totals.times(certainty)[self.index.pair[line]] = self.wall_time
            if certainty is Certainty.PROVEN:
                self.totals.proven_offsets[self.index.pair[line]] += added

    def unread(self, line: int, start: int, end: int, cause: LossCause | None) -> None:
        if self.rows.add_unread(self._place(line), start, end, cause, self.wall_time):
            self.totals.last_suspected[self.index.pair[line]] = self.wall_time

    def _place(self, line: int) -> Place:
        pairs, pair = self.index.pairs, int(self.index.pair[line])
        return Place(*pairs.names[pair][:2], pairs.topic_ids[pair], int(self.index.partition[line]))


def record_deletions(
    recorder: Recorder,
    progress: Progress,
    activity: Activity,
    ages: Ages,
    logs: LogHistory,
    limits: LimitColumns,
    now: float,
    *,
    one_shot: bool,
) -> None:
    """Where a log's start has passed what its group had read. `one_shot` awaits no commit and keeps no rows."""
    commits, seen = recorder.commits, progress.seen
    lines = np.flatnonzero(seen.known & (progress.covered_before < seen.start))
    pair = progress.pair[lines]
    evidence = Evidence(
        start=seen.start[lines],
        covered=progress.covered[lines],
        covered_before=progress.covered_before[lines],
        commit=seen.offset[lines],
        commit_before=progress.offset_before[lines],
        start_before=progress.start_before[lines],
        end_before=progress.end_before[lines],
        usual_advance=activity.usual_advance[lines],
        will_commit=activity.will_commit[pair] & ~activity.overdue[lines] & (not one_shot),
        was_idle=activity.was_idle[lines],
        was_proven=commits.proven[lines],
        saw_record=np.where(progress.moved[lines], progress.batch_before[lines], seen.batch[lines]) == Batch.RECORDS,
        purged_by_reader=limits.repartition[pair],
    )
    verdict = judge(evidence)
    commits.proven[seen.known] = False
    commits.proven[lines[verdict.proven]] = True
    commits.skipped_to[progress.recovering] = -1
    if one_shot:
        return

    unrecorded = commits.recorded_to[lines] < evidence.start
    for certainty, found, first in (
        (Certainty.PROVEN, verdict.proven & (unrecorded | ~evidence.was_proven), evidence.covered),
        (Certainty.SUSPECTED, verdict.lone_offset & unrecorded, evidence.covered),
        (Certainty.SUSPECTED, verdict.overtaken & unrecorded, evidence.covered_before),
    ):
        for line, start in zip(lines[found].tolist(), first[found].tolist(), strict=True):
            cause = _cause(line, commits.first_unread_time[line], progress, logs, limits, now)
            recorder.deleted(line, start, int(seen.start[line]), certainty, cause)
    skipped = lines[verdict.skipped]
    commits.skipped_from[skipped], commits.skipped_to[skipped] = seen.start[skipped], seen.offset[skipped]
    for line in skipped.tolist():
        recorder.unread(line, int(seen.start[line]), int(seen.offset[line]), LossCause.SKIPPED)

    awaiting_verdict = (progress.covered < seen.start) & ~commits.proven
    np.copyto(commits.first_unread_time, ages.safe, where=~np.isnan(ages.safe) & ~awaiting_verdict)


def record_vanished(
    recorder: Recorder, gone: Flags, row: Ints, last: LastOffsets, activity: Activity, logs: LogHistory, expiry: Floats
) -> None:
    """Commits that are gone although their topic is not. `expiry` is the time that each pair's still had."""
    pair, idle = recorder.index.pair, activity.commits.idle
    for line in np.flatnonzero(gone & (row >= 0) & (last.offset >= 0) & ~activity.pairs.left_behind[pair]).tolist():
        covered, start = int(last.covered[line]), int(logs.start[row[line]])
        fewest = 1 if last.batch[line] == Batch.RECORDS else 2  # one offset may be a marker
        if idle[line] and start - covered >= fewest:  # the exporter was away for long enough
            recorder.deleted(line, covered, start, Certainty.SUSPECTED, None)
        # What was written after a group was deleted is nothing to it, and we cannot tell when that was.
        end = int(last.end[line] if last.end[line] > start or not idle[line] else logs.end[row[line]])
        if end - max(covered, start) >= fewest:
            # Someone deleted the group if its commits still had time to run.
            recorder.unread(line, max(covered, start), end, None if expiry[pair[line]] > 0 else LossCause.OFFSETS)


def follow_log_starts(rows: OpenLosses, topology: Topology, start: Ints, moved: Flags, watched: NameFilter) -> None:
    """A range stops being recoverable as retention reaches it."""
    moving = {topology.topics[topic] for topic in np.unique(topology.topic_of_row[moved]).tolist()}
    for loss in rows.recoverable():
        topic = topology.topic_index.get(loss.topic)
        if topic is None or topology.topic_ids[topic] != loss.topic_id:
            if watched.allows(loss.topic):
                rows.follow_log_start(loss, None)
        elif loss.topic in moving and loss.partition < len(of_topic := topology.rows_of(loss.topic)):
            rows.follow_log_start(loss, int(start[of_topic[loss.partition]]))


def _cause(
    line: int, first_unread_time: float, progress: Progress, logs: LogHistory, limits: LimitColumns, now: float
) -> LossCause | None:
    pair, row = progress.pair[line], progress.seen.row[line]
    # At first sight only the oldest surviving record has a time, and those deleted were no younger.
    age = now - float(np.fmin(first_unread_time, logs.oldest[row]))
    had_unread = progress.covered_before[line] < progress.end_before[line] and not np.isnan(first_unread_time)
    size = float(logs.size[row]) if logs.size[row] >= 0 and not limits.tiered[pair] else np.nan
    return cause_of_deletion(age, bool(had_unread), limits.seconds[pair], size, limits.bytes[pair])
