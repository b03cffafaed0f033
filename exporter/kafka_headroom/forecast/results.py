"""What others get of the history: each pair's result, and the focus of the next poll."""

import numpy as np

from kafka_headroom.arrays import Codes, Floats, Ints
from kafka_headroom.forecast.history import History
from kafka_headroom.forecast.risk import risk_of_each_cause, used_ratio, worst_cause
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.model.forecast.snapshot import Deadlines, Pairs
from kafka_headroom.model.poll.focus import CommitFocus, Focus, PairFocus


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
        window=window,
        time_to_loss=history.deadlines.time_to_loss.T.copy(),
        used_ratio=used_ratio(headroom, window),
    )
    risks = risk_of_each_cause(deadlines)
    risk, cause = risks.min(axis=0), worst_cause(deadlines, risks)
    risk[(status.stale | status.in_doubt) & (risk == Risk.OK)] = Risk.UNKNOWN
    risk[by_pair.any(history.commit_losses.proven)] = Risk.LOST
    order = _riskiest_first(risk, deadlines, activity.last_active)
    return Pairs(
        names=history.index.pairs.names,
        riskiest_first=order[by_pair.filled[order]],
        departed=np.flatnonzero(~by_pair.filled),
        state=status.state.copy(),
        risk=risk,
        cause=cause,
        stale=status.stale.copy(),
        left_behind=activity.left_behind.copy(),
        last_active=activity.last_active.copy(),
        lag_offsets=status.lag_offsets.copy(),
        lag_seconds=status.lag_seconds.copy(),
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
    pairs = PairFocus(sightings.polls_observed, pace_since, history.pair_activity.assigned, sightings.config_shown)
    commits = CommitFocus(
        seen.offset, seen.start, seen.end, seen.past_markers, seen.batch, seen.covered, history.commit_activity.idle
    )
    at_risk = {last.names[pair][1] for pair in np.flatnonzero(last.risk < Risk.UNKNOWN).tolist()} if last else set()
    return Focus(history.index, pairs.read_only(), commits.read_only(), at_risk)


def _riskiest_first(risk: Codes, deadlines: Deadlines, last_active: Floats) -> Ints:
    """Within a risk, pairs that were seen reading come before dormant ones, and then the nearest deadline."""
    soonest = np.fmin.reduce(deadlines.time_to_loss, axis=0)
    least = np.fmin.reduce(deadlines.headroom, axis=0)
    return np.lexsort((least, np.where(np.isnan(soonest), least, soonest), np.isnan(last_active), risk))
