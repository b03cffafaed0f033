"""Each pair's deadlines: those of its worst partition, or the last ones counting down where it cannot be read."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, pick
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines
from kafka_headroom.forecast.losses.overtaking import Outlook
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.risk import used_ratio
from kafka_headroom.forecast.tables import PairTable
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.thresholds import WARNING_USED_RATIO
from kafka_headroom.model.poll.observation import LimitColumns
from kafka_headroom.text.units import MINUTE

CUT_TAKES_EFFECT = 15 * MINUTE  # brokers apply retention every 5 minutes by default
_DELETING = [Cause.TIME, Cause.SIZE]  # the causes that move a log's start


@dataclass
class PairDeadlines(PairTable):
    as_of: Floats = column(np.nan)
    size_limit: Floats = column(np.nan)  # the `retention.bytes` that they were for
    cut_at: Floats = column(np.nan)  # when `retention.ms` or `retention.bytes` was last lowered
    applies: Flags = column(False, np.bool_, len(Cause))
    partition: Ints = column(-1, np.int64, len(Cause))
    headroom: Floats = column(np.nan, width=len(Cause))
    window: Floats = column(np.nan, width=len(Cause))
    time_to_loss: Floats = column(np.nan, width=len(Cause))


@dataclass(frozen=True)
class Countdown(ReadOnly):
    """For each pair."""

    deadlines: PairDeadlines
    elapsed: Floats  # since the last poll
    held: Flags  # a deadline could not be worked out, so an earlier one counts down


def update(
    pairs: PairDeadlines,
    causes: Mapping[Cause, CommitDeadlines],
    progress: Progress,
    activity: Activity,
    limits: LimitColumns,
    now: float,
) -> Countdown:
    """Everything counts down first, so whatever was not seen is already right: going blind resolves no page."""
    elapsed = np.fmax(now - pairs.as_of, 0)
    pairs.headroom -= elapsed[:, None]
    np.maximum(pairs.time_to_loss - elapsed[:, None], 0, out=pairs.time_to_loss)
    pairs.as_of[:] = now
    time_window = np.where(pairs.applies[:, Cause.TIME], pairs.window[:, Cause.TIME], np.inf)
    lowered = ~np.isnan(progress.observed_before) & ((limits.seconds < time_window) | (limits.bytes < pairs.size_limit))
    pairs.cut_at[lowered] = now
    _drop_outdated_size(pairs, progress, activity, limits.bytes)
    _drop_outdated_ages(pairs, progress)
    held = np.zeros(len(elapsed), np.bool_)
    for cause, fresh in causes.items():
        held |= _update_cause(pairs, progress, cause, fresh)
    # Only a segment that has not expired keeps an overdue record. After a cut there is no reason to count on one.
    just_cut = (now - pairs.cut_at < CUT_TAKES_EFFECT) & progress.by_pair.any(progress.never_read > 0)
    for cause in _DELETING:
        pairs.time_to_loss[just_cut & (pairs.headroom[:, cause] <= 0), cause] = 0
    return Countdown(pairs.read_only(), elapsed, held)


def outlook(pairs: PairDeadlines, observed_at: Floats) -> Outlook:
    """Takes back what was counted down since each pair was last read in full."""
    counted_down = pairs.as_of - observed_at
    headroom, left = (np.fmin.reduce(each[:, _DELETING], axis=1) for each in (pairs.headroom, pairs.time_to_loss))
    used = used_ratio(pairs.headroom[:, _DELETING] + counted_down[:, None], pairs.window[:, _DELETING])
    return Outlook(headroom + counted_down, left + counted_down, np.fmax.reduce(used, axis=1))


def _drop_outdated_size(pairs: PairDeadlines, progress: Progress, activity: Activity, limit: Floats) -> None:
    """Size may stay unknown for good, so an earlier estimate holds only while neither the limit nor the group moves."""
    outdated = (progress.complete & ~activity.idle) | (~np.isnan(limit) & (limit != pairs.size_limit))
    for values in (pairs.headroom, pairs.window, pairs.time_to_loss):
        values[outdated, Cause.SIZE] = np.nan
    pairs.partition[outdated, Cause.SIZE] = -1
    np.copyto(pairs.size_limit, limit, where=~np.isnan(limit))


def _drop_outdated_ages(pairs: PairDeadlines, progress: Progress) -> None:
    """An earlier age says nothing of a commit that has moved. It is kept only where an alert may rest on it."""
    moved = progress.complete & progress.by_pair.any(progress.moved)
    outdated = moved[:, None] & (used_ratio(pairs.headroom, pairs.window) <= WARNING_USED_RATIO)
    pairs.headroom[outdated] = pairs.time_to_loss[outdated] = np.nan
    pairs.partition[outdated] = -1


def _update_cause(pairs: PairDeadlines, progress: Progress, cause: Cause, fresh: CommitDeadlines) -> Flags:
    """Returns the pairs that keep an earlier deadline."""
    index, allowance, applies = progress.seen.index, fresh.allowance, pairs.applies[:, cause]
    if not len(fresh.lines) and not applies.any():
        return applies
    np.copyto(applies, fresh.applies, where=fresh.settled)
    applies &= progress.counted
    runs = Runs(index.pair[fresh.lines], len(applies))
    headroom, left = runs.least_known(allowance.headroom), runs.least_known(fresh.time_to_loss)
    worst = runs.first(allowance.headroom == headroom[runs.owner])
    window, partition = pick(allowance.window, worst, np.nan), pick(index.partition[fresh.lines], worst, -1)
    whole = runs.filled & ~runs.any(np.isnan(allowance.headroom))

    held_headroom, held_window = pairs.headroom[:, cause], pairs.window[:, cause]
    held_left = pairs.time_to_loss[:, cause]
    if cause is not Cause.SIZE:  # a limit that is raised while we cannot read the pair still helps it
        window_now = runs.least_known(allowance.window)
        raised_by = np.nan_to_num(window_now - held_window)
        held_headroom += raised_by
        held_left[:] = np.maximum(held_left + raised_by, 0)
        np.copyto(held_window, window_now, where=runs.filled)
    # The partitions that we can see may be bad enough by themselves, but can never show that all is well.
    worse = (headroom < held_headroom) | (np.isnan(held_headroom) & (used_ratio(headroom, window) > WARNING_USED_RATIO))
    taken = whole | worse
    held_left[:] = np.where(whole, left, np.where(worse | (left < held_left), np.fmin(left, held_left), held_left))
    np.copyto(held_headroom, headroom, where=taken)
    np.copyto(held_window, window, where=taken)
    np.copyto(pairs.partition[:, cause], partition, where=taken)
    held_headroom[~applies] = held_window[~applies] = held_left[~applies] = np.nan
    pairs.partition[~applies, cause] = -1
    kept: Flags = applies & ~whole & ~np.isnan(held_headroom) & (cause is not Cause.SIZE)
    return kept
