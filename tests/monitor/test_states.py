import math
import re

import pytest

from kafka_headroom.model.names import NameFilter, Owner, Owners
from kafka_headroom.model.watch_options import WatchOptions
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, expecting, keeps


def changes(values):
    return [value for index, value in enumerate(values) if index == 0 or value != values[index - 1]]


def test_a_healthy_group_has_no_pace_at_first_and_then_never_loses():
    rig = Rig.reading(keeps(DAY)).poll()
    assert (rig.state(), rig.risk()) == ("active", "ok")
    assert math.isnan(rig.deadline().time_to_loss_seconds)
    rig.run(11 * MINUTE)
    assert (rig.state(), rig.deadline().time_to_loss_seconds) == ("keeping_up", math.inf)


@pytest.mark.parametrize(("how", "state"), [("stopped", "stopped"), ("hung", "stalled")])
def test_a_group_that_stops_counts_down_to_the_deletion(how, state):
    rig = Rig.reading(keeps(HOUR)).poll()
    rig.run(15 * MINUTE)
    rig.sim.change_group("g", state=how)
    rig.run(10 * MINUTE)
    assert rig.state() == state
    assert rig.deadline().time_to_loss_seconds == pytest.approx(50 * MINUTE, abs=15)
    forecast = rig.sim.now() + rig.deadline().time_to_loss_seconds
    assert changes(rig.run(70 * MINUTE, rig.risk)) == ["ok", "warning", "critical", "lost"]
    assert forecast <= rig.sim.true_losses()[0].first_at <= forecast + 11 * MINUTE


def test_a_slow_group_is_given_the_time_that_its_pace_leaves():
    rig = Rig.reading(keeps(DAY), history="36h", group={"speed": "0.5x"}).poll()
    rig.run(30 * MINUTE)
    deadline = rig.deadline()
    assert (rig.state(), rig.risk()) == ("falling_behind", "warning")
    assert deadline.time_to_loss_seconds == pytest.approx(2 * deadline.headroom_seconds, rel=0.03)


def test_one_stuck_partition_is_not_hidden_by_the_others():
    rig = Rig(history="1h", topics={"t": {"partitions": 12, "config": keeps(HOUR), "producer": {"rate": 10}}})
    rig.sim.commit("g", "t", rig.sim.partition("t", 3).log.end, 3)

    def others_commit():
        for partition in set(range(12)) - {3}:
            rig.sim.commit("g", "t", rig.sim.partition("t", partition).log.end, partition)

    rig.run(50 * MINUTE, others_commit)
    assert (rig.risk(), rig.deadline().partition) == ("critical", 3)


def test_raising_retention_clears_a_page_on_the_next_poll():
    rig = Rig.reading(keeps(HOUR)).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(52 * MINUTE)
    assert rig.risk() == "critical"
    rig.sim.alter_config("t", {"retention.ms": DAY * 1000})
    assert rig.run(30, rig.risk) == ["ok"]


def test_a_group_that_recovers_is_no_longer_judged_by_its_stall():
    rig = Rig.reading(keeps(7 * DAY), interval=5 * MINUTE, group={"speed": "3x"}).poll()
    rig.sim.change_group("g", state="stopped")
    rig.sim.advance(5 * DAY)
    rig.run(DAY + 2 * HOUR)
    assert rig.risk() == "critical"
    rig.sim.change_group("g", state="running")
    rig.run(25 * MINUTE)
    assert (rig.state(), rig.deadline().time_to_loss_seconds) == ("keeping_up", math.inf)


def test_a_rewind_is_a_new_start_and_not_a_sudden_fall():
    rig = Rig.reading(keeps(DAY), history="23h", group={"speed": "20x"}).poll()
    rig.run(HOUR)
    rig.sim.commit("g", "t", 1000)
    assert "critical" not in rig.run(HOUR, rig.risk)
    assert rig.losses == []


def test_lag_is_never_negative_while_time_passes_within_a_poll():
    rig = Rig.reading(keeps(DAY), producer={"rate": 1000}, group={"commit_every": 0.05}, latency=0.2).poll()
    lags = rig.run(10 * MINUTE, lambda: rig.consumer().lag_offsets)
    assert all(0 < lag < 1000 for lag in lags)
    assert rig.unknown == {}


def test_an_open_transaction_holds_a_reader_but_not_retention():
    rig = Rig(topics={"t": {"config": keeps(DAY)}}, groups={"g": {"topics": ["t"], "read_committed": True}})
    rig.sim.fill("t", 500)
    rig.sim.write("t", [{"transactional": True}])
    rig.sim.fill("t", 1499)
    rig.run(2 * HOUR)
    (stuck,) = rig.live().topics[0].stuck_transactions
    assert (stuck.partition, stuck.end_offset - stuck.stable_offset) == (0, 1500)
    assert stuck.seconds > HOUR
    assert (rig.consumer().lag_offsets, rig.deadline().headroom_seconds) == (1500, pytest.approx(22 * HOUR, abs=1))


def test_a_topic_that_a_live_group_left_is_not_seen():
    topic = {"config": keeps(HOUR), "producer": {"rate": 1}}
    rig = Rig(history="5m", topics={"v1": topic, "v2": topic}, groups={"g": {"topics": ["v1", "v2"]}}).poll()
    assert rig.consumer(topic="v1").last_active is not None
    rig.sim.change_group("g", topics=["v2"])
    rig.run(15 * MINUTE)
    left = rig.consumer(topic="v1")
    assert (left.left_behind, left.last_active, left.state.label, left.risk.label) == (True, None, "stopped", "ok")
    rig.sim.change_group("g", state="stopped")
    rig.run(2 * HOUR)
    assert (rig.consumer(topic="v1").last_active, rig.risk(topic="v1")) == (None, "lost")
    assert rig.consumer(topic="v2").last_active is not None


def test_groups_without_members_are_told_apart_by_their_commits():
    rig = Rig.reading(keeps(DAY), group={"kind": "standalone"})
    rig.sim.commit("mailer", "t", 36_000)
    rig.poll().run(30)
    assert (rig.state(), rig.state("mailer")) == ("active", "stopped")
    assert rig.deadline(group="mailer").time_to_loss_seconds == pytest.approx(23 * HOUR - 30, abs=40)
    assert rig.consumer().last_active is not None
    assert rig.consumer("mailer").last_active is None


def test_connect_workers_are_skipped_quietly():
    rig = Rig.reading(keeps(DAY))
    rig.sim.add_group("workers", kind="other")
    assert (list(rig.poll().consumers), rig.unknown) == ([("g", "t")], {})


def test_an_expected_group_counts_as_seen_and_is_polled_although_unlisted():
    rig = Rig(expecting(r"billing|pay\.v2|job-.*"), topics={"t": {}})
    rig.sim.fill("t", 90)
    for group in ("billing", "pay.v2", "job-1", "other"):
        rig.sim.commit(group, "t", 10)
    rig.sim.set_faults(unlisted_groups={"billing", "pay.v2"})
    seen = {group: each.last_active is not None for (group, _), each in rig.poll().consumers.items()}
    assert seen == {"billing": True, "pay.v2": True, "job-1": True, "other": False}


def test_filters_and_owners_match_whole_names():
    owners = Owners((Owner("data", topics=re.compile("a")), Owner("pay", groups=re.compile("bill.*"))))
    filters = {"topics": NameFilter(exclude=re.compile("b")), "groups": NameFilter(re.compile("billing|mail"))}
    rig = Rig(WatchOptions(owners=owners, **filters), topics={"a": {}, "b": {}, "bb": {}})
    for group in ("billing", "mail", "mailer"):
        for topic in ("a", "b", "bb"):
            rig.sim.commit(group, topic, 0)
    assert {key: each.owner for key, each in rig.poll().consumers.items()} == {
        ("billing", "a"): "pay",
        ("billing", "bb"): "pay",
        ("mail", "a"): "data",
        ("mail", "bb"): None,
    }


def test_a_reader_that_commits_only_as_it_leaves_was_seen():
    rig = Rig(topics={"t": {"producer": {"rate": 1}}}).poll()
    rig.sim.add_group("g", topics=["t"], commit_every="1h")
    rig.run(MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.sim.commit("by-hand", "t", 0)
    rig.run(30)
    assert (rig.consumer().last_active, rig.consumer("by-hand").last_active) == (rig.sim.now(), None)


def test_an_expected_group_stays_seen_on_a_topic_that_it_is_no_longer_assigned():
    topic = {"config": keeps(HOUR), "producer": {"rate": 1}}
    rig = Rig(expecting("g"), history="5m", topics={"a": topic, "b": topic}, groups={"g": {"topics": ["a", "b"]}})
    rig.poll().sim.change_group("g", topics=["b"])
    rig.run(50 * MINUTE)
    assert (rig.risk(topic="a"), rig.consumer(topic="a").last_active is None) == ("critical", False)


def test_a_commit_that_flips_between_two_offsets_is_no_progress():
    rig = Rig(topics={"t": {"config": keeps(HOUR), "producer": {"rate": 1}}})
    rig.sim.advance(2 * MINUTE)
    rig.run(50 * MINUTE, lambda: rig.sim.commit("g", "t", 100 + int(rig.sim.elapsed // 30) % 2))
    assert (rig.state(), rig.risk()) == ("falling_behind", "critical")


def test_a_group_that_was_moved_past_its_poison_and_keeps_up_is_not_falling_behind():
    rig = Rig.reading(keeps(DAY)).poll()
    rig.run(5 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(HOUR)
    rig.sim.commit("g", "t", rig.sim.partition("t", 0).log.end)
    rig.poll().sim.change_group("g", state="running")
    assert list(dict.fromkeys(rig.run(20 * MINUTE, rig.state))) == ["active", "keeping_up"]


@pytest.mark.parametrize(("kind", "partitions"), [("standalone", 3), ("classic", 1)])
def test_a_tool_that_nudges_one_commit_of_a_dormant_group_leaves_it_critical(kind, partitions):
    rig = Rig.reading(keeps(HOUR), partitions=partitions, group={"kind": kind})
    rig.sim.change_group("g", state="stopped")
    for partition in range(partitions):
        rig.sim.commit("g", "t", rig.sim.partition("t", partition).log.end - 30_000, partition=partition)
    rig.poll().sim.commit("g", "t", rig.snapshot.logs.commits.offset[0].item() + 2)
    assert set(rig.run(5 * MINUTE, rig.risk)) == {"critical"}
