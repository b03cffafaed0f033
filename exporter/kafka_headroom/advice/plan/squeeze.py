"""The risk that each reader would have under lower limits, by the thresholds of the alerts."""

import numpy as np

from kafka_headroom.advice.subject import Subject
from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.forecast.risk import risk_of_each_cause, used_ratio
from kafka_headroom.model.audit.outage import Squeezed
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.forecast.consumer import Cause, Risk, State
from kafka_headroom.model.forecast.snapshot import Deadlines, Pairs


def squeezed(subject: Subject, after: Limits) -> tuple[list[Squeezed], list[str]]:
    """Those at risk by a limit that falls, nearest deadline first; and the groups of which that cannot be told."""
    outages, topic, before = subject.outages, subject.topic.name, subject.limits
    readers, now = outages.readers, outages.snapshot.pairs.deadlines
    own = np.flatnonzero(readers.topic == outages.topology.topic_index[topic])
    pair = readers.pair[own]
    headroom, window = np.full((2, len(Cause), len(own)), np.nan)
    applies = np.zeros(headroom.shape, np.bool_)
    with np.errstate(divide="ignore", invalid="ignore"):
        if after.retention_seconds < before.retention_seconds:
            age = np.fmax(readers.lag_seconds[own], (now.window - now.headroom)[Cause.TIME, pair])
            headroom[Cause.TIME], window[Cause.TIME] = after.retention_seconds - age, after.retention_seconds
            applies[Cause.TIME] = True
        if after.retention_bytes < before.retention_bytes:
            limit = np.full(len(outages.topology.topics), after.retention_bytes)
            headroom[Cause.SIZE] = readers.size_headroom(limit)[own]
            window[Cause.SIZE] = after.retention_bytes / np.float64(outages.load(topic).bytes_per_second)
            applies[Cause.SIZE] = after.retention_bytes > 0
        headroom, window = np.maximum(headroom, 0), np.maximum(window, 0.001)
        stretch = _stretch(readers.pairs, pair)
        if watched := subject.watched:
            lines = _lines(watched, topic)
            line = np.array([lines.get(readers.group(reader), -1) for reader in own.tolist()], np.int64)
            stretch[line >= 0] = _stretch(watched, line[line >= 0])
        left = np.where(
            np.isinf(stretch) & (headroom > 0), np.inf, headroom * np.where(np.isfinite(stretch), stretch, 1)
        )
    risks = risk_of_each_cause(
        Deadlines(applies, np.zeros(0, np.int64), headroom, window, left, used_ratio(headroom, window))
    )
    found = []
    for at in np.flatnonzero((risks < Risk.UNKNOWN).any(axis=0)).tolist():
        cause = Cause(int(np.lexsort((headroom[:, at], risks[:, at]))[0]))
        paced = np.nan if np.isnan(stretch[at]) else float(left[cause, at])
        found.append(Squeezed(readers.group(own[at]), cause, Risk(risks[cause, at]), float(headroom[cause, at]), paced))
    # A group that holds the topic without any commit has no deadline under any limit.
    committed = ~np.isin(
        [readers.group(reader) for reader in own.tolist()], [group for group, _ in outages.logs.without_commits]
    )
    untold = own[(applies & np.isnan(headroom)).any(axis=0) & committed]
    return sorted(found, key=lambda each: each.headroom_seconds), [readers.group(reader) for reader in untold.tolist()]


def unseen_readers(subject: Subject) -> list[str]:
    """The groups that the exporter has on the topic, and that this poll did not find."""
    if not subject.watched:
        return []
    found = {group for group, _, _ in subject.snapshot.pairs.names}
    return sorted(_lines(subject.watched, subject.topic.name).keys() - found)


def _lines(pairs: Pairs, topic: str) -> dict[str, int]:
    own = (line for line in pairs.riskiest_first.tolist() if pairs.names[line][1] == topic and not pairs.stale[line])
    return {pairs.names[line][0]: line for line in own}


def _stretch(pairs: Pairs, pair: Ints) -> Floats:
    """Time to loss for each second of headroom: 1 standing still, infinite keeping up, NaN without a pace."""
    now, state, causes = pairs.deadlines, pairs.state[pair], [Cause.TIME, Cause.SIZE]
    left, headroom, window = (each[causes][:, pair] for each in (now.time_to_loss, now.headroom, now.window))
    # A backlog that drains within today's headroom is given the whole window, which says nothing of a shorter one.
    telling = np.isfinite(headroom) & (headroom > 0) & (left != window)
    measured = np.fmin.reduce(np.where(telling, np.maximum(left / headroom, 1), np.nan), axis=0)
    by_state = np.select([state == State.KEEPING_UP, state == State.ACTIVE], [np.inf, np.nan], 1)
    return np.where(np.isnan(measured), by_state, measured)
