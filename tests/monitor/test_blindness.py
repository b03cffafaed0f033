import math
import re

import pytest

from kafka_headroom.model.watch_options import Assumptions, WatchOptions
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps

BLINDNESS = {
    "cluster": ({"unreachable": True}, "partition"),
    "offsets": ({"refused_apis": {"ListOffsets"}}, "partition"),
    "group": ({"denied_groups": {"g"}}, "group"),
    "topic": ({"denied_topics": {"t"}}, "partition"),
}


def paged(**more):
    rig = Rig.reading(keeps(2 * HOUR), **more).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(95 * MINUTE)
    assert rig.risk() == "critical"
    return rig


@pytest.mark.parametrize(("faults", "kind"), BLINDNESS.values(), ids=BLINDNESS)
@pytest.mark.parametrize("restart", [False, True])
def test_going_blind_never_resolves_a_page(faults, kind, restart):
    rig = paged()
    before = rig.deadline().time_to_loss_seconds
    rig.sim.set_faults(**faults)
    if restart:
        rig.restart()
    assert set(rig.run(10 * MINUTE, rig.risk)) == {"critical"}
    consumer = rig.consumer()
    assert (consumer.stale, consumer.lag_offsets, consumer.last_active is None) == (True, None, False)
    assert rig.deadline().time_to_loss_seconds == pytest.approx(before - 10 * MINUTE)
    assert rig.unknown.get(kind) or (restart and rig.unknown["group"])
    rig.sim.clear_faults()
    rig.run(30)
    assert (rig.consumer().stale, rig.risk(), rig.unknown, rig.losses) == (False, "critical", {}, [])


def test_going_blind_pages_no_healthy_group_and_calls_none_fine():
    rig = Rig.reading(keeps(HOUR)).poll()
    rig.run(20 * MINUTE)
    rig.sim.set_faults(unreachable=True)
    rig.run(3 * HOUR)
    assert (rig.snapshot.up, rig.deadline().time_to_loss_seconds) == (False, math.inf)
    assert rig.risk() != "ok"
    rig.sim.clear_faults()
    assert set(rig.run(10 * MINUTE, rig.risk)) == {"ok"}
    assert rig.losses == []


def test_a_partition_without_a_leader_blinds_only_its_own_pair():
    topics = {name: {"replicas": 1, "producer": {"rate": 1}} for name in ("orders", "scratch")}
    rig = Rig(brokers=3, history="1h", topics=topics, groups={"g": {"topics": list(topics)}}).poll()
    topology = rig.snapshot.logs.topology
    rig.sim.stop_broker(int(topology.leader[topology.rows_of("scratch")[0]]))
    rig.run(30)
    assert (rig.risk(topic="orders"), rig.risk(topic="scratch"), rig.unknown["partition"]) == ("ok", "unknown", 1)
    assert rig.consumer(topic="scratch").lag_offsets is None


def test_a_remembered_group_is_polled_when_the_listing_omits_it():
    rig = Rig.reading(keeps(DAY)).poll()
    rig.sim.change_group("g", state="stopped")
    rig.sim.set_faults(unlisted_groups={"g"})
    rig.run(20 * MINUTE)
    assert (rig.state(), rig.consumer().lag_offsets, rig.unknown) == ("stopped", pytest.approx(12_000, abs=60), {})


def test_hidden_configs_make_the_risk_unknown_unless_assumed():
    assume = Assumptions(topics=((re.compile("t"), {"retention.ms": "7200000"}),))
    for options, risk, unknown in ((None, "unknown", {"config": 1}), (WatchOptions(assume=assume), "warning", {})):
        rig = Rig.reading(keeps(DAY), options=options, group={"delay": "70m"})
        rig.sim.set_faults(hidden_configs={"t"})
        assert (rig.poll().risk(), rig.unknown) == (risk, unknown)


def test_a_commit_past_the_end_is_unknown_and_not_caught_up():
    rig = Rig(topics={"t": {}})
    rig.sim.commit("g", "t", 50)
    assert (rig.poll().risk(), rig.consumer().lag_offsets, rig.unknown) == ("unknown", None, {"partition": 1})


def test_a_restart_keeps_the_pace_and_who_was_seen():
    rig = Rig.reading(keeps(DAY), history="36h", group={"speed": "0.5x"}).poll()
    rig.run(30 * MINUTE)
    before = rig.deadline().time_to_loss_seconds
    rig.restart()
    rig.run(30)
    assert (rig.state(), rig.deadline().time_to_loss_seconds) == ("falling_behind", pytest.approx(before, rel=0.03))


@pytest.mark.parametrize("came_back", [False, True])
def test_a_loss_while_we_were_down_is_found_once(came_back):
    rig = paged()
    rig.sim.advance(HOUR)
    if came_back:
        rig.sim.change_group("g", state="running")
        rig.sim.advance(MINUTE)
    true = rig.sim.true_losses()[0]
    for _ in range(2):
        rig.restart()
        rig.poll()
        assert rig.losses[0] == (true.start_offset, true.end_offset, "suspected" if came_back else "proven", "time")
        assert len(rig.losses) == (2 if came_back else 1)
        assert (
            rig.snapshot.pairs.last_suspected_loss[0] > 0 if came_back else rig.snapshot.pairs.last_proven_loss[0] > 0
        )
    assert rig.snapshot.pairs.lost_offsets_total[0] == 0


def test_a_healthy_group_loses_nothing_by_our_being_down():
    rig = Rig.reading(keeps(HOUR)).poll()
    rig.run(10 * MINUTE)
    rig.sim.advance(DAY)
    rig.restart()
    assert (rig.poll().risk(), rig.losses) == ("ok", [])


def test_where_configs_were_never_shown_a_topic_deleted_meanwhile_is_not_taken_for_hidden():
    rig = Rig.reading(keeps(HOUR))
    rig.sim.set_faults(refused_apis={"DescribeConfigs"})
    rig.poll().sim.delete_topic("t")
    rig.restart()
    rig.run(3 * MINUTE)
    assert (rig.consumers, rig.unknown) == ({}, {})
