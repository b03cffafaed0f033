"""Read and write rates, and the time to catch up."""

import math

import pytest

from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps


def behind(**group):
    rig = Rig.reading(keeps(DAY), partitions=3, producer={"rate": 10}, group=group).poll()
    rig.run(5 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(HOUR)
    return rig


@pytest.mark.parametrize("commit_every", ["5s", "45s", "60s"])
def test_a_group_that_keeps_up_has_caught_up_between_its_commits_too(commit_every):
    rig = Rig.reading(keeps(DAY), partitions=3, producer={"rate": 10}, group={"commit_every": commit_every}).poll()
    rig.run(6 * MINUTE)
    for consumer in rig.run(10 * MINUTE, rig.consumer):
        assert consumer.catch_up_seconds == 0
        assert (consumer.read_rate, consumer.write_rate) == pytest.approx((30, 30), rel=0.15)


def test_a_stopped_group_never_catches_up():
    consumer = behind().consumer()
    assert (consumer.read_rate, consumer.catch_up_seconds) == (0, math.inf)
    assert consumer.write_rate == pytest.approx(30, rel=0.01)


def test_the_time_to_catch_up_is_right_within_two_minutes_of_the_restart():
    rig = behind()
    rig.sim.change_group("g", state="running", speed="3x")
    rig.run(2 * MINUTE)
    said = rig.consumer()
    assert said.read_rate == pytest.approx(90, rel=0.05)
    took = 30 * (1 + rig.run(HOUR, lambda: rig.consumer().lag_seconds < 10).index(True))
    assert said.catch_up_seconds == pytest.approx(took, rel=0.05)


@pytest.mark.parametrize("change", [{"speed": "0.8x"}, {"speed": "50x", "stuck_partitions": [1]}])
def test_a_slow_or_stalled_group_never_catches_up(change):
    rig = behind()
    rig.sim.change_group("g", state="running", **change)
    rig.run(12 * MINUTE)
    assert rig.consumer().read_rate > 15
    assert rig.consumer().catch_up_seconds == math.inf


def test_a_jump_is_not_reading():
    rig = behind()
    rig.sim.commit("g", "t", rig.sim.partition("t", 0).log.end)
    assert all(rate == 0 or math.isnan(rate) for rate in rig.run(5 * MINUTE, lambda: rig.consumer().read_rate))


def test_one_poll_knows_no_read_rate():
    rig = Rig.reading(keeps(DAY), group={"speed": "0.5x"}).poll()
    assert math.isnan(rig.consumer().read_rate)
    assert math.isnan(rig.consumer().catch_up_seconds)
