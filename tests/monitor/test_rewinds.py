"""A rewind is a replay only over records that the group has read."""

import pytest

from tests.monitor.rig import HOUR, MINUTE, Rig, keeps


def stop_and_commit(rig, offset):
    rig.sim.change_group("g", state="stopped")
    rig.run(5 * MINUTE)
    rig.sim.commit("g", "t", offset)
    rig.run(MINUTE)


def log(rig):
    return rig.sim.partition("t", 0).log


@pytest.mark.parametrize(("reset", "speed", "risk"), [("latest", None, "critical"), ("earliest", "50x", "ok")])
def test_a_new_group_has_read_only_from_where_it_began(reset, speed, risk):
    rig = Rig(history="5h", interval=60, topics={"t": {"config": keeps(4 * HOUR), "producer": {"rate": 10}}}).poll()
    rig.sim.add_group("g", topics=["t"], reset=reset, **({"speed": speed} if speed else {}))
    rig.run(20 * MINUTE)
    stop_and_commit(rig, log(rig).end - 125_000)
    assert rig.risk() == risk
    rig.run(HOUR)
    assert [row[2:] for row in rig.losses] == ([("proven", "time")] if risk == "critical" else [])


def test_an_earlier_skip_is_remembered_after_a_later_one():
    rig = Rig.reading(keeps(4 * HOUR), history="5h", interval=60).poll()
    rig.run(5 * MINUTE)
    first_skipped = log(rig).end
    for running in (150, 5):
        rig.sim.change_group("g", state="stopped")
        rig.run(15 * MINUTE)
        rig.sim.commit("g", "t", log(rig).end)
        rig.run(MINUTE)
        rig.sim.change_group("g", state="running")
        rig.run(running * MINUTE)
    stop_and_commit(rig, first_skipped + 100)
    assert rig.risk() == "critical"


def test_a_rewind_stops_short_of_a_tail_that_was_lost():
    rig = Rig.reading(keeps(4 * HOUR), interval=60).poll()
    rig.run(5 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(30 * MINUTE)
    rig.sim.commit("g", "t", end := log(rig).end)
    (skipped,) = rig.poll().store.losses()
    rig.sim.truncate("t", partition=0, to=(cut := end - 5000))
    rig.run(5 * MINUTE)
    rows = sorted(
        (row.start_offset, row.end_offset, row.rewind_offset) for row in rig.store.losses() if row.cause == "skipped"
    )
    assert rows == [(skipped.start_offset, cut, skipped.start_offset), (cut, end, None)]
