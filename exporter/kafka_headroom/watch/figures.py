"""Each pair's figures: those of its worst partition, or the last ones counting down where it cannot be read."""

from collections.abc import Mapping

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints, pick
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.forecast.headroom import used_ratio
from kafka_headroom.forecast.risk import risk_of_each_cause, worst_cause
from kafka_headroom.model.forecast.consumer import Cause, Risk, State
from kafka_headroom.model.forecast.snapshot import Deadlines, Pairs
from kafka_headroom.model.forecast.thresholds import WARNING_USED_RATIO
from kafka_headroom.watch.activity import Activity
from kafka_headroom.watch.ages import Ages
from kafka_headroom.watch.causes import CommitDeadlines
from kafka_headroom.watch.pace_samples import Pace
from kafka_headroom.watch.reading import Reading
from kafka_headroom.watch.roster import Roster
from kafka_headroom.watch.state import PairState


def count_down(pairs: PairState, now: float) -> None:
    """Every poll begins here, so whatever it fails to read is already right: going blind resolves no page."""
    elapsed = np.fmax(now - pairs.figures_at, 0)
    pairs.headroom -= elapsed[:, None]
    pairs.time_to_loss = np.maximum(pairs.time_to_loss - elapsed[:, None], 0)
    pairs.lag_seconds += np.where(pairs.idle & (pairs.lag_offsets > 0), elapsed, 0)
    pairs.figures_at[:] = now
    pairs.stale[:] = True


def update(
    reading: Reading, activity: Activity, ages: Ages, pace: Pace, causes: Mapping[Cause, CommitDeadlines], now: float
) -> None:
    roster, complete = reading.roster, reading.complete
    pairs, runs = roster.pairs, roster.runs
    config_known = reading.limits.known[roster.topic_of_pair]
    held = np.zeros(len(complete), np.bool_)
    _drop_outdated_size(reading, activity)
    for cause, deadlines in causes.items():
        settled = complete if cause is Cause.OFFSETS else config_known
        held |= _update_cause(roster, cause, deadlines, settled)

    np.copyto(pairs.lag_offsets, runs.total(reading.lag_offsets()), where=complete)
    np.copyto(pairs.lost_offsets, runs.total(reading.lost_offsets()), where=complete)
    future_dated = runs.any(np.isnan(ages.likely) & (ages.safe > now))
    # An age that the lookups did not reach this time keeps its series, at the bound that is proven.
    had_age = (~np.isnan(pairs.lag_seconds) & ~future_dated)[reading.pair]
    lag_seconds = np.maximum(now - runs.least(np.where(np.isnan(ages.likely) & had_age, ages.safe, ages.likely)), 0)
    np.copyto(pairs.lag_seconds, lag_seconds, where=complete & ~(held & np.isnan(lag_seconds)))

    stalled = activity.has_members & runs.any(activity.stalled)
    falling_behind = (pairs.time_to_loss < pairs.window).any(axis=1)
    conditions = [activity.stopped, stalled, falling_behind, pace.known]
    state = np.select(conditions, [State.STOPPED, State.STALLED, State.FALLING_BEHIND, State.KEEPING_UP], State.ACTIVE)
    np.copyto(
        pairs.state, state, where=complete | (runs.any(reading.known) & np.isnan(pairs.observed_at)), casting="unsafe"
    )
    age_matters = pairs.applies[:, Cause.TIME] | pairs.applies[:, Cause.TOMBSTONES]
    pairs.stale = runs.filled & ~complete
    pairs.in_doubt = held | ~config_known | (age_matters & future_dated) | runs.any(reading.lost_offsets() > 1)


def _drop_outdated_size(reading: Reading, activity: Activity) -> None:
    """Size may stay unknown for good, so an earlier estimate holds only while neither the limit nor the group moves."""
    pairs, limit = reading.roster.pairs, reading.limits.bytes[reading.roster.topic_of_pair]
    standing = activity.stopped | reading.roster.runs.any(activity.stalled)
    outdated = (reading.complete & ~standing) | (~np.isnan(limit) & (limit != pairs.size_limit))
    for figures in (pairs.headroom, pairs.window, pairs.time_to_loss):
        figures[outdated, Cause.SIZE] = np.nan
    pairs.partition[outdated, Cause.SIZE] = -1
    np.copyto(pairs.size_limit, limit, where=~np.isnan(limit))


def _update_cause(roster: Roster, cause: Cause, fresh: CommitDeadlines, settled: Flags) -> Flags:
    """`settled`: it is known whether the cause applies. Returns the pairs that keep an earlier deadline."""
    pairs, allowance = roster.pairs, fresh.allowance
    applies = pairs.applies[:, cause]
    if not len(fresh.lines) and not applies.any():
        return applies
    np.copyto(applies, fresh.applies, where=settled)
    runs = Runs(roster.commits.pair[fresh.lines], len(applies))
    headroom, left = runs.least_known(allowance.headroom), runs.least_known(fresh.time_to_loss)
    worst = runs.first(allowance.headroom == headroom[runs.owner])
    window = pick(allowance.window, worst, np.nan)
    partition = pick(roster.commits.partition[fresh.lines], worst, -1)
    whole = runs.filled & ~runs.any(np.isnan(allowance.headroom))

    held_headroom, held_window, held_left = (
        pairs.headroom[:, cause],
        pairs.window[:, cause],
        pairs.time_to_loss[:, cause],
    )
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


def publish(roster: Roster) -> Pairs:
    """A copy, since a snapshot is read by other threads while the next poll runs."""
    pairs, present = roster.pairs, roster.runs.filled
    headroom, window = pairs.headroom.T.copy(), pairs.window.T.copy()
    deadlines = Deadlines(
        applies=pairs.applies.T & present,
        partition=pairs.partition.T.copy(),
        headroom=headroom,
        window=window,
        time_to_loss=pairs.time_to_loss.T.copy(),
        used_ratio=used_ratio(headroom, window),
    )
    risks = risk_of_each_cause(deadlines)
    risk, cause = risks.min(axis=0), worst_cause(deadlines, risks)
    risk[(pairs.stale | pairs.in_doubt) & (risk == Risk.OK)] = Risk.UNKNOWN
    risk[roster.runs.any(roster.commits.proven_loss)] = Risk.LOST
    return Pairs(
        names=roster.names,
        riskiest_first=(order := _riskiest_first(risk, deadlines, pairs.last_active))[present[order]],
        departed=np.flatnonzero(~present),
        state=pairs.state.copy(),
        risk=risk,
        cause=cause,
        stale=pairs.stale.copy(),
        left_behind=pairs.left_behind.copy(),
        last_active=pairs.last_active.copy(),
        lag_offsets=pairs.lag_offsets.copy(),
        lag_seconds=pairs.lag_seconds.copy(),
        lost_offsets=pairs.lost_offsets.copy(),
        lost_offsets_total=pairs.lost_offsets_total.copy(),
        last_proven_loss=pairs.last_proven_loss.copy(),
        last_suspected_loss=pairs.last_suspected_loss.copy(),
        deadlines=deadlines,
    )


def _riskiest_first(risk: Codes, deadlines: Deadlines, last_active: Floats) -> Ints:
    """Within a risk, pairs that were seen reading come before dormant ones, and then the nearest deadline."""
    soonest = np.fmin.reduce(deadlines.time_to_loss, axis=0)
    least = np.fmin.reduce(deadlines.headroom, axis=0)
    return np.lexsort((least, np.where(np.isnan(soonest), least, soonest), np.isnan(last_active), risk))
