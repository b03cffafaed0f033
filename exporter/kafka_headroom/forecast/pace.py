"""From how a group has moved to when it will lose records."""

import numpy as np

from kafka_headroom.arrays import Floats, Ints


def reference_sample(times: Floats, now: float, span: Floats | float) -> Ints:
    """For each line of sample times, newest first: the newest that is `span` old, else the oldest. NaN is no sample."""
    ages = now - times
    old_enough = ages >= np.reshape(span, (-1, 1))
    oldest = np.argmax(np.nan_to_num(ages, nan=-1), axis=1)
    sample: Ints = np.where(old_enough.any(axis=1), np.argmax(old_enough, axis=1), oldest)
    return sample


def time_to_loss(headroom: Floats, window: Floats, pace: Floats, unread: Floats, offsets_per_second: Floats) -> Floats:
    """A pace of 1 holds its ground, and 0 stands still."""
    with np.errstate(divide="ignore", invalid="ignore"):
        seconds = np.where(pace >= 1, np.inf, np.maximum(headroom, 0) / (1 - np.maximum(pace, 0)))
        # Inside a burst or a run of equal timestamps, record time stands still while the backlog shrinks fast.
        drains_in_time = (pace > -np.inf) & (offsets_per_second > 0) & (unread <= offsets_per_second * headroom)
    seconds = np.where(drains_in_time, np.maximum(seconds, window), seconds)
    return np.where(np.isfinite(headroom), seconds, headroom)
