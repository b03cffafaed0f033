"""Losses at the log's start, and the jumps over unread records that follow them or that a tool makes."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.logs import LogHistory
from kafka_headroom.forecast.losses import times
from kafka_headroom.forecast.losses.recorder import CommitLosses, Range, Recorder
from kafka_headroom.forecast.losses.rules import Evidence, cause_of_deletion, judge
from kafka_headroom.forecast.moves import Moves
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.forecast.loss import Certainty, LossCause
from kafka_headroom.model.poll.observation import Basis, LimitColumns, Observation

BRIEF_STOP = 0.1  # of the window: a shorter one, such as a deploy, says nothing of the hours that were not watched


@dataclass(frozen=True)
class Outlook(ReadOnly):
    """For each pair, by time and size, as of the last poll at which it was read in full."""

    headroom: Floats
    time_to_loss: Floats
    used_ratio: Floats


@dataclass(frozen=True)
class Overtakings(ReadOnly):
    """For each commit."""

    overtaken: Flags  # it jumped over the log start
    unwatched: Flags  # it may have, while polls were missed


def record(
    recorder: Recorder,
    observed: Observation,
    progress: Progress,
    moves: Moves,
    activity: Activity,
    outlook: Outlook,
    logs: LogHistory,
    limits: LimitColumns,
    *,
    one_shot: bool,
) -> Overtakings:
    """`limits` is by pair. `one_shot` awaits no commit and keeps no rows."""
    commits, seen, now = recorder.commits, progress.seen, observed.now
    commits.began_below_start |= (progress.appeared & ~observed.members.external & observed.members.all_listed_before)[
        progress.pair
    ]
    commits.began_below_start[seen.known & (progress.covered >= seen.start)] = False
    lines = np.flatnonzero(seen.known & (progress.covered_before < seen.start) & (seen.basis != Basis.HELD))
    evidence = _evidence(lines, recorder, observed, progress, moves, activity, outlook, limits, one_shot=one_shot)
    verdict = judge(evidence)
    commits.proven[seen.known] = False
    commits.proven[lines[verdict.proven]] = True
    _note_unread_starts(commits, progress, observed.members.all_listed_before)
    flags = np.zeros((2, len(seen.row)), np.bool_)
    flags[:, lines] = verdict.overtaken, evidence.unwatched & evidence.moved
    if one_shot:
        return Overtakings(*flags)

    recorded_to = commits.recorded_to[lines]
    unrecorded = recorded_to < evidence.start
    for certainty, found, first, last in (
        (
            Certainty.SUSPECTED,
            verdict.overtaken & (recorded_to < verdict.overtaken_to),
            evidence.covered_before,
            verdict.overtaken_to,
        ),
        (Certainty.PROVEN, verdict.proven & (unrecorded | ~evidence.was_proven), evidence.covered, evidence.start),
        (Certainty.SUSPECTED, verdict.doubtful & unrecorded, evidence.covered, evidence.start),
    ):
        for line, start, end in np.column_stack([lines, first, last])[found].tolist():
            cause = _cause(line, commits.first_unread_time[line], progress, logs, limits, now)
            since = _earliest(commits, progress, line)
            # Records that came and went between two looks, and sooner than their time, were stamped in the past.
            if not _had_unread(progress, line) and cause in (LossCause.TIME, None):
                since = since if now - since >= limits.seconds[progress.pair[line]] else np.nan
            recorder.deleted(line, Range(start, end, since, times.latest(observed, line, end)), certainty, cause)
    jumped = moves.by_tool | (moves.began_at_end & ~observed.members.drains[progress.pair])
    _record_skips(recorder, observed, progress, np.union1d(lines[verdict.skipped], np.flatnonzero(jumped)))

    # A group that was rewound keeps the time of the record that it had got to, as does one that rests one short.
    reached = np.where(progress.never_read == 0, now, np.where(progress.rereading, np.nan, observed.ages.safe))
    reached[seen.probably_read & ~progress.moved & ~np.isnan(commits.first_unread_time)] = np.nan
    awaiting_verdict = (progress.covered < seen.start) & ~commits.proven
    np.copyto(commits.first_unread_time, reached, where=~np.isnan(reached) & ~awaiting_verdict)
    return Overtakings(*flags)


def _evidence(
    lines: Ints,
    recorder: Recorder,
    observed: Observation,
    progress: Progress,
    moves: Moves,
    activity: Activity,
    outlook: Outlook,
    limits: LimitColumns,
    *,
    one_shot: bool,
) -> Evidence:
    seen, pair = progress.seen, progress.pair[lines]
    unseen_for, stall_time = observed.now - progress.observed_before[pair], activity.stall_time[pair]
    batch = np.where(progress.moved[lines], progress.batch_before[lines], seen.batch[lines])
    brief_stop = activity.was_idle[lines] & (outlook.used_ratio[pair] < BRIEF_STOP)
    left = np.where(brief_stop, np.inf, outlook.time_to_loss[pair])
    return Evidence(
        start=seen.start[lines],
        covered=progress.covered[lines],
        covered_before=progress.covered_before[lines],
        commit=seen.offset[lines],
        moved=progress.moved[lines],
        start_before=progress.start_before[lines],
        end_before=progress.end_before[lines],
        written_of_late=observed.logs.offsets_per_second[seen.row[lines]] * stall_time,
        leapt=moves.leapt[lines],
        will_commit=activity.will_commit[lines] & (not one_shot),
        was_idle=activity.was_idle[lines] | moves.by_tool[lines],
        was_proven=recorder.commits.proven[lines],
        unwatched=(unseen_for > stall_time) & (outlook.headroom[pair] < unseen_for),
        was_due=left <= unseen_for,
        was_near_due=left < 2 * unseen_for,
        saw_record=(batch >= Batch.RECORDS) & ~moves.one_short[pair],
        began_below_start=recorder.commits.began_below_start[lines],
        purged_by_reader=limits.repartition[pair],
        drains=observed.members.drains[pair],
    )


def _record_skips(recorder: Recorder, observed: Observation, progress: Progress, lines: Ints) -> None:
    start, commit = np.maximum(progress.seen.start, progress.covered_before)[lines], progress.seen.offset[lines]
    for line, first, last in np.column_stack([lines, start, commit])[start < commit].tolist():
        recorder.commits.note_skipped(line, first, last, progress.seen.start[line])
        since = np.fmax(_earliest(recorder.commits, progress, line), observed.edges.first[progress.seen.row[line]])
        recorder.unread(line, Range(first, last, since, times.latest(observed, line, last)), LossCause.SKIPPED)


def _had_unread(progress: Progress, line: int) -> bool:
    return bool(progress.covered_before[line] < progress.end_before[line])


def _earliest(commits: CommitLosses, progress: Progress, line: int) -> float:
    """A commit that has gone back has older records before it than the one that was remembered."""
    return (
        np.nan if progress.recovering[line] else times.earliest(commits, line, had_unread=_had_unread(progress, line))
    )


def _note_unread_starts(commits: CommitLosses, progress: Progress, just_made: bool) -> None:
    """A group that begins near the log's end has not read what lies before. `just_made` is of commits that appear."""
    seen, back = progress.seen, progress.recovering
    commits.skipped_to[back] = np.where(seen.offset[back] > commits.skipped_from[back], seen.offset[back], -1)
    appeared = progress.first_sight & (seen.truncated_to < 0) & (just_made | (seen.basis != Basis.COMMIT))
    lines = np.flatnonzero(appeared | (progress.moved & (progress.basis_before != Basis.COMMIT)))
    first, last, start = np.maximum(progress.covered_before, seen.start)[lines], seen.offset[lines], seen.start[lines]
    near_end = seen.end[lines] - last < last - first
    commits.note_skipped(lines[near_end], first[near_end], last[near_end], start[near_end])


def _cause(
    line: int, first_unread_time: float, progress: Progress, logs: LogHistory, limits: LimitColumns, now: float
) -> LossCause | None:
    pair, row = progress.pair[line], progress.seen.row[line]
    had_unread = _had_unread(progress, line) and not np.isnan(first_unread_time)
    # Failing that record's own time there is that of the log's oldest, and those deleted were no younger.
    age = now - float(first_unread_time if had_unread else np.fmin(first_unread_time, logs.oldest[row]))
    size = float(logs.size[row]) if logs.size[row] >= 0 and not limits.tiered[pair] else np.nan
    return cause_of_deletion(age, bool(had_unread), limits.seconds[pair], size, limits.bytes[pair])
