"""Each partition's own lag, deadline and member, for a closer look at one group."""

import math
from collections.abc import Mapping

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.poll.observation import Basis, Observation

COMMITS_ELSEWHERE = 2  # one that stood still while its neighbours committed this often is not merely slow to commit


def partitions_of(
    observed: Observation,
    progress: Progress,
    activity: Activity,
    advanced: Flags,
    causes: Mapping[Cause, CommitDeadlines],
) -> list[PartitionStatus]:
    """Of every pair's topic, with a commit or without. `advanced` are the commits that were ever seen to."""
    seen, logs, index = progress.seen, observed.logs, progress.seen.index
    counted = seen.known & (seen.basis != Basis.HELD)
    lag_seconds = np.where(counted, np.maximum(observed.now - observed.ages.likely, 0), np.nan)
    lag = np.where(progress.unread > 0, seen.end - np.maximum(seen.offset, seen.start), 0)
    cause, headroom = _nearest(causes, counted, observed.limits.known[observed.topic_of_pair][index.pair])
    stalled, maybe_stalled = _stalls(progress, activity, advanced, lag_seconds)
    members = {
        (group, topic, partition): member
        for group, membership in observed.described.items()
        for member, topic, partitions in membership.assignments
        for partition in partitions
    }
    found = []
    for pair in np.flatnonzero(observed.topic_of_pair >= 0).tolist():
        group, topic, _ = index.pairs.names[pair]
        rows = logs.topology.rows_of(topic)
        lines = index.find(np.full(len(rows), pair), logs.topology.partition_of_row[rows])
        for partition, (row, line) in enumerate(zip(rows.tolist(), lines.tolist(), strict=True)):
            counts, empty = line >= 0 and counted[line], 0 <= logs.start[row] == logs.end[row]
            committed = line >= 0 and seen.basis[line] == Basis.COMMIT
            found.append(
                PartitionStatus(
                    group=group,
                    topic=topic,
                    partition=partition,
                    start_offset=_known(logs.start[row]),
                    committed_offset=_known(max(seen.offset[line], seen.cut_off[line])) if committed else None,
                    end_offset=_known(logs.end[row]),
                    lag_offsets=int(lag[line]) if counts else 0 if empty else None,
                    lag_seconds=float(lag_seconds[line]) if counts else 0 if empty else math.nan,
                    cause=Cause(int(cause[line])) if counts and cause[line] >= 0 else None,
                    headroom_seconds=float(headroom[line]) if counts else math.inf if empty else math.nan,
                    stalled=bool(stalled[line]) if counts and not maybe_stalled[line] else False if empty else None,
                    member=members.get((group, topic, partition)),
                )
            )
    return sorted(found, key=_nearest_first)


def _nearest(causes: Mapping[Cause, CommitDeadlines], counted: Flags, limits_known: Flags) -> tuple[Codes, Floats]:
    """Each commit's cause with the least headroom, or -1. An unknown size does not hide the others."""
    cause, headroom = np.full(len(counted), -1, np.int8), np.where(limits_known, np.inf, np.nan)
    unknown = np.zeros(len(counted), np.bool_)
    for each, deadlines in causes.items():
        lines: Ints = deadlines.lines
        seconds = deadlines.allowance.headroom
        nearer = ~np.isnan(seconds) & (~(seconds >= headroom[lines]) | (cause[lines] < 0))
        cause[lines[nearer]], headroom[lines[nearer]] = each, seconds[nearer]
        unknown[lines] |= np.isnan(seconds) & ((each is not Cause.SIZE) | (cause[lines] < 0))
    return cause, np.where(unknown, np.nan, headroom)


def _stalls(progress: Progress, activity: Activity, advanced: Flags, lag_seconds: Floats) -> tuple[Flags, Flags]:
    """The commits that are stalled, and those that may be. A short look can tell from the pair's other partitions."""
    pair, stall_time = progress.pair, activity.stall_time[progress.pair]
    waiting = ~advanced & ~activity.stopped[pair] & (lag_seconds > stall_time)
    others_keep_up = progress.by_pair.any(advanced & (lag_seconds <= stall_time))
    stalled = activity.stalled | (waiting & (others_keep_up & (activity.pairs.commits_seen >= COMMITS_ELSEWHERE))[pair])
    return stalled, waiting & ~stalled


def _known(offset: int) -> int | None:
    return int(offset) if offset >= 0 else None


def _nearest_first(status: PartitionStatus) -> tuple[bool, bool, float, int]:
    """An unknown deadline comes after those that are known, and before those that never come."""
    seconds = status.headroom_seconds
    return math.isinf(seconds), math.isnan(seconds), 0 if math.isnan(seconds) else seconds, -(status.lag_offsets or 0)
