"""Each pair's lag and state, and whether enough was seen to call it ok."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, pick
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.deadlines import Countdown
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.forecast.tables import PairTable
from kafka_headroom.model.forecast.consumer import Cause, Doubt, State
from kafka_headroom.model.poll.observation import Basis, Observation


@dataclass
class PairStatus(PairTable):
    """A pair that cannot be read keeps its last values."""

    state: Codes = column(State.ACTIVE, np.int8)
    lag_offsets: Floats = column(np.nan)
    lag_seconds: Floats = column(np.nan)
    lost_offsets: Floats = column(np.nan)
    stale: Flags = column(False, np.bool_)
    uncommitted_partitions: Floats = column(np.nan)
    doubt: Codes = column(Doubt.NONE, np.int8)


def update(
    pairs: PairStatus,
    observed: Observation,
    progress: Progress,
    activity: Activity,
    pace: Pace,
    countdown: Countdown,
    windows: Floats,
    may_expire_sooner: Flags,
) -> None:
    """`windows` has each pair's for each Cause."""
    seen, by_pair, complete, deadlines = progress.seen, progress.by_pair, progress.complete, countdown.deadlines
    ages, now = observed.ages, observed.now
    # As Kafka's tools count it, unless markers are all that is left.
    lag_offsets = np.where(progress.unread > 0, seen.end - np.maximum(seen.offset, seen.start), progress.unread)
    lost_offsets = np.where(seen.known, np.maximum(seen.start - progress.covered, 0), np.nan)
    pairs.lag_seconds += np.where(pace.idle & (pairs.lag_offsets > 0), countdown.elapsed, 0)
    np.copyto(pairs.lag_offsets, by_pair.total(lag_offsets), where=complete)
    np.copyto(pairs.lost_offsets, by_pair.total(lost_offsets), where=complete)
    lag_seconds = np.maximum(now - by_pair.least(ages.likely), 0)
    still_holds = countdown.held & np.isnan(lag_seconds) & pace.idle & ~by_pair.any(progress.moved)
    np.copyto(pairs.lag_seconds, lag_seconds, where=complete & ~still_holds)
    for values in (pairs.lag_offsets, pairs.lag_seconds, pairs.lost_offsets):
        values[~progress.counted] = np.nan
    uncommitted, unaccounted = _without_commits(observed)
    np.copyto(pairs.uncommitted_partitions, uncommitted, where=complete)

    # Until its new pace is measured, the time to loss goes by the one before.
    just_caught_up = ~pace.known & (pairs.lag_seconds <= ages.young)
    states = {
        State.STOPPED: activity.stopped,
        State.STALLED: activity.has_members & by_pair.any(activity.stalled),
        State.FALLING_BEHIND: (deadlines.time_to_loss < windows).any(axis=1) & ~just_caught_up,
        State.KEEPING_UP: pace.known & progress.counted,
    }
    judged = complete | (by_pair.any(seen.known) & np.isnan(progress.observed_before))
    pairs.state[judged] = np.select(list(states.values()), list(states), State.ACTIVE)[judged]

    by_age = [Cause.TIME, Cause.TOMBSTONES]
    no_age = (deadlines.applies & np.isnan(deadlines.headroom))[:, by_age].any(axis=1)
    future_dated = by_pair.any(np.isnan(ages.likely) & (ages.safe > now))
    pairs.stale[:] = by_pair.filled & ~complete
    doubts = {
        Doubt.PAST_THE_END: by_pair.any((seen.offset > seen.end) & (seen.end >= 0)),
        Doubt.STALE: pairs.stale,
        Doubt.DECLARED: ~progress.counted & observed.members.external,
        Doubt.NO_COMMITS: ~progress.counted,
        Doubt.CONFIG: ~observed.limits.known[observed.topic_of_pair],
        Doubt.UNCOMMITTED: unaccounted,
        Doubt.BELOW_THE_START: by_pair.any(lost_offsets > 1),
        Doubt.FUTURE_TIMESTAMP: future_dated & deadlines.applies[:, by_age].any(axis=1),
        Doubt.AGE: countdown.held | no_age,
        Doubt.COMMIT_TIME: may_expire_sooner,
    }
    pairs.doubt[:] = np.select(list(doubts.values()), list(doubts), Doubt.NONE)


def _without_commits(observed: Observation) -> tuple[Floats, Flags]:
    """For each pair: how many partitions may hold records and have no commit; and whether the lag leaves any out."""
    logs, seen, by_pair = observed.logs, observed.commits, observed.commits.index.by_pair
    may_hold = (logs.start != logs.end) | (logs.end < 0)
    of_topics = np.bincount(logs.topology.topic_of_row, may_hold, len(logs.topology.topics)).astype(np.float64)
    of_pairs, holds = pick(of_topics, observed.topic_of_pair, np.nan), seen.start != seen.end
    committed = holds & (seen.basis == Basis.COMMIT)
    counted = holds & ((seen.basis <= Basis.FORMER_COMMIT) | (seen.offset <= seen.start))
    return of_pairs - by_pair.count(committed), of_pairs > by_pair.count(counted)
