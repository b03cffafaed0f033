import pytest

from kafka_headroom.demo.pacing import Pacer
from kafka_headroom.model.forecast.consumer import Cause
from tests.report.snapshots import pair, snapshot


@pytest.mark.parametrize(
    ("window", "poll_seconds", "expected"),
    [(86400, 0, [60] * 10), (600, 0, [30] * 20), (86400, 0.25, [60, 60, 60, 420])],
    ids=["a minute", "a twentieth of the window", "one long step when time runs out"],
)
def test_the_demo_keeps_its_speed_in_short_steps(window, poll_seconds, expected):
    steps, clock = [], [0.0]

    def poll():
        clock[0] += poll_seconds
        return snapshot(pair("g", causes={Cause.TIME: (window, window, 0)}))

    pacer = Pacer(steps.append, poll, speed=600, clock=lambda: clock[0])
    pacer.tick()
    clock[0] = 1
    pacer.tick()
    assert steps == [0, *expected]
