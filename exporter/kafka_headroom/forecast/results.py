"""What others get of the history: each pair's result, and the focus of the next poll."""

import numpy as np

from kafka_headroom.arrays import Codes, Floats, Ints
from kafka_headroom.forecast.causes.size import shown_windows
from kafka_headroom.forecast.history import History
from kafka_headroom.forecast.risk import risk_of_each_cause, used_ratio, worst_cause
from kafka_headroom.model.forecast.consumer import Doubt, Risk, State
from kafka_headroom.model.forecast.snapshot import Deadlines, Pairs
from kafka_headroom.model.poll.focus import CommitFocus, Focus, PairFocus
from kafka_headroom.text.units import MINUTE

WATCHED_LAG = 5 * MINUTE  # the broker's own interval for deleting


def pairs_of(history: History) -> Pairs:
    """A copy, since other threads read it while the next poll runs."""
    status, totals, activity, by_pair = (
        history.status,
        history.loss_totals,
        history.pair_activity,
        history.index.by_pair,
    )
    headroom, window = history.deadlines.headroom.T.copy(), history.deadlines.window.T.copy()
    deadlines = Deadlines(
        applies=history.deadlines.applies.T & by_pair.filled,
        partition=history.deadlines.partition.T.copy(),
        headroom=headroom,
        window=shown_windows(history.deadlines.window, history.usual_windows).T,
        time_to_loss=history.deadlines.time_to_loss.T.copy(),
        used_ratio=used_ratio(headroom, window),
    )
    risks = risk_of_each_cause(deadlines)
    risk, cause = risks.min(axis=0), worst_cause(deadlines, risks)
    risk[(status.doubt != Doubt.NONE) & (risk == Risk.OK)] = Risk.UNKNOWN
    risk[by_pair.any(history.commit_losses.proven)] = Risk.LOST
    expired = history.departures.expired
    risk[expired], listed = Risk.UNKNOWN, by_pair.filled | expired
    order = _riskiest_first(risk, deadlines, activity.last_active)
    return Pairs(
        names=history.index.pairs.names,
        riskiest_first=order[listed[order]],
        departed=np.flatnonzero(~listed),
        state=np.where(expired, np.int8(State.STOPPED), status.state),
        risk=risk,
        cause=cause,
        stale=status.stale.copy(),
        why_unknown=np.select(
            [expired, risk == Risk.UNKNOWN], [np.int8(Doubt.EXPIRED), status.doubt], np.int8(Doubt.NONE)
        ),
        uncommitted_partitions=status.uncommitted_partitions.copy(),
        left_behind=activity.left_behind.copy(),
        external=activity.external.copy(),
        last_active=activity.last_active.copy(),
        lag_offsets=status.lag_offsets.copy(),
        lag_seconds=status.lag_seconds.copy(),
        read_rate=history.rates.read_rate.copy(),
        write_rate=history.rates.write_rate.copy(),
        catch_up_seconds=history.rates.catch_up_seconds.copy(),
        lost_offsets=status.lost_offsets.copy(),
        lost_offsets_total=totals.proven_offsets.copy(),
        last_proven_loss=totals.last_proven.copy(),
        last_suspected_loss=totals.last_suspected.copy(),
        deadlines=deadlines,
    )


def focus_of(history: History, last: Pairs | None) -> Focus:
    """A view, which holds until the next forecast. `last` is the result of the one before."""
    sightings, seen = history.sightings, history.offsets
    pace_since = np.fmin.reduce(history.pair_samples.time, axis=1)
    pairs = PairFocus(
        polls_observed=sightings.polls_observed,
        pace_since=pace_since,
        assigned=history.pair_activity.assigned,
        first_partitions=sightings.first_partitions,
        partitions=sightings.partitions,
        one_short=history.habits.one_short,
    )
    commits = CommitFocus(
        offset=seen.offset,
        basis=seen.basis,
        cut_off=seen.cut_off,
        start=seen.start,
        end=seen.end,
        end_epoch=seen.end_epoch,
        past_markers=seen.past_markers,
        batch=seen.batch,
        covered=seen.covered,
        idle=history.commit_activity.idle,
    )
    return Focus(history.index, pairs.read_only(), commits.read_only(), _topics_behind(last) if last else set())


def _topics_behind(pairs: Pairs) -> set[str]:
    behind = (pairs.risk < Risk.UNKNOWN) | ((pairs.lag_offsets > 0) & ~(pairs.lag_seconds <= WATCHED_LAG))
    return {pairs.names[pair][1] for pair in np.flatnonzero(behind).tolist()}


def _riskiest_first(risk: Codes, deadlines: Deadlines, last_active: Floats) -> Ints:
    """Within a risk, pairs that were seen reading come before dormant ones, and then the nearest deadline."""
    soonest = np.fmin.reduce(deadlines.time_to_loss, axis=0)
    least = np.fmin.reduce(deadlines.headroom, axis=0)
    return np.lexsort((least, np.where(np.isnan(soonest), least, soonest), np.isnan(last_active), risk))
