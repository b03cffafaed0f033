import math

import numpy as np
import pytest

from kafka_headroom.forecast import periods
from kafka_headroom.forecast.causes.deadline import Allowance, time_to_loss
from kafka_headroom.forecast.losses.rules import cause_of_deletion

NAN, INF = math.nan, math.inf


@pytest.mark.parametrize(
    ("headroom", "pace", "unread", "speed", "expected"),
    [
        (100, 0, 50, 0, 100),
        (100, 0.75, 5000, 1, 400),
        (100, 1, 5000, 1, INF),
        (-20, 0.5, 5000, 1, 0),
        (-20, 3, 5000, 1, INF),
        (100, 0.1, 50, 1, 1000),  # it will have read its whole backlog before any of it can go
        (100, NAN, 50, 1, NAN),
        (NAN, 1, 50, 1, NAN),
        (INF, 0, 50, 0, INF),
    ],
)
def test_time_to_loss(headroom, pace, unread, speed, expected):
    headroom, window, *rest = (np.array([value], float) for value in (headroom, 1000, pace, unread, speed))
    assert time_to_loss(Allowance(headroom, window), *rest)[0] == pytest.approx(expected, nan_ok=True)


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
