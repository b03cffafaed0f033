"""The forecast's time constants. They shrink with the window, so that a minute is watched as well as a week."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.text.units import DAY, MINUTE

CLOSE_WATCH = 0.4  # the used ratio from which an error in an age could change an alert
WRITE_RATE_SPAN = 15 * MINUTE


def screen(window: Floats) -> Floats:
    """An age proven to be under this needs no closer look."""
    return np.minimum(5 * MINUTE, window / 20)


def tolerance(age: Floats, window: Floats, pace_span: Floats, closely: Flags) -> Floats:
    """With 1% of the age alone, the last hour of a week-long window would be wrong by up to an hour."""
    near_the_end = np.minimum(np.abs(window - age), np.maximum(pace_span, 1000))
    return np.maximum(0.5, 0.01 * np.where(closely, np.minimum(age, near_the_end), age))


def pace_span(window: Floats) -> Floats:
    return np.minimum(DAY, window / 4)


def warm_up(window: Floats) -> Floats:
    return np.minimum(10 * MINUTE, window / 6)


def stall_time(usual_gap: Floats, commits_seen: Ints, window: Floats) -> Floats:
    learnt = np.clip(2.5 * usual_gap, 90, 10 * MINUTE)
    return np.minimum(np.where(commits_seen >= 3, learnt, 10 * MINUTE), window / 6)


def recovery_time(window: Floats) -> Floats:
    """After moving for this long, a group is no longer judged by the stall before it."""
    return np.minimum(15 * MINUTE, window / 4)
