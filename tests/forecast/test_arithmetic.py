import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.arrays.runs import Runs, first_of_each_row
from kafka_headroom.forecast import periods
from kafka_headroom.forecast.facts import Facts
from kafka_headroom.forecast.loss_rules import cause_of_deletion
from kafka_headroom.forecast.pace import reference_sample, time_to_loss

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
    arrays = (np.array([value], float) for value in (headroom, 1000, pace, unread, speed))
    assert time_to_loss(*arrays)[0] == pytest.approx(expected, nan_ok=True)


def test_the_pace_is_measured_from_the_newest_sample_that_is_old_enough():
    times = np.array([[95, 70, 45, 20], [95, 70, NAN, NAN]])
    assert reference_sample(times, 100, 50).tolist() == [2, 1]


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


@given(st.lists(st.lists(st.integers(-9, 9), max_size=4), max_size=6))
def test_runs_reduce_like_python(groups):
    owner = np.array([index for index, group in enumerate(groups) for _ in group], np.int64)
    values, runs = np.array([value for group in groups for value in group], float), Runs(owner, len(groups))
    np.testing.assert_equal(runs.least(values), [min(group, default=NAN) for group in groups])
    np.testing.assert_equal(runs.total(values), [sum(group) if group else NAN for group in groups])
    firsts = [values[index] if index >= 0 else None for index in runs.first(values > 0)]
    assert firsts == [next((value for value in group if value > 0), None) for group in groups]


def test_a_request_takes_each_rows_most_urgent_and_the_most_urgent_rows():
    rows, priority = np.array([7, 3, 7, 5, 3]), np.array([1.0, 2, 9, 0, 4])
    assert first_of_each_row(rows, priority, 9).tolist() == [4, 3, 2]
    assert first_of_each_row(rows, priority, 2).tolist() == [4, 2]


@given(st.lists(st.integers(1, 50), min_size=1, max_size=30), st.lists(st.integers(0, 50), max_size=12))
def test_replies_bracket_the_largest_timestamp_so_far_even_out_of_order(timestamps, questions):
    facts, row, first_offset = Facts(), np.array([199_999]), 2**50
    for asked in questions:
        if (offset := next((at for at, time in enumerate(timestamps) if time >= asked), None)) is not None:
            facts.add(
                row, np.array([first_offset + offset]), np.array([timestamps[offset]], float), np.array([asked], float)
            )
    near = facts.around(np.repeat(row, len(timestamps)), first_offset + np.arange(len(timestamps)))
    largest = np.maximum.accumulate(timestamps)
    assert not (near.below_time > largest).any()
    assert not (near.above_asked <= largest).any()
    assert np.isnan(near.below_time).all() == (len(facts) == 0)
