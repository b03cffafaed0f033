"""Groups that read in runs, such as a nightly job. Between runs they stand still, and that is no cause for alarm."""

from dataclasses import dataclass, replace

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.arrays.table import ReadOnly, column
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.activity import Activity
from kafka_headroom.forecast.causes.deadline import CommitDeadlines
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.tables import PairTable

PAUSES = 4
ALIKE = 0.75  # two pauses are alike if the shorter is this share of the longer
GRACE = 1.1  # times its usual pause, after which a group is late
KEPT_FOR = 8  # times its length: how long a pause is remembered


@dataclass
class PairRhythm(PairTable):
    pauses: Floats = column(0, width=PAUSES)  # their lengths
    kept_until: Floats = column(0, width=PAUSES)
    paused_at: Floats = column(np.nan)  # its last progress, and its lag in seconds then
    lag: Floats = column(np.nan)
    pausing: Flags = column(False, np.bool_)  # it has been idle since then
    paused_before: Floats = column(np.nan)  # the same for the pause before
    lag_before: Floats = column(np.nan)
    back_at: Floats = column(np.nan)  # when that pause ended
    back_on_time: Flags = column(False, np.bool_)
    run_before: Floats = column(0)  # how long the run before that pause took
    pace_before: Floats = column(np.nan)  # over that run and the pause before it


@dataclass(frozen=True)
class Rhythm(ReadOnly):
    """For each pair. A pace is over a whole run and pause, and NaN unless the group is keeping to its rhythm."""

    pause_left: Floats
    pace_if_pausing: Floats
    pace_if_running: Floats


def update(
    pairs: PairRhythm,
    progress: Progress,
    activity: Activity,
    oldest_unread: Floats,
    young: Floats,
    window: Floats,
    now: float,
) -> Rhythm:
    """A lag under `young` seconds is too rough to show a trend."""
    # A group that is first seen pausing is taken to have read everything in its last run.
    first = progress.complete & np.isnan(pairs.paused_at)
    pairs.paused_at[first], pairs.lag[first] = oldest_unread[first], 0
    usual, paused_for = _usual_pause(pairs, now), now - pairs.paused_at
    on_time = paused_for <= GRACE * usual + activity.stall_time
    came_back = activity.committed & pairs.pausing & (paused_for > np.fmax(periods.restart_time(window), usual / 4))
    if came_back.any():
        _note_pauses(pairs, came_back, now - progress.observed_before, young, now)
        pairs.back_on_time[came_back] = on_time[came_back]
    # If polls were missed, the oldest unread record tells when in that time the group stopped.
    stopped_at = np.fmin(np.fmax(oldest_unread, progress.observed_before), now)
    stopped_at = np.where(now - progress.observed_before > activity.stall_time, stopped_at, now)
    np.copyto(pairs.paused_at, stopped_at, where=activity.committed)
    np.copyto(pairs.lag, np.maximum(stopped_at - oldest_unread, 0), where=activity.committed)
    pairs.pausing[activity.committed] = False
    pairs.pausing |= activity.idle | (now - pairs.paused_at > activity.stall_time)

    usual_run = np.minimum(GRACE * pairs.run_before, usual) + periods.recovery_time(window) + activity.stall_time
    running = pairs.back_on_time & (now - pairs.back_at <= usual_run)
    ran_as_usual = pairs.paused_at - pairs.back_at <= np.maximum(2 * pairs.run_before, usual)
    pausing = pairs.pausing & ran_as_usual & (now - pairs.paused_at <= GRACE * usual + activity.stall_time)
    return Rhythm(
        pause_left=np.maximum(pairs.paused_at + usual - now, 0),
        pace_if_pausing=np.where(pausing, _pace(pairs, young), np.nan),
        pace_if_running=np.where(running, pairs.pace_before, np.nan),
    )


def allow_for(rhythm: Rhythm, deadlines: CommitDeadlines, progress: Progress) -> CommitDeadlines:
    """A group is judged by its pace over whole runs, as long as a late run would still leave time to act."""
    if np.isnan(rhythm.pace_if_pausing).all() and np.isnan(rhythm.pace_if_running).all():
        return deadlines
    pair, allowance, left = progress.pair[deadlines.lines], deadlines.allowance, deadlines.time_to_loss
    margin = np.maximum(periods.warm_up(allowance.window), allowance.window / 20)
    for pace, wait in ((rhythm.pace_if_pausing[pair], rhythm.pause_left[pair]), (rhythm.pace_if_running[pair], 0)):
        at_next_run = allowance.headroom - wait
        with np.errstate(divide="ignore", invalid="ignore"):
            seconds = wait + at_next_run / (1 - np.clip(pace, 0, 1))
        left = np.where(at_next_run > margin, np.fmax(left, seconds), left)
    return replace(deadlines, time_to_loss=left)


def _usual_pause(pairs: PairRhythm, now: float) -> Floats:
    """The longest that has another like it, so that weekends count; NaN without one."""
    pauses = -np.sort(np.where(pairs.kept_until > now, -pairs.pauses, np.nan), axis=1)
    usual: Floats = np.fmax.reduce(np.where(pauses[:, 1:] >= ALIKE * pauses[:, :-1], pauses[:, :-1], np.nan), axis=1)
    return usual


def _pace(pairs: PairRhythm, young: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        pace = 1 - (pairs.lag - pairs.lag_before) / (pairs.paused_at - pairs.paused_before)
    return np.where(pairs.lag <= young, 1, pace)


def _note_pauses(pairs: PairRhythm, ended: Flags, unwatched: Floats, young: Floats, now: float) -> None:
    length = now - pairs.paused_at
    timed = np.flatnonzero(ended & (unwatched <= (1 - ALIKE) * length))
    slot = np.argmin(pairs.kept_until[timed], axis=1)
    pairs.pauses[timed, slot], pairs.kept_until[timed, slot] = length[timed], now + KEPT_FOR * length[timed]
    pairs.pace_before[ended] = _pace(pairs, young)[ended]
    pairs.run_before[ended] = np.fmax(pairs.paused_at - pairs.back_at, 0)[ended]
    pairs.paused_before[ended], pairs.lag_before[ended] = pairs.paused_at[ended], pairs.lag[ended]
    pairs.back_at[ended] = now
