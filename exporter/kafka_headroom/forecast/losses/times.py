"""Bounds on the timestamps of lost records. They assume that timestamps are in order."""

import math

import numpy as np

from kafka_headroom.forecast.losses.recorder import CommitLosses
from kafka_headroom.model.poll.observation import Observation

IN_FLIGHT = 5  # seconds: a record is stamped a little before a poll can see it


def earliest(commits: CommitLosses, line: int, *, had_unread: bool) -> float:
    """Of what the commit had not covered. If that was nothing at the last look, it goes by the time of that look."""
    return float(commits.first_unread_time[line]) - (0 if had_unread else IN_FLIGHT)


def latest(observed: Observation, line: int, end: int) -> float:
    """Of the records below `end`, which is at most the commit or the log's start."""
    edges, row = observed.edges, observed.commits.row[line]
    deleted = edges.below_start[row] if end <= observed.commits.start[line] else math.nan
    return float(np.fmin.reduce([deleted, edges.below_end[row], observed.ages.latest[line]]))
