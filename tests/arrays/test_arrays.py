import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.arrays.runs import Runs, first_of_each_row
from kafka_headroom.arrays.samples import reference_sample

NAN, INF = math.nan, math.inf


def test_the_pace_is_measured_from_the_newest_sample_that_is_old_enough():
    times = np.array([[95, 70, 45, 20], [95, 70, NAN, NAN]])
    assert reference_sample(times, 100, 50).tolist() == [2, 1]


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
