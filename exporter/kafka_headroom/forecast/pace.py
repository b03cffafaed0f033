"""Each pair's recent pace, from a few samples spread over a quarter of its window. Only what was read is progress."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.samples import push, reference_sample
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.losses.overtaking import Overtakings
from kafka_headroom.forecast.moves import Moves
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import CommitTable, PairTable
from kafka_headroom.model.poll.observation import Ages

SAMPLES = 5
CLEAR_GAIN = 1.5  # a pace that gets a reader away from the log start before the next segment goes


@dataclass
class PairSamples(PairTable):
    time: Floats = column(np.nan, width=SAMPLES)  # newest first
    oldest_unread: Floats = column(np.nan, width=SAMPLES)  # that record's timestamp
    idle: Flags = column(False, np.bool_)
    resumed_at: Floats = column(np.nan)  # a sample from when it moved again after being idle
    resumed_oldest_unread: Floats = column(np.nan)
    moving_since: Floats = column(np.nan)  # when it last resumed
    failed_run: Floats = column(
        0
    )  # the longest that it has moved and then been idle again, since it was last caught up
    last_pace: Floats = column(np.nan)  # it stands in while there is none to measure
    lost_at: Floats = column(np.nan)  # when the log start last overtook it
    rewound_at: Floats = column(np.nan)  # when a rewind last made the samples start over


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
    _note_resumptions(pairs, commits, progress, activity, reached, lag, caught_up & ~activity.idle, window, now)
    _start_over(pairs, progress, moves, activity, overtakings, window, now)
    _take_samples(pairs, commits, progress, activity, reached, lag, window, now)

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
    relapsing = (pairs.failed_run > 0) & (now - pairs.moving_since < _believed_after(pairs, window))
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


def _note_resumptions(
    pairs: PairSamples,
    commits: CommitSamples,
    progress: Progress,
    activity: Activity,
    reached: Floats,
    lag: Floats,
    caught_up: Flags,
    window: Floats,
    now: float,
) -> None:
    """Once a group has been moving again for a while, its samples begin where it resumed."""
    pair, offset, new = progress.pair, progress.seen.offset, progress.first_sight
    commits.offset[new], commits.unread[new] = offset[new, None], lag[new, None]

    resumed = progress.complete & pairs.idle & ~activity.idle
    pairs.resumed_at[resumed], pairs.resumed_oldest_unread[resumed] = now, reached[resumed]
    np.copyto(commits.resumed_offset, offset, where=resumed[pair] | new)
    np.copyto(commits.resumed_unread, lag, where=resumed[pair] | new, casting="same_kind")
    relapsed = progress.complete & ~pairs.idle & activity.idle
    np.copyto(pairs.failed_run, np.fmax(pairs.failed_run, now - pairs.moving_since), where=relapsed)
    pairs.moving_since[resumed] = now
    pairs.failed_run[caught_up], pairs.moving_since[caught_up] = 0, np.nan
    np.copyto(pairs.idle, activity.idle, where=progress.complete)
    pairs.resumed_at[pairs.idle] = np.nan

    recovered = now - pairs.resumed_at >= _believed_after(pairs, window)
    pairs.time[recovered] = np.nan
    pairs.time[recovered, 0] = pairs.resumed_at[recovered]
    pairs.oldest_unread[recovered, 0] = pairs.resumed_oldest_unread[recovered]
    np.copyto(commits.offset[:, 0], commits.resumed_offset, where=recovered[pair])
    np.copyto(commits.unread[:, 0], commits.resumed_unread, where=recovered[pair])
    pairs.resumed_at[recovered] = np.nan


def _believed_after(pairs: PairSamples, window: Floats) -> Floats:
    """A group that keeps relapsing has to move for longer."""
    return np.clip(2 * pairs.failed_run, periods.recovery_time(window), periods.pace_span(window))


def _start_over(
    pairs: PairSamples,
    progress: Progress,
    moves: Moves,
    activity: Activity,
    overtakings: Overtakings,
    window: Floats,
    now: float,
) -> None:
    """Drops the samples from before a jump, which was not reading."""
    by_pair = progress.by_pair
    # Records that a group has read before are no loss, but a jump over them is no progress either.
    pushed = moves.crossed_start & (progress.covered_before >= progress.seen.start) & (moves.leapt | activity.was_idle)
    overtaken = by_pair.any(overtakings.overtaken | pushed)
    # A group that keeps going back is judged by where that gets it.
    rewound = by_pair.any(moves.far_back) & ~(now - pairs.rewound_at < window)
    jumped = overtaken | rewound | by_pair.any(overtakings.unwatched | (moves.by_tool & ~progress.rewound))
    pairs.time[activity.woke | jumped] = pairs.resumed_at[activity.woke | jumped] = np.nan
    pairs.last_pace[activity.woke & ~progress.seen.index.pairs.is_expected] = np.nan
    pairs.last_pace[overtaken], pairs.lost_at[overtaken], pairs.rewound_at[rewound] = 0, now, now


def _take_samples(
    pairs: PairSamples,
    commits: CommitSamples,
    progress: Progress,
    activity: Activity,
    reached: Floats,
    lag: Floats,
    window: Floats,
    now: float,
) -> None:
    """Just after a commit, unless there is none to wait for."""
    spaced = now - pairs.time[:, 0] >= periods.pace_span(window) / (SAMPLES - 1)
    current = activity.committed | activity.idle | ~progress.by_pair.any(lag > 0)
    first_age = np.isnan(pairs.oldest_unread[:, 0]) & np.isnan(pairs.time[:, 1]) & ~np.isnan(reached)
    due = progress.complete & ((spaced & current) | np.isnan(pairs.time[:, 0]) | first_age)
    of_pairs, of_commits = np.flatnonzero(due), np.flatnonzero(due[progress.pair])
    push(pairs.time, of_pairs, now)
    push(pairs.oldest_unread, of_pairs, reached[of_pairs])
    push(commits.offset, of_commits, progress.seen.offset[of_commits])
    push(commits.unread, of_commits, lag[of_commits])
