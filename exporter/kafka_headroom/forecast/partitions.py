"""Each partition's own lag, deadline and member, for a closer look at one group."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Codes, Flags, Floats, Ints, pick
from kafka_headroom.arrays.runs import repeat_number
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.partition import PartitionStatus
from kafka_headroom.model.poll.observation import Basis, Observation

COMMITS_ELSEWHERE = 2  # one that stood still while its neighbours committed this often is not merely slow to commit
_CAUSES = {int(cause): cause for cause in Cause}
_FLAGS = {0.0: False, 1.0: True}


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
    pair, row = _rows_of_pairs(observed)
    partition = logs.topology.partition_of_row[row]
    line, start, end = index.find(pair, partition), logs.start[row], logs.end[row]
    counts, empty = pick(counted, line, False), (start == end) & (start >= 0)

    def each(of_lines: NDArray[Any], if_empty: float) -> Floats:
        return np.where(counts, pick(of_lines.astype(np.float64), line, np.nan), np.where(empty, if_empty, np.nan))

    committed = pick(np.where(seen.basis == Basis.COMMIT, np.maximum(seen.offset, seen.cut_off), -1), line, -1)
    unread, seconds = np.where(counts, pick(lag, line, -1), np.where(empty, 0, -1)), each(headroom, np.inf)
    # An unknown deadline comes after those that are known, and before those that never come.
    order = np.lexsort((-np.maximum(unread, 0), np.nan_to_num(seconds), np.isnan(seconds), np.isinf(seconds)))
    places = [
        (*index.pairs.names[at][:2], number)
        for at, number in zip(pair[order].tolist(), partition[order].tolist(), strict=True)
    ]
    columns = (
        *(_or_none(offsets[order]) for offsets in (start, committed, end, unread)),
        each(lag_seconds, 0)[order].tolist(),
        map(_CAUSES.get, np.where(counts, pick(cause, line, -1), -1)[order].tolist()),
        seconds[order].tolist(),
        map(_FLAGS.get, each(np.where(maybe_stalled, np.nan, stalled), 0)[order].tolist()),
        map(members.get, places),
    )
    return [PartitionStatus(*place, *values) for place, *values in zip(places, *columns, strict=True)]


def _rows_of_pairs(observed: Observation) -> tuple[Ints, Ints]:
    """Each pair once for each partition of its topic, and that partition's row."""
    topology, topic = observed.logs.topology, observed.topic_of_pair
    pair = np.repeat(np.arange(len(topic)), np.maximum(topology.partitions_of(topic), 0))
    return pair, topology.first_row[topic[pair]] + repeat_number(pair)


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
    # A member with a backlog may read its partitions in turn.
    others_keep_up = progress.by_pair.any(advanced) & ~progress.by_pair.any(advanced & ~(lag_seconds <= stall_time))
    stalled = activity.stalled | (waiting & (others_keep_up & (activity.pairs.commits_seen >= COMMITS_ELSEWHERE))[pair])
    return stalled, waiting & ~stalled


def _or_none(offsets: Ints) -> list[int | None]:
    return [offset if offset >= 0 else None for offset in offsets.tolist()]
