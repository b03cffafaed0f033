"""What becomes of a lost range that is still in the log: it is read again, or it grows, or retention reaches it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.forecast.losses import times
from kafka_headroom.forecast.losses.open_losses import OpenLosses
from kafka_headroom.forecast.losses.recorder import known_time
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.model.forecast.loss import Loss, LossCause, Recovery
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.poll.index import CommitIndex, PairIndex
from kafka_headroom.model.poll.observation import Basis, Logs, Observation


def follow_commits(rows: OpenLosses, observed: Observation, progress: Progress, jumped: Flags) -> None:
    """`jumped` are the commits that a tool moved forwards, or that the log's start overtook."""
    seen, pairs = progress.seen, progress.seen.index.pairs
    committed = seen.known & (seen.basis == Basis.COMMIT)
    placed = committed & (progress.rewound | progress.first_sight | (progress.basis_before != Basis.COMMIT))
    watched = rows.pairs_with(Recovery.REWOUND)
    watched |= {pairs.names[pair][:2] for pair in np.unique(progress.pair[placed]).tolist()}
    for loss, line in (each for pair in sorted(watched) for each in _with_lines(rows.recoverable_of(pair), seen.index)):
        if loss.recovery is Recovery.REWOUND:
            if line < 0 or jumped[line]:
                rows.change(replace(loss, recovery=None))
            elif committed[line] and seen.offset[line] >= loss.end_offset:
                rows.change(replace(loss, recovery=Recovery.REREAD))
        elif line >= 0 and placed[line]:
            _follow_new_commit(rows, loss, observed, line)


def _follow_new_commit(rows: OpenLosses, loss: Loss, observed: Observation, line: int) -> None:
    seen, first = observed.commits, loss.rewind_offset or 0
    commit = int(seen.offset[line])
    # A member may have read on from where the tool put it, and Kafka's tool commits no leader epoch.
    as_set = seen.epoch[line] < 0 and not observed.members.in_group[seen.index.pair[line]]
    if loss.recovery is Recovery.AWAITED and commit - max(first, seen.start[line]) > seen.end[line] - commit:
        loss = rows.change(replace(_grown(loss, commit, times.latest(observed, line, commit), observed), recovery=None))
    if commit < loss.end_offset:
        if as_set and commit > max(first, seen.start[line]):
            skipped, loss = rows.split(loss, commit)
            rows.change(replace(skipped, recovery=None))
        else:
            loss = replace(loss, rewind_offset=max(first, int(seen.start[line])))
        rows.change(replace(loss, recovery=Recovery.REWOUND))


def follow_expired(rows: OpenLosses, observed: Observation) -> Flags:
    """A group without commits will skip what is written meanwhile too. Returns the pairs that have such a row."""
    logs, pairs = observed.logs, observed.commits.index.pairs
    expired = np.zeros(len(pairs), np.bool_)
    for key in rows.pairs_with(Recovery.AWAITED) & pairs.line.keys():
        pair = pairs.line[key]
        for loss in rows.recoverable_of(key):
            if loss.recovery is Recovery.AWAITED and loss.cause is LossCause.OFFSETS and _same_topic(loss, pairs, pair):
                expired[pair] = True
                row = logs.topology.rows_at(observed.topic_of_pair[[pair]], np.array([loss.partition]))[0]
                if row >= 0 and logs.end[row] > loss.end_offset and not observed.members.in_group[pair]:
                    rows.change(_grown(loss, int(logs.end[row]), observed.edges.below_end[row], observed))
    return expired


def follow_logs(rows: OpenLosses, logs: Logs, start: Ints, moved: Flags, watched: NameFilter) -> None:
    """A range stops being recoverable as retention reaches it, or when the log that held it is gone."""
    topology = logs.topology
    changed = {topology.topics[topic] for topic in np.unique(topology.topic_of_row[moved]).tolist()}
    for loss in rows.recoverable():
        topic = topology.topic_index.get(loss.topic)
        if topic is None or topology.topic_ids[topic] != loss.topic_id:
            if watched.allows(loss.topic):
                rows.change(_gone(loss))
        elif loss.topic in changed and loss.partition < len(of_topic := topology.rows_of(loss.topic)):
            _follow_log(rows, loss, int(start[row := of_topic[loss.partition]]), int(logs.truncated_to[row]))


def _follow_log(rows: OpenLosses, loss: Loss, start: int, cut: int) -> None:
    first = loss.rewind_offset or 0
    if first < cut < loss.end_offset:
        loss, tail = rows.split(loss, cut)
        rows.change(_gone(tail))
    # A group that was rewound stays ahead of the start, or follow_commits says that it did not.
    overtaken = loss.recovery is not Recovery.REWOUND and start > first
    if 0 <= cut <= first or (overtaken and start >= loss.end_offset):
        rows.change(_gone(loss))
    elif overtaken:
        rows.change(replace(loss, rewind_offset=start))


def _gone(loss: Loss) -> Loss:
    return replace(loss, rewind_offset=None, recovery=None)


def _grown(loss: Loss, end: int, last_time: float, observed: Observation) -> Loss:
    return replace(loss, end_offset=end, last_record_time=known_time(last_time), last_seen=observed.time)


def _same_topic(loss: Loss, pairs: PairIndex, pair: int) -> bool:
    return pairs.topic_ids[pair] == loss.topic_id


def _with_lines(losses: list[Loss], index: CommitIndex) -> Iterator[tuple[Loss, int]]:
    """The rows of one pair, each with its commit's line or -1."""
    for loss in losses:
        pair, line = index.pairs.line.get((loss.group, loss.topic), -1), -1
        if pair >= 0 and _same_topic(loss, index.pairs, pair):
            first, last = index.by_pair.bounds[pair : pair + 2]
            line = int(first + np.searchsorted(index.partition[first:last], loss.partition))
            line = line if line < last and index.partition[line] == loss.partition else -1
        yield loss, line
