"""When offsets count as lost, and to what. Every array has one value for each commit."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.model.forecast.loss import LossCause


@dataclass(frozen=True)
class Evidence:
    """Only for commits whose log start lies above what they had covered at the previous look."""

    start: Ints  # read before the commit
    covered: Ints  # the highest offset ever committed, or reached over markers
    covered_before: Ints
    commit: Ints
    moved: Flags
    start_before: Ints
    end_before: Ints
    written_of_late: Floats  # offsets, in about the time between two of its commits
    leapt: Flags  # further than its reader can have read
    will_commit: Flags  # it is reading, so its next commit may yet cover the gap
    was_idle: Flags  # stopped or stalled at the previous look
    was_proven: Flags
    unwatched: Flags  # polls were missed for longer than its headroom, so the start was bound to pass the old commit
    was_due: Flags  # at the pace that it had at the previous look, it has lost records by now
    was_near_due: Flags  # the same within twice the time
    saw_record: Flags  # the first offset not covered was seen to be a record, and the client's commits are exact
    began_below_start: Flags  # its pair's first commit appeared there, so it may never have wanted those records
    purged_by_reader: Flags  # Streams deletes its repartition topics up to its commits
    drains: Flags  # its client goes on from the log's start


@dataclass(frozen=True)
class Verdict:
    proven: Flags  # [covered, start)
    doubtful: Flags  # the same, but only suspected
    overtaken: Flags  # suspected: [covered_before, overtaken_to)
    overtaken_to: Ints
    skipped: Flags  # suspected: [start, commit)


def judge(seen: Evidence) -> Verdict:
    committed_below_start = seen.moved & (seen.commit < seen.start_before)
    gone = (seen.covered < seen.start) & (~seen.will_commit | committed_below_start | (seen.was_proven & ~seen.moved))
    lone_offset = (seen.start - seen.covered == 1) & ~seen.saw_record

    # A live consumer resets and commits between two polls, which leaves only a leap over the log start.
    passed_to = np.where(seen.start <= seen.commit, seen.start, seen.start_before)
    passed = seen.moved & (seen.covered_before < passed_to) & (passed_to <= seen.commit) & ~seen.purged_by_reader
    passed &= (passed_to - seen.covered_before > 1) | seen.saw_record
    suspect = np.where(seen.unwatched, seen.was_due | (seen.leapt & seen.was_near_due), seen.was_idle | seen.leapt)
    overtaken = passed & (seen.was_proven | suspect)

    # A slow reader that resets to the end has fallen behind again by its next commit.
    had_backlog = (seen.start < seen.end_before) | (seen.covered_before < seen.start_before)
    short_of_end = seen.end_before - seen.commit
    near_end = (short_of_end < seen.commit - seen.start) & (~seen.was_idle | (short_of_end <= seen.written_of_late))
    return Verdict(
        proven=gone & ~lone_offset & ~seen.began_below_start,
        doubtful=gone & np.where(lone_offset, ~seen.purged_by_reader, seen.began_below_start),
        overtaken=overtaken,
        overtaken_to=passed_to,
        skipped=overtaken & had_backlog & ((short_of_end <= 0) | near_end) & (seen.commit > seen.start) & ~seen.drains,
    )


def cause_of_deletion(age: float, age_is_proven: bool, retention: float, size: float, limit: float) -> LossCause | None:
    """`age` is that of the first record deleted. NaN is unknown, and an infinite limit does not apply."""
    if age >= retention:
        return LossCause.TIME
    if size >= limit:  # Kafka never cuts a log to less than the limit
        return LossCause.SIZE
    not_by_time = np.isposinf(retention) or (age_is_proven and age < retention)
    not_by_size = np.isposinf(limit) or size < limit
    return LossCause.DELETED if not_by_time and not_by_size else None
