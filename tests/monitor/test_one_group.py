"""A closer look at one group: each partition's age, deadline and member."""

import math

import pytest

from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps


def stuck_for(seconds, *, watched=True, partitions=4):
    rig = Rig.reading(keeps(DAY), partitions=partitions, group={"members": 2})
    rig.sim.add_group("other", topics=["t"])
    rig.poll().run(3 * MINUTE)
    rig.sim.change_group("g", stuck_partitions=[partitions - 1])
    if watched:
        rig.run(seconds)
    else:
        rig.sim.advance(seconds)
        rig.store = None
        rig.restart()
        rig.poll()
    return rig


def look(rig, seconds=0):
    closer = rig.monitor.for_group("g", rig.sim.connect())
    for _ in range(seconds):
        closer.poll()
        rig.sim.advance(1)
    return closer.poll()


def test_the_stuck_partition_comes_first_with_its_member():
    snapshot = look(stuck_for(HOUR))
    worst, *others = snapshot.partitions
    assert [name[0] for name in snapshot.pairs.names] == ["g"]
    assert (worst.partition, worst.stalled, worst.cause.label, worst.member.client_id) == (3, True, "time", "g-2")
    assert (worst.lag_seconds, worst.headroom_seconds) == pytest.approx((HOUR, DAY - HOUR), abs=0.01 * HOUR + 5)
    assert worst.lag_offsets == worst.end_offset - worst.committed_offset
    assert [(each.stalled, each.lag_seconds < 10) for each in others] == [(False, True)] * 3


def test_every_age_is_found_and_not_only_the_oldest():
    rig = Rig.reading(keeps(DAY), history="8h", partitions=4, producer={"rate": 1}, group={"state": "stopped"})
    for partition in range(4):
        rig.sim.commit(
            "g", "t", rig.sim.partition("t", partition).log.end - (partition + 1) * HOUR, partition=partition
        )
    ages = [each.lag_seconds for each in look(rig.poll()).partitions]
    assert ages == pytest.approx([4 * HOUR, 3 * HOUR, 2 * HOUR, HOUR], rel=0.01)


def test_a_look_changes_nothing_of_the_monitor():
    looked_at, left_alone = stuck_for(10 * MINUTE), stuck_for(10 * MINUTE)
    look(looked_at)
    assert repr(looked_at.run(MINUTE, looked_at.consumer)) == repr(left_alone.run(MINUTE, left_alone.consumer))


@pytest.mark.parametrize(("partitions", "seconds", "stalled"), [(4, 0, None), (4, 11, True), (1, 11, None)])
def test_without_history_only_the_other_partitions_can_show_a_stall(partitions, seconds, stalled):
    assert look(stuck_for(HOUR, watched=False, partitions=partitions), seconds).partitions[0].stalled is stalled


def test_a_partition_without_a_commit_is_listed_as_unknown():
    rig = Rig(history="1h", topics={"t": {"partitions": 2, "config": keeps(DAY), "producer": {"rate": 2}}})
    rig.sim.add_group("g", topics=[], state="stopped")
    rig.sim.commit("g", "t", 5)
    _, unknown = look(rig.poll()).partitions
    assert (unknown.partition, unknown.committed_offset, unknown.lag_offsets, unknown.member) == (1, None, None, None)
    assert math.isnan(unknown.headroom_seconds)


def test_a_partition_that_waits_its_turn_behind_a_backlog_is_not_called_stalled():
    rig = stuck_for(HOUR, watched=False, partitions=3)
    rig.sim.change_group("g", speed="2x")
    rig.sim.commit("g", "t", rig.sim.partition("t", 1).log.end - 30_000, partition=1)
    rig.restart()
    assert {each.partition: each.stalled for each in look(rig.poll(), 11).partitions} == {0: False, 1: False, 2: None}
