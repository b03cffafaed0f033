"""Losses that leave the log's start alone: a lost tail, a deleted topic, and commits that are gone."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.losses import times
from kafka_headroom.forecast.losses.recorder import Range, Recorder
from kafka_headroom.forecast.offsets import LastOffsets
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.forecast.loss import Certainty, LossCause, Recovery
from kafka_headroom.model.poll.observation import CommitOffsets, Observation


def record_truncations(
    recorder: Recorder, seen: CommitOffsets, last: LastOffsets, was_idle: Flags, observed_at: Floats
) -> None:
    """A group that was reading may have read the tail without committing it. `observed_at` is for each pair."""
    for line in np.flatnonzero(seen.truncated_to >= 0).tolist():
        cut, commit = int(seen.truncated_to[line]), int(max(seen.offset[line], seen.cut_off[line]))
        in_old_log = 0 <= seen.epoch[line] <= last.end_epoch[line] and commit != last.cut_off[line]
        start = max(cut, _first_unread(last, line), commit if in_old_log else -1)
        if _holds_a_record(last, line, start, int(last.end[line])):
            proven = was_idle[line] and commit in (last.offset[line], last.cut_off[line])
            certainty = Certainty.PROVEN if proven else Certainty.SUSPECTED
            recorder.gone(line, _to_last_end(recorder, last, line, start, observed_at), certainty, LossCause.TRUNCATED)
        # Offsets that the ledger has as deleted will be used again.
        recorder.commits.generation[line] += cut < last.start[line]


def record_deleted_topics(
    recorder: Recorder, lines: Flags, last: LastOffsets, left_behind: Flags, observed_at: Floats
) -> None:
    """Only suspected, so that a planned deletion does not page. The last two are for each pair."""
    for line in np.flatnonzero(lines & (last.offset >= 0) & ~left_behind[recorder.index.pair]).tolist():
        if _holds_a_record(last, line, start := _first_unread(last, line), int(last.end[line])):
            lost = _to_last_end(recorder, last, line, start, observed_at)
            recorder.gone(line, lost, Certainty.SUSPECTED, LossCause.TOPIC_DELETED)


def record_vanished(
    recorder: Recorder,
    gone: Flags,
    observed: Observation,
    last: LastOffsets,
    activity: Activity,
    logs: LogHistory,
    expiry: Floats,
    first_seen: Floats,
) -> None:
    """Commits that are gone although their topic is not. `expiry` is the time that each pair's still had."""
    pair, idle, rows, edges = recorder.index.pair, activity.commits.idle, observed.commits.row, observed.edges
    reading = ~activity.pairs.left_behind & ~activity.pairs.external
    for line in np.flatnonzero(gone & (rows >= 0) & (last.offset >= 0) & reading[pair]).tolist():
        row, covered, start = rows[line], int(last.covered[line]), int(logs.start[rows[line]])
        since = times.earliest(recorder.commits, line, had_unread=covered < last.end[line])
        if idle[line] and _holds_a_record(last, line, covered, start):  # the exporter was away for long enough
            known_since = np.nan if covered < last.start[line] else since
            recorder.deleted(
                line, Range(covered, start, known_since, edges.below_start[row]), Certainty.SUSPECTED, None
            )
        # What was written after a group was deleted is nothing to it, and we cannot tell when that was.
        end = int(last.end[line] if last.end[line] > start or not idle[line] else logs.end[row])
        if _holds_a_record(last, line, max(covered, start), end):
            # Someone deleted the group if its commits still had time to run, or may have had.
            still_for = observed.now - np.fmin(first_seen[pair[line]], since)
            left = observed.commit_retention - still_for if np.isnan(expiry[pair[line]]) else expiry[pair[line]]
            lost = Range(max(covered, start), end, np.fmax(since, edges.first[row]), edges.below_end[row])
            recorder.unread(line, lost, LossCause.OFFSETS if left <= 0 else None, Recovery.AWAITED)


def _to_last_end(recorder: Recorder, last: LastOffsets, line: int, start: int, observed_at: Floats) -> Range:
    since = times.earliest(recorder.commits, line, had_unread=True)
    return Range(start, int(last.end[line]), since, observed_at[recorder.index.pair[line]])


def _first_unread(last: LastOffsets, line: int) -> int:
    return int(max(last.covered[line], last.start[line]))


def _holds_a_record(last: LastOffsets, line: int, start: int, end: int) -> bool:
    """One offset may be a marker."""
    return end - start >= (1 if last.batch[line] >= Batch.RECORDS else 2)
