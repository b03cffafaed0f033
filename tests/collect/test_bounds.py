import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.collect.ages.bounds import TimestampBounds


@given(st.lists(st.integers(1, 50), min_size=1, max_size=30), st.lists(st.integers(0, 50), max_size=12))
def test_replies_bracket_the_largest_timestamp_so_far_even_out_of_order(timestamps, questions):
    bounds, row, first_offset = TimestampBounds(), np.array([199_999]), 2**50
    for asked in questions:
        if (offset := next((at for at, time in enumerate(timestamps) if time >= asked), None)) is not None:
            bounds.add(
                row, np.array([first_offset + offset]), np.array([timestamps[offset]], float), np.array([asked], float)
            )
    near = bounds.around(np.repeat(row, len(timestamps)), first_offset + np.arange(len(timestamps)))
    largest = np.maximum.accumulate(timestamps)
    assert not (near.below_time > largest).any()
    assert not (near.above_asked <= largest).any()
    assert np.isnan(near.below_time).all() == (len(bounds) == 0)
