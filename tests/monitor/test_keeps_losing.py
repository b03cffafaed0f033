"""A group that is overtaken again and again, and floods and growing records under a size limit."""

import math

import pytest

from tests.monitor.rig import HOUR, MINUTE, Rig, keeps

MIB = 1 << 20


def offsets(ranges):
    return sum(end - start for start, end, *_ in ranges)


def run_until(rig, condition, step):
    for _ in range(int(3 * HOUR / step)):
        if condition():
            return
        rig.run(step)
    pytest.fail("It did not happen in three hours.")


def true_ranges(rig):
    return [(loss.start_offset, loss.end_offset) for loss in rig.sim.true_loss_steps()]


@pytest.mark.parametrize(("speed", "commit_every"), [("0.3x", "5s"), ("0.8x", "60s")])
def test_a_jump_to_the_log_start_is_no_progress_and_every_one_is_recorded(speed, commit_every):
    group = {"speed": speed, "reset": "earliest", "commit_every": commit_every, "delay": "50m"}
    rig = Rig.reading(keeps(HOUR), history="52m", group=group).poll()
    rig.sim.change_group("g", delay=0)
    run_until(rig, rig.sim.true_losses, step=5 * MINUTE)
    assert set(rig.run(HOUR + 2 * MINUTE, rig.risk)) == {"critical"}
    assert rig.deadline().time_to_loss_seconds <= 5 * MINUTE
    assert [end for _, end, *_ in rig.losses] == [end for _, end in true_ranges(rig)]


def test_a_slow_reader_that_skips_to_the_end_gets_its_rewind_and_is_still_known_to_be_slow():
    rig = Rig.reading(keeps(HOUR), history="1m", group={"speed": "0.2x", "commit_every": "60s"}).poll()
    run_until(rig, lambda: rig.losses, step=30)
    assert [cause for *_, cause in rig.losses] == ["time", "skipped"]
    assert offsets(true_ranges(rig)) <= offsets(rig.losses) <= 1.02 * offsets(true_ranges(rig))
    assert max(rig.run(30 * MINUTE, lambda: rig.deadline().time_to_loss_seconds)) < 80 * MINUTE


def test_a_group_that_is_fixed_after_a_loss_is_believed_once_it_is_clear_of_the_start():
    rig = Rig.reading(keeps(HOUR), history="90m", group={"speed": "0.2x", "reset": "earliest"}).poll()
    rig.run(20 * MINUTE)
    rig.sim.change_group("g", speed="8x")
    rig.run(15 * MINUTE)
    assert (rig.risk(), rig.deadline().time_to_loss_seconds) == ("ok", math.inf)


def test_a_group_that_keeps_relapsing_is_not_believed_each_time_it_moves():
    rig = Rig.reading(keeps(24 * HOUR), interval=5 * MINUTE, group={"speed": "1.5x"}).poll()
    rig.sim.change_group("g", state="hung")
    rig.run(19 * HOUR)
    risks = []
    for running, hung in ((30, 60), (40, 25), (25, 50)):
        rig.sim.change_group("g", state="running")
        risks.append(set(rig.run(running * MINUTE, rig.risk)))
        rig.sim.change_group("g", state="hung")
        rig.run(hung * MINUTE)
    assert risks == [{"critical", "ok"}, {"critical"}, {"critical"}]


def holds_six_hours(**group):
    config = keeps(None, retention_bytes=6 * HOUR * 10 * 200, segment_bytes=MIB)
    return Rig.reading(config, history="7h", interval=60, group=group).poll()


def test_growing_records_overtake_a_reader_that_holds_its_ground_in_offsets():
    rig = holds_six_hours(delay="2h")
    rig.run(20 * MINUTE)
    rig.sim.change_producer("t", record_bytes=1000)
    said = rig.run(55 * MINUTE, lambda: (rig.sim.now() + rig.deadline("size").time_to_loss_seconds, rig.risk()))
    rig.sim.advance(HOUR)
    truth = rig.sim.true_losses()[0].first_at
    assert all(truth - 12 * MINUTE <= deadline <= truth for deadline, _ in said[6:])
    assert {risk for _, risk in said[-10:]} == {"critical"}


def test_records_that_grow_but_still_fit_raise_no_alarm():
    rig = holds_six_hours(delay="2h")
    rig.sim.change_producer("t", record_bytes=500)
    assert set(rig.run(3 * HOUR, rig.risk)) == {"ok"}
    assert rig.deadline("size").used_ratio == pytest.approx(5 / 6, abs=0.02)


def test_a_flood_does_not_shrink_the_notice_with_the_window():
    rig = holds_six_hours(speed="2x")
    rig.run(20 * MINUTE)
    rig.sim.change_producer("t", rate=300)
    risks = rig.run(20 * MINUTE, lambda: (rig.sim.now(), rig.risk()))
    critical_at = next(now for now, risk in risks if risk == "critical")
    assert rig.sim.true_losses()[0].first_at - critical_at >= 7 * MINUTE


def test_what_is_past_a_lowered_size_limit_is_overdue_although_nothing_is_written():
    rig = Rig(topics={"t": {"config": keeps(None, retention_bytes=100 * MIB, segment_bytes=MIB)}})
    rig.sim.fill("t", 50_000, oldest="5h", newest="4h")
    rig.sim.commit("g", "t", 0)
    assert rig.poll().risk() == "ok"
    rig.sim.alter_config("t", {"retention.bytes": 2 * MIB})
    assert rig.poll().risk() == "critical"
    rig.run(6 * MINUTE)
    assert rig.risk() == "lost"


@pytest.mark.parametrize("setting", ["retention.ms", "retention.bytes"])
def test_a_limit_of_zero_leaves_no_margin_but_pages_only_for_something_unread(setting):
    rig = Rig(topics={"t": {"config": {setting: 0}}})
    rig.sim.commit("g", "t", 0)
    assert rig.poll().risk() == "warning"
    rig.sim.fill("t", 5)
    assert rig.poll().risk() == "critical"


@pytest.mark.parametrize("cut", [{"retention.ms": HOUR * 1000}, {"retention.bytes": 4 * MIB}])
def test_a_cut_below_a_steady_readers_lag_leaves_it_no_time(cut):
    rig = Rig.reading(keeps(6 * HOUR), history="7h", interval=60, group={"delay": "2h"}).poll()
    rig.run(21 * MINUTE)
    assert rig.risk() == "ok"
    rig.sim.alter_config("t", cut)
    assert (rig.poll().risk(), rig.sim.true_losses()) == ("critical", [])
    rig.sim.alter_config("t", {"retention.ms": 6 * HOUR * 1000, "retention.bytes": -1})
    assert rig.poll().risk() == "ok"


@pytest.mark.parametrize(("state", "risk"), [("hung", "critical"), ("crashed", "lost")])
def test_a_pace_from_before_an_outage_does_not_cover_a_commit_below_the_start(state, risk):
    rig = Rig.reading(keeps(HOUR), interval=60).poll()
    rig.run(20 * MINUTE)
    rig.sim.advance(10 * MINUTE)
    rig.sim.change_group("g", state=state)
    rig.sim.advance(3 * HOUR)
    rig.restart()
    assert (rig.poll().risk(), rig.deadline().time_to_loss_seconds) == (risk, 0)
