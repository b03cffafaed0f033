import pytest

from kafka_headroom.server.rate_limit import BusyError, RateLimit


def test_a_burst_passes_and_then_one_request_in_each_period():
    now = [0]
    limit = RateLimit(burst=3, seconds=2, clock=lambda: now[0])

    def passing(at):
        now[0], count = at, 0
        with pytest.raises(BusyError):  # noqa: PT012
            while True:
                limit.take()
                count += 1
        return count

    assert [passing(at) for at in (0, 1, 2, 6, 1000)] == [3, 0, 1, 2, 3]
