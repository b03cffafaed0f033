"""Letting go of commits that the cluster no longer has, and in the end of their pairs."""

import numpy as np

from kafka_headroom.arrays import Codes, Flags
from kafka_headroom.text.units import DAY, HOUR
from kafka_headroom.watch.losses import LossKeeper
from kafka_headroom.watch.partitions import LogState
from kafka_headroom.watch.reading import Reading
from kafka_headroom.watch.roster import Roster
from kafka_headroom.watch.state import LOSS_TOTALS

POLLS_WITHOUT_COMMIT = 5
DEPARTED_SHOWN = HOUR  # as long as the alert on a loss lasts
UNREADABLE_KEPT = 30 * DAY


def absent_commits(reading: Reading, groups: list[str], faults: Codes, hidden_topics: set[str]) -> tuple[Flags, Flags]:
    """The commits that the cluster answered for without having them, and those on topics that it now hides."""
    roster = reading.roster
    failed = {groups[index] for index in np.flatnonzero(faults).tolist()}
    unanswered = np.array([group in failed for group in roster.groups], np.bool_)[roster.group_of_pair]
    hidden = np.zeros(len(roster.keys), np.bool_)
    for pair in np.flatnonzero(roster.topic_of_pair < 0).tolist():
        hidden[pair] = roster.keys[pair][1] in hidden_topics
    return (reading.offset < 0) & ~(unanswered | hidden)[reading.pair], hidden[reading.pair]


def release(roster: Roster, missing: Flags, losses: LossKeeper, logs: LogState, now: float, stamp: float) -> None:
    """Commits that the cluster did not answer for are kept: going blind drops no series."""
    pairs, state = roster.pairs, roster.commits
    state.polls_missing[:] = np.where(missing, state.polls_missing + 1, 0)
    gone = state.polls_missing >= POLLS_WITHOUT_COMMIT
    losses.vanished(np.flatnonzero(gone), logs, stamp)
    unreadable = now - np.fmax(pairs.observed_at, pairs.first_seen) > UNREADABLE_KEPT
    roster.drop_commits(gone | unreadable[state.pair])

    departed = ~roster.runs.filled
    just_left = departed & np.isnan(pairs.departed_at)
    pairs.clear(just_left, keep=("last_active", *LOSS_TOTALS))
    pairs.departed_at[:] = np.where(departed, np.fmin(pairs.departed_at, stamp), np.nan)
    nothing_to_show = np.isnan(np.fmax(pairs.last_active, np.fmax(pairs.last_proven_loss, pairs.last_suspected_loss)))
    forgotten = departed & (nothing_to_show | (stamp - pairs.departed_at > DEPARTED_SHOWN))
    losses.book.forget(roster.keys[pair] for pair in np.flatnonzero(forgotten).tolist())
    roster.drop_pairs(forgotten)
