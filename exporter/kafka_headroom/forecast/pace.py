"""Each pair's recent pace, from a few samples spread over a quarter of its window."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.samples import push, reference_sample
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.poll.observation import Ages

SAMPLES = 5


@dataclass
class PairSamples(PairTable):
    time: Floats = column(np.nan, width=SAMPLES)  # newest first
    oldest_unread: Floats = column(np.nan, width=SAMPLES)  # that record's timestamp
    idle: Flags = column(False, np.bool_)
    resumed_at: Floats = column(np.nan)  # a sample from when it moved again after being idle
    resumed_oldest_unread: Floats = column(np.nan)


@dataclass
class CommitSamples(CommitTable):
    offset: Ints = column(-1, np.int64, SAMPLES)  # taken at the pair's sample times
    unread: Floats = column(0, np.float32, SAMPLES)
    resumed_offset: Ints = column(-1, np.int64)
    resumed_unread: Floats = column(0, np.float32)


@dataclass(frozen=True)
class Pace(ReadOnly):
    """One value for each commit. 1 holds its ground, 0 stands still, NaN is not known yet."""

    in_time: Floats  # seconds of the log read in a second
    in_offsets: Floats  # offsets read for each one written
    offsets_per_second: Floats
    known: Flags  # for each pair
    idle: Flags  # for each pair: stopped or stalled, when it was last read in full


def update(
    pairs: PairSamples,
    commits: CommitSamples,
    progress: Progress,
    activity: Activity,
    ages: Ages,
    window: Floats,
    now: float,
) -> Pace:
    """`window` is each pair's shortest."""
    pair, by_pair = progress.pair, progress.by_pair
    oldest_unread = np.minimum(by_pair.least(ages.safe), now)
    proven = np.where(by_pair.any(~ages.proven), np.nan, oldest_unread)
    _restart_samples(pairs, commits, progress, activity, proven, window, now)
    _take_samples(pairs, commits, progress, proven, window, now)

    span, each = periods.pace_span(window), np.arange(len(window))
    timed = np.where(np.isnan(pairs.oldest_unread), np.nan, pairs.time)
    sample = reference_sample(timed, now, span)
    in_time = (oldest_unread - pairs.oldest_unread[each, sample]) / _after_warm_up(now - timed[each, sample], window)
    sample = reference_sample(pairs.time, now, span)
    elapsed = _after_warm_up(now - pairs.time[each, sample], window)
    # The ages of young records are too rough to show a trend, and too small to matter.
    in_time[(now - oldest_unread <= ages.young) & (elapsed > 0)] = 1

    then = np.arange(len(pair)), sample[pair]
    read = np.where(np.isnan(elapsed)[pair], np.nan, progress.seen.offset - commits.offset[then])
    written = read + progress.unread - commits.unread[then]
    with np.errstate(divide="ignore", invalid="ignore"):
        in_offsets = np.where((written <= 0) | ((progress.unread == 0) & (read >= 0)), 1, read / written)
    still = activity.stalled | activity.stopped[pair]
    return Pace(
        in_time=np.where(still, 0, in_time[pair]),
        in_offsets=np.where(still, 0, in_offsets),
        offsets_per_second=np.where(still, 0, read / elapsed[pair]),
        known=elapsed > 0,
        idle=pairs.idle,
    )


def _after_warm_up(elapsed: Floats, window: Floats) -> Floats:
    return np.where((elapsed >= periods.warm_up(window)) & (elapsed > 0), elapsed, np.nan)


def _restart_samples(
    pairs: PairSamples,
    commits: CommitSamples,
    progress: Progress,
    activity: Activity,
    oldest_unread: Floats,
    window: Floats,
    now: float,
) -> None:
    """Drops the samples that say nothing of the reader that there is now."""
    pair, offset, new = progress.pair, progress.seen.offset, progress.first_sight
    commits.offset[new], commits.unread[new] = offset[new, None], progress.unread[new, None]

    idle = activity.stopped | progress.by_pair.any(activity.stalled)
    resumed = progress.complete & pairs.idle & ~idle
    pairs.resumed_at[resumed], pairs.resumed_oldest_unread[resumed] = now, oldest_unread[resumed]
    np.copyto(commits.resumed_offset, offset, where=resumed[pair] | new)
    np.copyto(commits.resumed_unread, progress.unread, where=resumed[pair] | new, casting="same_kind")
    np.copyto(pairs.idle, idle, where=progress.complete)

    far_back = progress.rewound & (progress.offset_before - offset > 2 * activity.usual_advance)
    starts_over = activity.woke | progress.by_pair.any(far_back)
    pairs.resumed_at[pairs.idle | starts_over] = np.nan
    recovered = now - pairs.resumed_at >= periods.recovery_time(window)
    pairs.time[starts_over | recovered] = np.nan
    pairs.time[recovered, 0] = pairs.resumed_at[recovered]
    pairs.oldest_unread[recovered, 0] = pairs.resumed_oldest_unread[recovered]
    np.copyto(commits.offset[:, 0], commits.resumed_offset, where=recovered[pair])
    np.copyto(commits.unread[:, 0], commits.resumed_unread, where=recovered[pair])
    pairs.resumed_at[recovered] = np.nan


def _take_samples(
    pairs: PairSamples, commits: CommitSamples, progress: Progress, oldest_unread: Floats, window: Floats, now: float
) -> None:
    spacing = periods.pace_span(window) / (SAMPLES - 1)
    first_age = np.isnan(pairs.oldest_unread[:, 0]) & np.isnan(pairs.time[:, 1]) & ~np.isnan(oldest_unread)
    due = progress.complete & (~(now - pairs.time[:, 0] < spacing) | first_age)
    of_pairs, of_commits = np.flatnonzero(due), np.flatnonzero(due[progress.pair])
    push(pairs.time, of_pairs, now)
    push(pairs.oldest_unread, of_pairs, oldest_unread[of_pairs])
    push(commits.offset, of_commits, progress.seen.offset[of_commits])
    push(commits.unread, of_commits, progress.unread[of_commits])
