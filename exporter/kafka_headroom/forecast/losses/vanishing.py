"""Losses that leave the log's start alone: a lost tail, a deleted topic, and commits that are gone."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.losses.open_losses import OpenLosses
from kafka_headroom.forecast.losses.recorder import Recorder
from kafka_headroom.forecast.offsets import LastOffsets
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.forecast.loss import Certainty, LossCause
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.poll.observation import CommitOffsets, Logs


def record_truncations(recorder: Recorder, seen: CommitOffsets, last: LastOffsets, was_idle: Flags) -> None:
    """A group that was reading may have read the tail without committing it."""
    for line in np.flatnonzero(seen.truncated_to >= 0).tolist():
        cut, commit = int(seen.truncated_to[line]), int(max(seen.offset[line], seen.cut_off[line]))
        in_old_log = 0 <= seen.epoch[line] <= last.end_epoch[line] and commit != last.cut_off[line]
        start = max(cut, _first_unread(last, line), commit if in_old_log else -1)
        if _holds_a_record(last, line, start, int(last.end[line])):
            proven = was_idle[line] and commit in (last.offset[line], last.cut_off[line])
            certainty = Certainty.PROVEN if proven else Certainty.SUSPECTED
            recorder.gone(line, start, int(last.end[line]), certainty, LossCause.TRUNCATED)
        # Offsets that the ledger has as deleted will be used again.
        recorder.commits.generation[line] += cut < last.start[line]


def record_deleted_topics(recorder: Recorder, lines: Flags, last: LastOffsets, left_behind: Flags) -> None:
    """Only suspected, so that a planned deletion does not page. `left_behind` is for each pair."""
    for line in np.flatnonzero(lines & (last.offset >= 0) & ~left_behind[recorder.index.pair]).tolist():
        if _holds_a_record(last, line, start := _first_unread(last, line), end := int(last.end[line])):
            recorder.gone(line, start, end, Certainty.SUSPECTED, LossCause.TOPIC_DELETED)


def record_vanished(
    recorder: Recorder, gone: Flags, row: Ints, last: LastOffsets, activity: Activity, logs: LogHistory, expiry: Floats
) -> None:
    """Commits that are gone although their topic is not. `expiry` is the time that each pair's still had."""
    pair, idle = recorder.index.pair, activity.commits.idle
    for line in np.flatnonzero(gone & (row >= 0) & (last.offset >= 0) & ~activity.pairs.left_behind[pair]).tolist():
        covered, start = int(last.covered[line]), int(logs.start[row[line]])
        if idle[line] and _holds_a_record(last, line, covered, start):  # the exporter was away for long enough
            recorder.deleted(line, covered, start, Certainty.SUSPECTED, None)
        # What was written after a group was deleted is nothing to it, and we cannot tell when that was.
        end = int(last.end[line] if last.end[line] > start or not idle[line] else logs.end[row[line]])
        if _holds_a_record(last, line, max(covered, start), end):
            # Someone deleted the group if its commits still had time to run.
            recorder.unread(line, max(covered, start), end, None if expiry[pair[line]] > 0 else LossCause.OFFSETS)


def follow_logs(rows: OpenLosses, logs: Logs, start: Ints, moved: Flags, watched: NameFilter) -> None:
    """A range stops being recoverable as retention reaches it, or when the log that held it is gone."""
    topology = logs.topology
    changed = {topology.topics[topic] for topic in np.unique(topology.topic_of_row[moved]).tolist()}
    for loss in rows.recoverable():
        topic = topology.topic_index.get(loss.topic)
        if topic is None or topology.topic_ids[topic] != loss.topic_id:
            if watched.allows(loss.topic):
                rows.follow_log_start(loss, None)
        elif loss.topic in changed and loss.partition < len(of_topic := topology.rows_of(loss.topic)):
            row = of_topic[loss.partition]
            if 0 <= (cut := int(logs.truncated_to[row])) <= (loss.rewind_offset or 0):
                rows.follow_log_start(loss, None)
            else:
                rows.follow_log_start(rows.split(loss, cut) if 0 <= cut < loss.end_offset else loss, int(start[row]))


def _first_unread(last: LastOffsets, line: int) -> int:
    return int(max(last.covered[line], last.start[line]))


def _holds_a_record(last: LastOffsets, line: int, start: int, end: int) -> bool:
    """One offset may be a marker."""
    return end - start >= (1 if last.batch[line] >= Batch.RECORDS else 2)
