"""`retention.ms`: a record can go once it is that old."""

import numpy as np

from kafka_headroom.arrays import Floats
from kafka_headroom.forecast.causes.deadline import (
    CommitDeadlines,
    at_pace,
    by_clock,
    first_unread_times,
    lines_of,
    time_to_loss,
)
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.model.poll.observation import Ages, LimitColumns


def deadlines(
    progress: Progress, limits: LimitColumns, ages: Ages, remembered: Floats, pace: Pace, now: float
) -> CommitDeadlines:
    applies = np.isfinite(limits.seconds)
    lines = lines_of(applies, progress)
    since = first_unread_times(progress, ages, remembered, lines, now)
    allowance = by_clock(since, limits.seconds[progress.pair[lines]], now)
    seconds = at_pace(allowance.headroom, pace.in_time[lines], since - ages.safe[lines])
    left = time_to_loss(seconds, allowance, progress, pace, lines)
    return CommitDeadlines(applies, limits.known, lines, allowance, left)
