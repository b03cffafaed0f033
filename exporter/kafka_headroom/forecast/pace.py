"""Each pair's recent pace, from a few samples spread over a quarter of its window. Only what was read is progress."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.samples import reference_sample
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.forecast import periods, samples
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.losses.overtaking import Overtakings
from kafka_headroom.forecast.moves import Moves
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.samples import CommitSamples, PairSamples
from kafka_headroom.model.poll.observation import Ages

CLEAR_GAIN = 1.5  # a pace that gets a reader away from the log start before the next segment goes


@dataclass(frozen=True)
class Pace(ReadOnly):
    """One value for each commit. 1 holds its ground, 0 stands still, NaN is not known yet."""

    in_time: Floats  # seconds of the log read in a second
    in_offsets: Floats  # offsets read for each one written
    offsets_per_second: Floats
    known: Flags  # for each pair
    idle: Flags  # for each pair: stopped or stalled, when it was last read in full
    oldest_unread: Floats  # for each pair: that record's timestamp
    still_losing: Flags  # it was overtaken of late, and has not shown that it can get away


def update(
    pairs: PairSamples,
    commits: CommitSamples,
    progress: Progress,
    moves: Moves,
    activity: Activity,
    overtakings: Overtakings,
    ages: Ages,
    window: Floats,
    now: float,
) -> Pace:
    """`window` is each pair's shortest."""
    seen, pair, by_pair = progress.seen, progress.pair, progress.by_pair
    lag = np.where(seen.known, seen.end - seen.past_markers, np.nan)
    oldest_unread = np.minimum(by_pair.least(np.where(np.isnan(ages.likely), ages.safe, ages.likely)), now)
    # Below the log start the oldest unread record is the log's first, which retention moves and not the reader.
    reached = np.where(by_pair.any(~ages.proven | (seen.past_markers < seen.start)), np.nan, oldest_unread)
    caught_up = now - reached <= ages.young
    samples.note_resumptions(pairs, commits, progress, activity, reached, lag, caught_up & ~activity.idle, window, now)
    samples.start_over(pairs, progress, moves, activity, overtakings, window, now)
    samples.take_samples(pairs, commits, progress, activity, reached, lag, window, now)

    # Progress shows only in commits, so it is measured up to the last one.
    until = np.where(activity.idle, now, np.fmin(np.maximum(activity.pairs.committed_at, oldest_unread), now))
    sample, _, reading = _span(np.where(np.isnan(pairs.oldest_unread), np.nan, pairs.time), until, window, now)
    in_time = (reached - pairs.oldest_unread[np.arange(len(window)), sample]) / reading
    sample, elapsed, reading = _span(pairs.time, until, window, now)
    then = np.arange(len(pair)), sample[pair]
    read = seen.offset - commits.offset[then]
    read_rate, write_rate = read / reading[pair], (read + lag - commits.unread[then]) / elapsed[pair]
    with np.errstate(divide="ignore", invalid="ignore"):
        in_offsets = np.where((write_rate <= 0) | ((lag == 0) & (read_rate >= 0)), 1, read_rate / write_rate)

    # The ages of young records are too rough to show a trend, which matters only for a group that keeps losing.
    lost_of_late, young = now - pairs.lost_at < window, caught_up & (elapsed > 0)
    in_time[young] = np.where(lost_of_late, np.minimum(by_pair.least(in_offsets), 1), 1)[young]
    in_time = np.where(np.isnan(in_time), pairs.last_pace, in_time)
    in_offsets = np.where(np.isnan(in_offsets), pairs.last_pace[pair], in_offsets)
    relapsing = (pairs.failed_run > 0) & (now - pairs.moving_since < samples.believed_after(pairs, window))
    np.copyto(pairs.last_pace, np.where(activity.idle | relapsing, 0, in_time), where=progress.complete)
    still = activity.stalled | (activity.stopped | relapsing)[pair]
    return Pace(
        in_time=np.where(still, 0, in_time[pair]),
        in_offsets=np.where(still, 0, in_offsets),
        offsets_per_second=np.where(still, 0, read_rate),
        known=elapsed > 0,
        idle=pairs.idle,
        oldest_unread=oldest_unread,
        still_losing=(lost_of_late & ~(in_time >= CLEAR_GAIN))[pair],
    )


def _span(times: Floats, until: Floats, window: Floats, now: float) -> tuple[Ints, Floats, Floats]:
    """The sample to measure from, the time since, and the part of it up to `until`. NaN during the warm-up."""
    sample = reference_sample(times, until, periods.pace_span(window))
    since = times[np.arange(len(times)), sample]
    elapsed = np.where((now - since >= periods.warm_up(window)) & (now > since), now - since, np.nan)
    return sample, elapsed, np.where(until - since >= elapsed / 2, until - since, elapsed)
