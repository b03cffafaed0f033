import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.advice.plan.changes import parse_changes
from kafka_headroom.text.units import DAY, HOUR, YEAR, format_bytes, format_duration, parse_bytes, parse_duration


@pytest.mark.parametrize(("text", "seconds"), [("1w", 7 * DAY), ("1d12h", 36 * HOUR), ("1y 2d", YEAR + 2 * DAY)])
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    ("text", "count"), [("500MB", 5 * 10**8), ("1GiB", 2**30), ("1 GiB", 2**30), ("1.5 kib", 1536), ("12 B", 12)]
)
def test_sizes(text, count):
    assert parse_bytes(text) == count


@pytest.mark.parametrize("text", ["500", "1G", "-1GB", "1 iB", "1,5GB"])
def test_a_size_needs_a_number_and_a_whole_unit(text):
    with pytest.raises(ValueError, match="such as 500MB"):
        parse_bytes(text)


@given(st.integers(0, 2**62) | st.just(math.inf))
def test_what_is_printed_can_be_typed_back(number):
    assert format_duration(parse_duration(shown := format_duration(number / 1000))) == shown
    if math.isfinite(number):
        assert parse_bytes(format_bytes(number)) == pytest.approx(number, rel=0.05)


def test_a_plan_takes_units():
    typed = ["retention.ms=1d12h", "segment.bytes=1 GiB", "retention.bytes=unlimited"]
    assert parse_changes(typed) == {"retention.ms": "129600000", "segment.bytes": str(2**30), "retention.bytes": "-1"}
