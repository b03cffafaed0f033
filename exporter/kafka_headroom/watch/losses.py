"""Applying the loss rules to a poll, and keeping the ledger's rows up to date."""

from collections.abc import Sequence

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.forecast.loss_rules import Evidence, cause_of_deletion, judge
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.model.names import NameFilter
from kafka_headroom.watch.activity import Activity
from kafka_headroom.watch.loss_book import LossBook, Place
from kafka_headroom.watch.partitions import LogState
from kafka_headroom.watch.reading import Reading
from kafka_headroom.watch.roster import Roster


class LossKeeper:
    def __init__(self, cluster_id: str, roster: Roster, ledger: Sequence[Loss], *, one_shot: bool) -> None:
        self._roster, self._one_shot = roster, one_shot
        ours = [loss for loss in ledger if loss.cluster_id == cluster_id]
        self.book = LossBook(cluster_id, ours)
        for loss in ours:
            if (pair := roster.index.get((loss.group, loss.topic))) is not None:
                times = self._times(loss.certainty)
                times[pair] = np.fmax(times[pair], loss.last_seen)

    def find(self, reading: Reading, activity: Activity, logs: LogState, now: float, stamp: float) -> None:
        state = self._roster.commits
        lines = np.flatnonzero(reading.known & (reading.covered_before < reading.start))
        moved, pair = reading.moved[lines], reading.pair[lines]
        seen = Evidence(
            start=reading.start[lines],
            covered=state.covered[lines],
            covered_before=reading.covered_before[lines],
            commit=reading.offset[lines],
            commit_before=reading.offset_before[lines],
            start_before=reading.start_before[lines],
            end_before=reading.end_before[lines],
            usual_advance=activity.usual_advance[lines],
            will_commit=activity.will_commit[pair] & ~activity.overdue[lines] & (not self._one_shot),
            was_idle=activity.was_idle[lines],
            was_proven=state.proven_loss[lines],
            saw_record=np.where(moved, reading.batch_before[lines], state.batch[lines]) == Batch.RECORDS,
            purged_by_reader=reading.limits.repartition[reading.topic[lines]],
        )
        verdict = judge(seen)
        state.proven_loss[reading.known] = False
        state.proven_loss[lines[verdict.proven]] = True
        if self._one_shot:
            return

        unrecorded = state.recorded_to[lines] < seen.start
        for certainty, found, first in (
            (Certainty.PROVEN, verdict.proven & (unrecorded | ~seen.was_proven), seen.covered),
            (Certainty.SUSPECTED, verdict.lone_offset & unrecorded, seen.covered),
            (Certainty.SUSPECTED, verdict.overtaken & unrecorded, seen.covered_before),
        ):
            for line, start in zip(lines[found].tolist(), first[found].tolist(), strict=True):
                self._deleted(line, start, int(reading.start[line]), certainty, _cause(reading, logs, line, now), stamp)
        state.skipped_from[lines[verdict.skipped]] = seen.start[verdict.skipped]
        state.skipped_to[lines[verdict.skipped]] = seen.commit[verdict.skipped]
        for line in lines[verdict.skipped].tolist():
            self._unread(line, int(reading.start[line]), int(reading.offset[line]), LossCause.SKIPPED, stamp)

    def vanished(self, lines: Ints, logs: LogState, stamp: float) -> None:
        """Commits that are gone although their topic is not. If we were away, so may be the records after them."""
        roster, pairs, state = self._roster, self._roster.pairs, self._roster.commits
        ours = (roster.row[lines] >= 0) & (state.offset[lines] >= 0) & ~pairs.left_behind[state.pair[lines]]
        for line in lines[ours].tolist():
            covered, start = int(state.covered[line]), int(logs.start[roster.row[line]])
            fewest = 1 if state.batch[line] == Batch.RECORDS else 2  # one offset may be a marker
            if state.idle[line] and start - covered >= fewest:
                self._deleted(line, covered, start, Certainty.SUSPECTED, None, stamp)
            # What was written after a group was deleted is nothing to it, and we cannot tell when that was.
            end = int(
                state.end[line] if state.end[line] > start or not state.idle[line] else logs.end[roster.row[line]]
            )
            if end - max(covered, start) >= fewest:
                # Someone deleted the group if its commits still had time to run.
                cause = None if pairs.headroom[state.pair[line], Cause.OFFSETS] > 0 else LossCause.OFFSETS
                self._unread(line, max(covered, start), end, cause, stamp)

    def follow_log_starts(self, topology: Topology, logs: LogState, moved: Flags, watched: NameFilter) -> None:
        """A range stops being recoverable as retention reaches it."""
        moving = {topology.topics[topic] for topic in np.unique(topology.topic_of_row[moved]).tolist()}
        for loss in self.book.recoverable():
            topic = topology.topic_index.get(loss.topic)
            if topic is None or topology.topic_ids[topic] != loss.topic_id:
                if watched.allows(loss.topic):
                    self.book.follow_log_start(loss, None)
            elif loss.topic in moving and loss.partition < len(rows := topology.rows_of(loss.topic)):
                self.book.follow_log_start(loss, int(logs.start[rows[loss.partition]]))

    def _deleted(
        self, line: int, start: int, end: int, certainty: Certainty, cause: LossCause | None, stamp: float
    ) -> None:
        state = self._roster.commits
        state.recorded_to[line] = end
        if added := self.book.add_deleted(self._place(line), start, end, certainty, cause, stamp):
            self._times(certainty)[state.pair[line]] = stamp
            if certainty is Certainty.PROVEN:
                self._roster.pairs.lost_offsets_total[state.pair[line]] += added

    def _unread(self, line: int, start: int, end: int, cause: LossCause | None, stamp: float) -> None:
        if self.book.add_unread(self._place(line), start, end, cause, stamp):
            self._roster.pairs.last_suspected_loss[self._roster.commits.pair[line]] = stamp

    def _place(self, line: int) -> Place:
        roster = self._roster
        pair = int(roster.commits.pair[line])
        return Place(*roster.keys[pair], roster.topic_ids[pair], int(roster.commits.partition[line]))

    def _times(self, certainty: Certainty) -> Floats:
        pairs = self._roster.pairs
        return pairs.last_proven_loss if certainty is Certainty.PROVEN else pairs.last_suspected_loss


def _cause(reading: Reading, logs: LogState, line: int, now: float) -> LossCause | None:
    limits, topic, row = reading.limits, reading.topic[line], reading.row[line]
    front = reading.roster.commits.front[line]
    # At first sight the survivors speak for the deleted: these were no younger.
    age = now - float(np.fmin(front, logs.oldest[row]))
    had_unread = reading.covered_before[line] < reading.end_before[line] and not np.isnan(front)
    size = float(logs.size[row]) if logs.size[row] >= 0 and not limits.tiered[topic] else np.nan
    return cause_of_deletion(age, bool(had_unread), limits.seconds[topic], size, limits.bytes[topic])
