"""Each pair's recent pace, from a few samples spread over a quarter of its window."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.arrays.table import push
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.pace import reference_sample
from kafka_headroom.watch.activity import Activity
from kafka_headroom.watch.ages import Ages
from kafka_headroom.watch.reading import Reading
from kafka_headroom.watch.state import PACE_SAMPLES


@dataclass(frozen=True)
class Pace:
    """One value for each commit. 1 holds its ground, 0 stands still, NaN is not known yet."""

    in_time: Floats  # seconds of the log read in a second
    in_offsets: Floats  # offsets read for each one written
    offsets_per_second: Floats
    known: Flags  # for each pair


def measure(reading: Reading, activity: Activity, ages: Ages, window: Floats, now: float) -> Pace:
    """`window` is each pair's shortest."""
    roster = reading.roster
    pairs, state, pair = roster.pairs, roster.commits, reading.pair
    front = np.minimum(roster.runs.least(ages.safe), now)
    _sample(reading, activity, np.where(roster.runs.any(~ages.proven), np.nan, front), window, now)

    span, each = periods.pace_span(window), np.arange(len(window))
    timed = np.where(np.isnan(pairs.sample_front), np.nan, pairs.sample_time)
    sample = reference_sample(timed, now, span)
    elapsed = _after_warm_up(now - timed[each, sample], window)
    in_time = (front - pairs.sample_front[each, sample]) / elapsed
    # Near the screen, ages are too rough to show a trend, and too small to matter.
    close_behind = now - front <= 2 * periods.screen(reading.limits.age_window[roster.topic_of_pair])
    sample = reference_sample(pairs.sample_time, now, span)
    elapsed = _after_warm_up(now - pairs.sample_time[each, sample], window)
    in_time[close_behind & (elapsed > 0)] = 1

    then = np.arange(len(pair)), sample[pair]
    read = np.where(np.isnan(elapsed)[pair], np.nan, reading.offset - state.sample_offset[then])
    written = read + reading.unread - state.sample_unread[then]
    with np.errstate(divide="ignore", invalid="ignore"):
        in_offsets = np.where((written <= 0) | ((reading.unread == 0) & (read >= 0)), 1, read / written)
    still = activity.stalled | activity.stopped[pair]
    return Pace(
        in_time=np.where(still, 0, in_time[pair]),
        in_offsets=np.where(still, 0, in_offsets),
        offsets_per_second=np.where(still, 0, read / elapsed[pair]),
        known=elapsed > 0,
    )


def _after_warm_up(elapsed: Floats, window: Floats) -> Floats:
    return np.where((elapsed >= periods.warm_up(window)) & (elapsed > 0), elapsed, np.nan)


def _sample(reading: Reading, activity: Activity, front: Floats, window: Floats, now: float) -> None:
    roster = reading.roster
    pairs, state, pair = roster.pairs, roster.commits, reading.pair
    state.sample_offset[reading.first_sight] = reading.offset[reading.first_sight, None]
    state.sample_unread[reading.first_sight] = reading.unread[reading.first_sight, None]

    idle = activity.stopped | roster.runs.any(activity.stalled)
    resumed = reading.complete & pairs.idle & ~idle
    pairs.resumed_at[resumed], pairs.resumed_front[resumed] = now, front[resumed]
    np.copyto(state.resumed_offset, reading.offset, where=resumed[pair] | reading.first_sight)
    np.copyto(state.resumed_unread, reading.unread, where=resumed[pair] | reading.first_sight, casting="same_kind")
    np.copyto(pairs.idle, idle, where=reading.complete)

    # What came before a first waking or a rewind says nothing of the reader that there is now.
    far_back = reading.rewound & (reading.offset_before - reading.offset > 2 * activity.usual_advance)
    starts_over = activity.woke | roster.runs.any(far_back)
    pairs.resumed_at[pairs.idle | starts_over] = np.nan
    recovered = now - pairs.resumed_at >= periods.recovery_time(window)
    pairs.sample_time[starts_over | recovered] = np.nan
    pairs.sample_time[recovered, 0] = pairs.resumed_at[recovered]
    pairs.sample_front[recovered, 0] = pairs.resumed_front[recovered]
    np.copyto(state.sample_offset[:, 0], state.resumed_offset, where=recovered[pair])
    np.copyto(state.sample_unread[:, 0], state.resumed_unread, where=recovered[pair])
    pairs.resumed_at[recovered] = np.nan

    spacing = periods.pace_span(window) / (PACE_SAMPLES - 1)
    first_front = np.isnan(pairs.sample_front[:, 0]) & np.isnan(pairs.sample_time[:, 1]) & ~np.isnan(front)
    due = reading.complete & (~(now - pairs.sample_time[:, 0] < spacing) | first_front)
    lines, commits = np.flatnonzero(due), np.flatnonzero(due[pair])
    push(pairs.sample_time, lines, now)
    push(pairs.sample_front, lines, front[lines])
    push(state.sample_offset, commits, reading.offset[commits])
    push(state.sample_unread, commits, reading.unread[commits])
