"""The exporter's clock is an hour off and is then corrected. The simulated brokers' is right throughout."""

from functools import cache

import pytest

from kafka_headroom.arrays.table import Table
from kafka_headroom.monitor.monitor import Monitor
from tests.monitor.rig import DAY, HOUR, MINUTE, START, Rig, keeps


class Skewed:
    def __init__(self, cluster, skew):
        self._cluster, self.skew = cluster, skew

    def __getattr__(self, name):
        return getattr(self._cluster, name)

    def now(self):
        return self._cluster.now() + self.skew


@cache
def after_correction(skew, speed, state):
    """Each poll's risk and state, and its headroom by size."""
    rig = Rig.reading(keeps(DAY, retention_bytes=5_000_000), history="30m", group={"speed": speed})
    clock = Skewed(rig.sim, skew)
    rig.monitor = Monitor(clock, rig.options, rig.store)
    rig.run(20 * MINUTE)
    clock.skew = 0
    if skew:
        rig.monitor.clock_stepped(-skew)
    rig.sim.change_group("g", state=state)
    polls = rig.run(10 * MINUTE, lambda: (rig.risk(), rig.state(), rig.deadline("size").headroom_seconds))
    assert rig.losses == []
    return [poll[:2] for poll in polls], [poll[2] for poll in polls]


READERS = pytest.mark.parametrize(
    "reader", [("1x", "running"), ("0.5x", "running"), ("1x", "stopped"), ("1x", "hung")], ids=str
)


@READERS
def test_after_a_step_back_all_is_as_with_a_clock_that_was_always_right(reader):
    (verdicts, headroom), (right_verdicts, right_headroom) = (
        after_correction(HOUR, *reader),
        after_correction(0, *reader),
    )
    assert verdicts == right_verdicts
    assert headroom == pytest.approx(right_headroom, rel=0.02)


@READERS
def test_after_a_step_forward_the_write_rate_is_right_at_once(reader):
    assert after_correction(-HOUR, *reader)[1] == pytest.approx(after_correction(0, *reader)[1], rel=0.02)


def test_every_moment_moves_but_the_timestamps_of_records():
    rig = Rig.reading(keeps(HOUR))
    rig.run(5 * MINUTE)
    rig.sim.change_group("g", state="hung")
    rig.run(55 * MINUTE)
    rig.monitor.clock_stepped(-30 * DAY)
    tables = {name: table for name, table in vars(rig.monitor._history).items() if isinstance(table, Table)}
    unmoved = {
        f"{name}.{column}"
        for name, table in tables.items()
        for column, values in vars(table).items()
        if (abs(values.astype(float) - START) < DAY).any()
    }
    assert unmoved == {"logs.oldest", "pair_samples.oldest_unread", "commit_losses.first_unread_time"}
