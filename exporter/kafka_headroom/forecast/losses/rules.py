"""When offsets count as lost, and to what. Every array has one value for each commit."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.model.forecast.loss import LossCause

SUSPICIOUS_LEAP = 2  # times the largest recent advance


@dataclass(frozen=True)
class Evidence:
    """Only for commits whose log start lies above what they had covered at the previous look."""

    start: Ints  # read before the commit
    covered: Ints  # the highest offset ever committed, or reached over markers
    covered_before: Ints
    commit: Ints
    commit_before: Ints  # -1 at first sight
    start_before: Ints
    end_before: Ints
    usual_advance: Floats  # the largest of late, scaled up if we looked away; 0 without any
    will_commit: Flags  # it is reading, so its next commit may yet cover the gap
    was_idle: Flags  # stopped or stalled at the previous look
    was_proven: Flags
    saw_record: Flags  # the first offset not covered was seen to be a record, not a marker
    purged_by_reader: Flags  # Streams deletes its repartition topics up to its commits


@dataclass(frozen=True)
class Verdict:
    proven: Flags  # [covered, start)
    lone_offset: Flags  # the same, but one offset that may have been a transaction marker
    overtaken: Flags  # suspected: [covered_before, start)
    skipped: Flags  # suspected: [start, commit)


def judge(seen: Evidence) -> Verdict:
    moved = (seen.commit_before >= 0) & (seen.commit != seen.commit_before)
    committed_below_start = moved & (seen.commit < seen.start_before)
    gone = (seen.covered < seen.start) & (~seen.will_commit | committed_below_start | (seen.was_proven & ~moved))
    maybe_marker = (seen.start - seen.covered == 1) & ~seen.saw_record

    # A live consumer resets and commits between two polls, which leaves only a leap over the log start.
    was_behind = seen.covered_before < seen.start_before
    leapt = seen.commit - seen.commit_before > SUSPICIOUS_LEAP * seen.usual_advance
    leapt &= (seen.usual_advance > 0) | was_behind
    passed = moved & (seen.covered_before < seen.start) & (seen.start <= seen.commit) & ~seen.purged_by_reader
    passed &= (seen.start - seen.covered_before > 1) | seen.saw_record
    overtaken = passed & (seen.was_idle | seen.was_proven | leapt)
    had_backlog = (seen.start < seen.end_before) | was_behind
    return Verdict(
        proven=gone & ~maybe_marker,
        lone_offset=gone & maybe_marker & ~seen.purged_by_reader,
        overtaken=overtaken,
        skipped=overtaken & had_backlog & (seen.commit >= seen.end_before) & (seen.commit > seen.start),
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
