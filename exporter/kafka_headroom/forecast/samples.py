"""The samples that a pace is measured from: when they are taken, and when they start over."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.arrays.samples import push
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.losses.overtaking import Overtakings
from kafka_headroom.forecast.moves import Moves
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import CommitTable, PairTable

SAMPLES = 5


@dataclass
class PairSamples(PairTable):
    time: Floats = column(np.nan, width=SAMPLES)  # newest first
    oldest_unread: Floats = column(np.nan, width=SAMPLES)  # that record's timestamp
    idle: Flags = column(False, np.bool_)
    resumed_at: Floats = column(np.nan)  # a sample from when it moved again after being idle
    resumed_oldest_unread: Floats = column(np.nan)
    moving_since: Floats = column(np.nan)  # when it last resumed
    failed_run: Floats = column(0)  # the longest run that ended in another stall, since it was last caught up
    last_pace: Floats = column(np.nan)  # it stands in while there is none to measure
    lost_at: Floats = column(np.nan)  # when the log start last overtook it
    rewound_at: Floats = column(np.nan)  # when a rewind last made the samples start over


@dataclass
class CommitSamples(CommitTable):
    offset: Ints = column(-1, np.int64, SAMPLES)  # taken at the pair's sample times
    unread: Floats = column(0, np.float32, SAMPLES)
    resumed_offset: Ints = column(-1, np.int64)
    resumed_unread: Floats = column(0, np.float32)


def note_resumptions(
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

    recovered = now - pairs.resumed_at >= believed_after(pairs, window)
    pairs.time[recovered] = np.nan
    pairs.time[recovered, 0] = pairs.resumed_at[recovered]
    pairs.oldest_unread[recovered, 0] = pairs.resumed_oldest_unread[recovered]
    np.copyto(commits.offset[:, 0], commits.resumed_offset, where=recovered[pair])
    np.copyto(commits.unread[:, 0], commits.resumed_unread, where=recovered[pair])
    pairs.resumed_at[recovered] = np.nan


def believed_after(pairs: PairSamples, window: Floats) -> Floats:
    """A group that keeps relapsing has to move for longer."""
    return np.clip(2 * pairs.failed_run, periods.recovery_time(window), periods.pace_span(window))


def start_over(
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
    fell_below = overtakings.unwatched & (progress.covered < progress.seen.start)
    overtaken = by_pair.any(overtakings.overtaken | pushed | fell_below)
    # A group that keeps going back is judged by where that gets it.
    rewound = by_pair.any(moves.far_back) & ~(now - pairs.rewound_at < window)
    jumped = overtaken | rewound | by_pair.any(overtakings.unwatched | (moves.by_tool & ~progress.rewound))
    pairs.time[activity.woke | jumped] = pairs.resumed_at[activity.woke | jumped] = np.nan
    pairs.last_pace[activity.woke & ~activity.nudged & ~progress.seen.index.pairs.is_expected] = np.nan
    pairs.last_pace[overtaken], pairs.lost_at[overtaken], pairs.rewound_at[rewound] = 0, now, now


def take_samples(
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
