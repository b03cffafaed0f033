"""A few recent values on each line of a table, newest first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Floats, Ints

RECENT = 5


def push(samples: NDArray[Any], lines: Ints, values: NDArray[Any] | float) -> None:
    """Put a value first on each of these lines, and drop the last."""
    samples[lines, 1:] = samples[lines, :-1]
    samples[lines, 0] = values


def note_largest(largest: NDArray[Any], counts: NDArray[Any], lines: Ints, values: NDArray[Any]) -> None:
    """Two buckets that fill in turn: the greater of them is the largest of the last 5 to 10 values."""
    push(largest, lines[counts[lines] % RECENT == 0], 0)
    largest[lines, 0] = np.maximum(largest[lines, 0], values)
    counts[lines] += 1


def reference_sample(times: Floats, now: Floats | float, span: Floats | float) -> Ints:
    """For each line of sample times: the newest that is `span` old, else the oldest. NaN is no sample."""
    ages = np.reshape(now, (-1, 1)) - times
    old_enough = ages >= np.reshape(span, (-1, 1))
    oldest = np.argmax(np.nan_to_num(ages, nan=-1), axis=1)
    sample: Ints = np.where(old_enough.any(axis=1), np.argmax(old_enough, axis=1), oldest)
    return sample
