"""Whatever stops a poll, the countdowns go on."""

import pytest

from kafka_headroom.forecast import pace
from tests.monitor.rig import HOUR, MINUTE, Rig, keeps


def broken(*_):
    raise KeyError("hunter2")


@pytest.mark.parametrize("part", ["topology", "commits", "forecast"])
def test_a_bug_in_a_poll_is_like_a_cluster_that_does_not_answer(part, monkeypatch):
    rig = Rig.reading(keeps(2 * HOUR)).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(95 * MINUTE)
    before, update = rig.deadline().time_to_loss_seconds, pace.update
    with monkeypatch.context() as patch:
        if part == "forecast":
            patch.setattr(pace, "update", lambda *given: (broken if given[2].complete.any() else update)(*given))
        else:
            patch.setattr(rig.sim, part, broken)
        assert set(rig.run(10 * MINUTE, rig.risk)) == {"critical"}
    assert (rig.snapshot.up, rig.consumer().stale) == (False, True)
    assert rig.deadline().time_to_loss_seconds == pytest.approx(before - 10 * MINUTE)
    assert "KeyError" in rig.snapshot.error
    assert "hunter2" not in rig.snapshot.error
    rig.run(30)
    assert (rig.snapshot.up, rig.risk(), rig.unknown, rig.losses) == (True, "critical", {}, [])


def test_a_restart_after_a_long_outage_still_finds_the_loss():
    rig = Rig.reading(keeps(2 * HOUR), broker_config={"offsets.retention.minutes": 10**6}, producer={"rate": 0.01})
    rig.poll().sim.change_group("g", state="stopped")
    rig.run(30 * MINUTE)
    rig.sim.set_faults(unreachable=True)
    rig.sim.advance(40 * 24 * HOUR)
    rig.restart()
    assert rig.poll().risk() == "critical"
