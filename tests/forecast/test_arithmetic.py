import math

import numpy as np
import pytest

from kafka_headroom.forecast import periods
from kafka_headroom.forecast.backlog import Backlog, time_to_fill
from kafka_headroom.forecast.causes.deadline import at_pace
from kafka_headroom.forecast.losses.rules import cause_of_deletion

NAN, INF = math.nan, math.inf


@pytest.mark.parametrize(
    ("headroom", "pace", "to_reread", "expected"),
    [
        (100, 0, 0, 100),
        (100, 0.75, 0, 400),
        (100, 1, 0, INF),
        (-20, 0.5, 0, 0),
        (-20, 3, 0, INF),
        (100, NAN, 0, NAN),
        (100, 0, 80, 100),  # what it has read before is no loss
        (100, 0.9, 80, 200),
    ],
)
def test_time_to_loss(headroom, pace, to_reread, expected):
    arguments = (np.array([value], float) for value in (headroom, pace, to_reread))
    assert at_pace(*arguments)[0] == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("room", "pace", "expected"),
    [
        (400, 0, 80),
        (400, 1, 100),  # it gains 4 bytes a second for 200 s, and then holds its ground
        (900, 1, INF),
        (900, 0.5, 200),
        (2000, 0.5, 400 + 200 / 2.5),
        (-5, 1, 0),
        (400, NAN, NAN),
    ],
)
def test_a_backlog_of_small_records_grows_while_large_ones_arrive(room, pace, expected):
    backlog = Backlog(np.array([[200.0]]), np.array([[1.0]]), np.array([200.0]))
    arguments = (np.array([value], float) for value in (room, pace, 1, 5))
    assert time_to_fill(backlog, *arguments)[0] == pytest.approx(expected, nan_ok=True)


def test_time_constants_shrink_with_a_short_window():
    windows = np.array([60, 3600, 30 * 86400])
    assert periods.warm_up(windows).tolist() == [10, 600, 600]
    assert periods.pace_span(windows).tolist() == [15, 900, 86400]
    assert periods.stall_time(np.full(3, 5.0), np.full(3, 9), windows).tolist() == [10, 90, 90]


@pytest.mark.parametrize(
    ("age", "proven", "retention", "size", "limit", "cause"),
    [
        (100, True, 90, 5, INF, "time"),
        (50, True, 90, 12, 10, "size"),
        (50, True, 90, 5, 10, "deleted"),
        (NAN, False, INF, NAN, INF, "deleted"),
        (50, True, 90, NAN, 10, None),
        (50, False, 90, 5, INF, None),
        (50, True, NAN, 5, NAN, None),
    ],
)
def test_the_cause_of_a_deletion_is_named_only_on_evidence(age, proven, retention, size, limit, cause):
    assert cause_of_deletion(age, proven, retention, size, limit) == cause
