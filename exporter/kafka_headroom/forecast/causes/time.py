"""`retention.ms`: a record can go once it is that old."""

import numpy as np

from kafka_headroom.forecast.causes.deadline import CommitDeadlines, by_clock, lines_of, time_to_loss
from kafka_headroom.forecast.offsets import Progress
from kafka_headroom.forecast.pace import Pace
from kafka_headroom.model.poll.observation import Ages, LimitColumns


def deadlines(progress: Progress, limits: LimitColumns, ages: Ages, pace: Pace, now: float) -> CommitDeadlines:
    applies = np.isfinite(limits.seconds)
    lines = lines_of(applies, progress)
    allowance = by_clock(ages.safe[lines], limits.seconds[progress.pair[lines]], now)
    left = time_to_loss(allowance, pace.in_time[lines], progress.unread[lines], pace.offsets_per_second[lines])
    return CommitDeadlines(applies, limits.known, lines, allowance, left)
