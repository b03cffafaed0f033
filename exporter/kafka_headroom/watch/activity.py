"""Who is reading, who has stopped and who is stuck."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.arrays.table import note_largest
from kafka_headroom.forecast import periods
from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.watch.reading import Reading

NEAR_THE_START = 0.1  # of the way to where it had been


@dataclass(frozen=True)
class Activity:
    # For each pair:
    has_members: Flags  # one of which may be assigned this topic
    stopped: Flags
    woke: Flags  # seen reading for the first time
    will_commit: Flags
    # For each commit:
    overdue: Flags  # something follows it, and it has not moved for the stall time
    stalled: Flags
    was_idle: Flags
    usual_advance: Floats  # before this poll's


def pairs_with_members(reading: Reading) -> Flags:
    """A group that could not be described gets the benefit of the doubt."""
    may_be_assigned: Flags = reading.roster.pairs.assigned != 0
    return reading.roster.pairs.group_has_members & may_be_assigned


def probably_markers(reading: Reading) -> Flags:
    """One last offset that a live member does not commit, and that we could not look at, starts no countdown."""
    state = reading.roster.commits
    lone: Flags = (reading.end - state.past_markers == 1) & (state.batch != Batch.RECORDS)
    return reading.known & lone & pairs_with_members(reading)[reading.pair]


def track(reading: Reading, visited: Flags, window: Floats, now: float, stamp: float) -> Activity:
    """`visited`: a member came and went since the last poll. `window` is each pair's shortest."""
    roster = reading.roster
    pairs, state, pair = roster.pairs, roster.commits, reading.pair
    has_members = pairs_with_members(reading)
    moved, answered = roster.runs.any(reading.moved), roster.runs.any(reading.offset >= 0)
    usual_advance = _usual_advance(reading, now)
    _note_commits(reading, moved, now)

    assigned = visited | (answered & (pairs.assigned == 1))
    woke = (assigned | moved) & np.isnan(pairs.woke_at)
    pairs.woke_at[woke] = now
    pairs.assigned_at[assigned] = now
    stall_time = periods.stall_time(np.maximum(*pairs.commit_gaps.T), pairs.commits_seen, window)
    committing = now - pairs.committed_at <= stall_time
    unassigned = (pairs.assigned == 0) & ~committing & ~(now - pairs.assigned_at <= stall_time)
    pairs.left_behind[:] = (pairs.left_behind | unassigned) & ~assigned & ~moved & ~roster.expected
    pairs.last_active[assigned | moved | (roster.expected & np.isnan(pairs.last_active))] = stamp
    pairs.last_active[pairs.left_behind] = pairs.woke_at[pairs.left_behind] = np.nan

    stopped = ~has_members & ~committing
    overdue = reading.known & (
        now - np.maximum(state.waiting_since, np.nan_to_num(pairs.woke_at)[pair]) > stall_time[pair]
    )
    stalled = overdue & ~stopped[pair] & ~probably_markers(reading)
    was_idle = state.idle.copy()
    np.copyto(state.idle, stalled | stopped[pair], where=reading.known)
    # A member commits as it leaves. Only one that never joins may be alive without being seen.
    standalone = committing & ~(now - pairs.assigned_at <= stall_time)
    return Activity(has_members, stopped, woke, has_members | standalone, overdue, stalled, was_idle, usual_advance)


def _usual_advance(reading: Reading, now: float) -> Floats:
    """After we were away, a healthy group has moved by that much more."""
    pairs, state = reading.roster.pairs, reading.roster.commits
    usual_gap = np.maximum(*pairs.commit_gaps.T)
    looked_away = np.fmax((now - pairs.observed_at) / np.where(usual_gap > 0, usual_gap, np.inf), 1)
    usual: Floats = np.maximum(*state.advances.T) * looked_away[reading.pair]
    return usual


def _note_commits(reading: Reading, moved: Flags, now: float) -> None:
    roster = reading.roster
    pairs, state = roster.pairs, roster.commits
    waited = now - np.fmin(state.waiting_since, pairs.observed_at[reading.pair])
    gap = roster.runs.greatest_known(np.where(reading.moved, waited, np.nan))
    timed = np.flatnonzero(gap > 0)
    note_largest(pairs.commit_gaps, pairs.commits_seen, timed, gap[timed])
    pairs.committed_at[moved] = now
    pairs.committed_after[moved] = np.fmin(pairs.observed_at[moved], now)
    if reading.rewound.any():
        _note_rewinds(reading, now)

    advanced = np.flatnonzero(reading.moved & ~reading.rewound)
    note_largest(state.advances, state.advances_seen, advanced, (reading.offset - reading.offset_before)[advanced])
    waiting = state.past_markers < reading.end
    state.waiting_since[reading.known & (reading.moved | ~waiting)] = np.nan
    state.waiting_since[reading.known & waiting & np.isnan(state.waiting_since)] = now


def _note_rewinds(reading: Reading, now: float) -> None:
    """Back at the start, a reader builds its state anew. Anywhere else it has only seen what it had seen before."""
    pairs, runs = reading.roster.pairs, reading.roster.runs
    rewound = runs.any(reading.rewound)
    anew = rewound & ~runs.any(
        reading.offset - reading.start > NEAR_THE_START * (reading.offset_before - reading.start)
    )
    reached = np.fmax(pairs.began_at, runs.least(reading.roster.commits.front))
    np.copyto(pairs.began_at, np.where(anew, now, reached), where=rewound)
