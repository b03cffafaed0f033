"""How exact an age has to be."""

import numpy as np

from kafka_headroom.arrays import Flags, Floats
from kafka_headroom.text.units import MINUTE

CLOSE_WATCH = 0.4  # the used ratio from which an error in an age could change an alert


def screen(window: Floats) -> Floats:
    """An age proven to be under this needs no closer look."""
    return np.minimum(5 * MINUTE, window / 20)


def tolerance(age: Floats, window: Floats, pace_span: Floats, closely: Flags) -> Floats:
    """With 1% of the age alone, the last hour of a week-long window would be wrong by up to an hour."""
    near_the_end = np.minimum(np.abs(window - age), np.maximum(pace_span, 1000))
    return np.maximum(0.5, 0.01 * np.where(closely, np.minimum(age, near_the_end), age))
