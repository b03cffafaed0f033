"""Partitions of one topic that fare differently: hot, stuck, added, or with a commit of another age."""

import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator
from tests.simulator.staging import HOUR, MINUTE, START, losses

ONE_HOUR = {"retention.ms": 3_600_000, "segment.ms": 599_500}
EXPIRING = {"offsets.retention.minutes": 60}


def two_partitions(group, producer=None, config=None, **scenario):
    topic = {"partitions": 2, "config": config or {}, "producer": {"rate": 1, **(producer or {})}}
    return Simulator(scenario_from(topics={"t": topic}, groups={"g": {"topics": ["t"], **group}}, **scenario), START)


def commits(simulator):
    return [partition.readers[0].commit for partition in simulator.partitions()]


def test_a_hot_partition_outruns_a_reader_that_the_others_do_not():
    simulator = two_partitions({"speed": "2x"}, {"partition_weights": [5]})
    simulator.advance(100)
    assert ([partition.log.end for partition in simulator.partitions()], commits(simulator)) == ([500, 100], [200, 100])
    simulator.change_producer("t", partition_weights=[0, 3])
    simulator.advance(100)
    assert [partition.log.end for partition in simulator.partitions()] == [500, 400]


def test_a_stuck_partition_stands_still_while_the_group_reads_the_others():
    simulator = two_partitions({})
    simulator.advance(100)
    simulator.change_group("g", stuck_partitions=[1])
    simulator.advance(100)
    assert (commits(simulator), simulator.group("g").has_members) == ([200, 100], True)
    simulator.change_group("g", stuck_partitions=[])
    simulator.advance(5)
    assert commits(simulator) == [205, 205]


def test_a_partition_stuck_from_the_first_has_no_commit_and_loses_records():
    simulator = two_partitions({"stuck_partitions": [1]}, config=ONE_HOUR)
    simulator.advance(4500)
    assert (commits(simulator), losses(simulator)) == ([4500, None], [("time", 0, 600, 4500)])


@pytest.mark.parametrize(
    ("group", "producer", "message"),
    [({"stuck_partitions": [2]}, {}, "no topic has such"), ({}, {"partition_weights": [1, 1, 1]}, "more entries")],
)
def test_a_partition_that_never_exists_is_a_mistake(group, producer, message):
    with pytest.raises(UserError, match=message):
        two_partitions(group, producer)


@pytest.mark.parametrize(("reset", "lost"), [("latest", [("skipped", 0, 50, 150)]), ("earliest", [])])
def test_a_partition_added_while_the_group_is_stopped_is_unread_from_its_start(reset, lost):
    simulator = two_partitions({"reset": reset})
    simulator.advance(100)
    simulator.change_group("g", state="stopped")
    simulator.add_partitions("t", 1)
    simulator.advance(50)
    assert commits(simulator) == [100, 100, None]
    simulator.change_group("g", state="running")
    assert losses(simulator) == lost


@pytest.mark.parametrize(("kind", "left"), [("classic", None), ("consumer", 0), ("streams", 0), ("standalone", 0)])
def test_an_admin_renews_one_commit_unless_the_group_is_classic(kind, left):
    simulator = two_partitions({"kind": kind}, broker_config=EXPIRING)
    simulator.change_group("g", state="stopped")
    simulator.advance(30 * MINUTE)
    simulator.commit("g", "t", 0, partition=1)
    simulator.advance(30 * MINUTE)
    assert commits(simulator) == [None, left]
    simulator.advance(30 * MINUTE)
    assert commits(simulator) == [None, None]


@pytest.mark.parametrize("state", ["running", "stopped"])
def test_an_admin_makes_a_vanished_classic_group_anew(state):
    simulator = two_partitions({"state": state}, broker_config=EXPIRING)
    simulator.change_group("g", state="stopped")
    simulator.advance(2 * HOUR)
    simulator.commit("g", "t", 7)
    simulator.advance(HOUR - 1)
    assert commits(simulator) == [7, None]
    simulator.advance(1)
    assert commits(simulator) == [None, None]


@pytest.mark.parametrize(("kind", "left"), [("standalone", None), ("consumer", 0), ("classic", 0)])
def test_only_a_subscription_keeps_the_commit_of_a_stuck_partition(kind, left):
    simulator = two_partitions({"kind": kind}, broker_config=EXPIRING)
    simulator.change_group("g", stuck_partitions=[1])
    simulator.advance(HOUR)
    assert commits(simulator) == [HOUR, left]
