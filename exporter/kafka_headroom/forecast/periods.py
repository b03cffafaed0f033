"""The forecast's time constants. They shrink with the window, so that a minute is watched as well as a week."""

import numpy as np

from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.text.units import DAY, MINUTE

ENOUGH_COMMITS = 3  # to know a group's usual gap


def pace_span(window: Floats) -> Floats:
    return np.minimum(DAY, window / 4)


def warm_up(window: Floats) -> Floats:
    return np.minimum(10 * MINUTE, window / 6)


def stall_time(usual_gap: Floats, commits_seen: Ints, window: Floats) -> Floats:
    learnt = np.clip(2.5 * usual_gap, 90, 10 * MINUTE)
    return np.minimum(np.where(commits_seen >= ENOUGH_COMMITS, learnt, 10 * MINUTE), window / 6)


def recovery_time(window: Floats) -> Floats:
    """After moving for this long, a group is no longer judged by the stall before it."""
    return np.minimum(15 * MINUTE, window / 4)


def restart_time(window: Floats) -> Floats:
    """A group that is without members for longer has stopped."""
    return np.minimum(45, window / 6)
