"""Each pair's lag and state, and whether enough was seen to call it ok."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.deadlines import Countdown
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.forecast.tables import PairTable
from kafka_headroom.model.forecast.consumer import Cause, State
from kafka_headroom.model.poll.observation import Ages


@dataclass
class PairStatus(PairTable):
    """A pair that cannot be read keeps its last values."""

    state: Codes = column(State.ACTIVE, np.int8)
    lag_offsets: Floats = column(np.nan)
    lag_seconds: Floats = column(np.nan)
    lost_offsets: Floats = column(np.nan)
    stale: Flags = column(False, np.bool_)
    in_doubt: Flags = column(False, np.bool_)  # an age or config is unknown, or a possible loss not judged yet


def update(
    pairs: PairStatus,
    progress: Progress,
    activity: Activity,
    pace: Pace,
    countdown: Countdown,
    ages: Ages,
    config_known: Flags,
    now: float,
) -> None:
    seen, by_pair, complete, deadlines = progress.seen, progress.by_pair, progress.complete, countdown.deadlines
    # As Kafka's tools count it, unless markers are all that is left.
    lag_offsets = np.where(progress.unread > 0, seen.end - np.maximum(seen.offset, seen.start), progress.unread)
    lost_offsets = np.where(seen.known, np.maximum(seen.start - progress.covered, 0), np.nan)
    pairs.lag_seconds += np.where(pace.idle & (pairs.lag_offsets > 0), countdown.elapsed, 0)
    np.copyto(pairs.lag_offsets, by_pair.total(lag_offsets), where=complete)
    np.copyto(pairs.lost_offsets, by_pair.total(lost_offsets), where=complete)

    future_dated = by_pair.any(np.isnan(ages.likely) & (ages.safe > now))
    # An age that the lookups did not reach this time keeps its series, at the bound that is proven.
    had_age = (~np.isnan(pairs.lag_seconds) & ~future_dated)[progress.pair]
    lag_seconds = np.maximum(now - by_pair.least(np.where(np.isnan(ages.likely) & had_age, ages.safe, ages.likely)), 0)
    np.copyto(pairs.lag_seconds, lag_seconds, where=complete & ~(countdown.held & np.isnan(lag_seconds)))

    states = {
        State.STOPPED: activity.stopped,
        State.STALLED: activity.has_members & by_pair.any(activity.stalled),
        State.FALLING_BEHIND: (deadlines.time_to_loss < deadlines.window).any(axis=1),
        State.KEEPING_UP: pace.known,
    }
    judged = complete | (by_pair.any(seen.known) & np.isnan(progress.observed_before))
    pairs.state[judged] = np.select(list(states.values()), list(states), State.ACTIVE)[judged]

    age_matters = deadlines.applies[:, Cause.TIME] | deadlines.applies[:, Cause.TOMBSTONES]
    pairs.stale[:] = by_pair.filled & ~complete
    pairs.in_doubt[:] = countdown.held | ~config_known | (age_matters & future_dated) | by_pair.any(lost_offsets > 1)
