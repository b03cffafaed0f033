"""A few recent values on each line of a table, newest first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Floats, Ints

RECENT = 5


def push(samples: NDArray[Any], lines: Ints, values: NDArray[Any] | float) -> None:
    """Put a value first on each of these lines, and drop the last."""
    for place in range(samples.shape[1] - 1, 0, -1):  # NumPy indexes one column much faster than several
        samples[:, place][lines] = samples[:, place - 1][lines]
    samples[:, 0][lines] = values


def note_largest(largest: NDArray[Any], counts: NDArray[Any], lines: Ints, values: NDArray[Any]) -> None:
    """Two buckets that fill in turn: the greater of them is the largest of the last 5 to 10 values."""
    before, newest = counts[lines], largest[:, 0]
    push(largest, lines[before % RECENT == 0], 0)
    newest[lines] = np.maximum(newest[lines], values)
    counts[lines] = before + 1


def reference_sample(times: Floats, now: Floats | float, span: Floats | float) -> Ints:
    """For each line of sample times: the newest that is `span` old, else the oldest. NaN is no sample."""
    sample, age = np.zeros(len(times), np.int64), np.full(len(times), -1.0)
    for place in range(times.shape[1]):
        own = now - times[:, place]
        better = (own > age) & ~(age >= span)
        sample[better] = place
        np.copyto(age, own, where=better)
    return sample
