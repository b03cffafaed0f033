"""How fast each pair is read and written over the last minutes, and when it will have caught up.

The pace looks back much further, so that a page is steady. These rates show soon whether a fix has worked.
"""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, pick
from kafka_headroom.arrays.samples import push, reference_sample
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.status import PairStatus
from kafka_headroom.forecast.tables import PairTable
from kafka_headroom.model.forecast.consumer import Doubt
from kafka_headroom.model.poll.observation import Observation
from kafka_headroom.text.units import MINUTE

SAMPLES = 4
SHORTEST_SPAN = 2 * MINUTE
SHORTEST_WRITES = 20  # seconds: producers write in batches, so a shorter look misleads
COMMITS_IN_SPAN = 5
USUAL_LAG = 10  # seconds: twice the clients' default time between commits


@dataclass
class PairRates(PairTable):
    read: Floats = column(0)  # offsets, since the pair was first seen
    written: Floats = column(0)
    sample_time: Floats = column(np.nan, width=SAMPLES)
    sample_read: Floats = column(0, width=SAMPLES)
    sample_written: Floats = column(0, width=SAMPLES)
    current_at: Floats = column(np.nan)  # the last poll at which its commits showed all that it had read
    gap: Floats = column(np.nan)  # since the one before
    silent: Flags = column(False, np.bool_)  # it reads nothing
    read_rate: Floats = column(np.nan)
    write_rate: Floats = column(np.nan)
    catch_up_seconds: Floats = column(np.nan)


def update(
    pairs: PairRates,
    observed: Observation,
    progress: Progress,
    jumped: Flags,
    activity: Activity,
    status: PairStatus,
    window: Floats,
) -> None:
    """`jumped` are the commits that moved without reading. A pair that cannot be read keeps its last values."""
    seen, by_pair, complete, now = progress.seen, progress.by_pair, progress.complete, observed.now
    lines = np.flatnonzero(progress.moved & ~progress.rewound & ~jumped)
    pairs.read += np.bincount(progress.pair[lines], seen.offset[lines] - progress.offset_before[lines], len(complete))
    pairs.written += by_pair.total(np.where(seen.known & ~progress.first_sight, seen.end - progress.end_before, 0))

    unread = by_pair.any(observed.ages.unread)
    silent = activity.stopped | (activity.idle & ~(now - activity.pairs.committed_at <= activity.stall_time))
    span = np.minimum(np.fmax(SHORTEST_SPAN, COMMITS_IN_SPAN * pairs.gap), periods.pace_span(window))
    _take_samples(pairs, complete & (activity.committed | silent | ~unread), silent, span, now)
    then = np.arange(len(span)), reference_sample(pairs.sample_time, pairs.current_at, span)
    with np.errstate(divide="ignore", invalid="ignore"):
        read = np.where(
            silent, 0, (pairs.read - pairs.sample_read[then]) / (pairs.current_at - pairs.sample_time[then])
        )
        written = (pairs.written - pairs.sample_written[then]) / (now - pairs.sample_time[then])
    read[np.isinf(read) | ~progress.counted] = np.nan
    written[np.isinf(written)] = np.nan
    if (brief := complete & ~(now - pairs.sample_time[then] >= SHORTEST_WRITES)).any():
        of_topics = _of_topics(observed)
        np.copyto(written, of_topics, where=brief & ~np.isnan(of_topics))

    # What arrives between two commits is no backlog.
    usual = np.minimum(np.fmax(USUAL_LAG, 2 * pairs.gap), activity.stall_time)
    close = status.lag_offsets <= usual * np.where(np.isnan(read), written, read) + np.diff(by_pair.bounds)
    with np.errstate(divide="ignore", invalid="ignore"):
        seconds = np.where(activity.idle | (read <= written), np.inf, status.lag_offsets / (read - written))
    seconds[~unread | (close & (status.lag_seconds <= usual) & ~activity.idle)] = 0
    seconds[~progress.counted | (status.doubt == Doubt.UNCOMMITTED)] = np.nan
    for values, fresh in ((pairs.read_rate, read), (pairs.write_rate, written), (pairs.catch_up_seconds, seconds)):
        np.copyto(values, fresh, where=complete)


def _take_samples(pairs: PairRates, current: Flags, silent: Flags, span: Floats, now: float) -> None:
    """They start over when a group begins to read, so that its pause is no part of its rate."""
    pairs.sample_time[current & pairs.silent & ~silent] = np.nan
    np.copyto(pairs.silent, silent, where=current)
    np.copyto(pairs.gap, now - pairs.current_at, where=current)
    pairs.current_at[current] = now
    due = np.flatnonzero(current & ~(now - pairs.sample_time[:, 0] < span / (SAMPLES - 1)))
    push(pairs.sample_time, due, now)
    push(pairs.sample_read, due, pairs.read[due])
    push(pairs.sample_written, due, pairs.written[due])


def _of_topics(observed: Observation) -> Floats:
    """For each pair, its topic's write rate as the collector has it."""
    logs = observed.logs
    rates = np.bincount(logs.topology.topic_of_row, logs.offsets_per_second, len(logs.topology.topics))
    return pick(rates.astype(np.float64), observed.topic_of_pair, np.nan)
