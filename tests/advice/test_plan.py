import math
import shlex
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.advice.plan.changes import parse_changes
from kafka_headroom.errors import UserError
from kafka_headroom.model.names import NameFilter
from kafka_headroom.report.plan_commands import Target
from lab.product import run
from tests.advice.asking import planned, simulated, subject

HOUR, DAY = 3600, 86400
SHORT = {"retention.ms": 6 * HOUR * 1000, "segment.ms": 600_000}
SMALL = SHORT | {"retention.bytes": 20 << 20, "segment.bytes": 1 << 20}
READER = {"billing": {"topics": ["t"], "speed": "3x"}}
TIERED = {"remote.storage.enable": "true", "local.retention.ms": HOUR * 1000, "segment.ms": 600_000}


def losses_after_outage(simulator, seconds):
    simulator.change_group("billing", state="stopped")
    simulator.advance(seconds)
    simulator.change_group("billing", state="running")
    simulator.advance(seconds)
    return simulator.true_losses()


@pytest.mark.parametrize("config", [SHORT, SMALL], ids=["time", "time and size"])
@pytest.mark.parametrize("swing", [0, 0.4])
def test_the_recommendation_survives_the_outage(config, swing):
    def cluster():
        return simulated(config, {"rate": 5, "daily_swing": swing}, partitions=2, history="1d", groups=READER)

    assert losses_after_outage(cluster(), 2 * DAY)
    simulator = cluster()
    plan = planned(simulator, downtime=2 * DAY)
    assert plan.recommended.keys() == config.keys() & {"retention.ms", "retention.bytes"}
    assert 2 * DAY < int(plan.recommended["retention.ms"]) / 1000 < 4 * DAY

    simulator.alter_config("t", plan.changes)

    assert losses_after_outage(simulator, 2 * DAY) == []


def test_a_compacted_topic_needs_its_tombstones_kept():
    config = {"cleanup.policy": "compact", "segment.ms": 600_000, "delete.retention.ms": HOUR * 1000}
    plan = planned(simulated(config, {"rate": 1, "keys": 50}, history="1h"), downtime=DAY)
    assert plan.recommended == {"delete.retention.ms": str(44 * HOUR * 1000)}


def test_lag_that_is_there_already_counts():
    groups = {"slow": {"topics": ["t"], "delay": "5h"}}
    plan = planned(simulated(SHORT, {"rate": 1}, history="12h", groups=groups), downtime=2 * HOUR)
    assert int(plan.recommended["retention.ms"]) / 1000 > 8 * HOUR


def test_a_limit_that_is_enough_is_never_lowered():
    plan = planned(simulated({}, {"rate": 1}, history="1d"), downtime=HOUR)
    assert (plan.recommended, plan.changes) == ({"retention.ms": "604800000"}, {})


def test_a_setting_that_falls_short_is_planned_as_asked_and_pointed_out():
    plan = planned(simulated(SMALL, {"rate": 5}, history="1d"), "retention.ms=86400000", downtime=2 * DAY)
    assert plan.changes == {"retention.ms": "86400000", "retention.bytes": plan.recommended["retention.bytes"]}
    assert any("does not cover" in note for note in plan.notes)


def test_an_outage_that_outlasts_commits_is_pointed_out():
    simulator = simulated(SHORT, {"rate": 1}, history="1h")
    assert any("offsets.retention.minutes" in note for note in planned(simulator, downtime=8 * DAY).notes)
    assert planned(simulator, downtime=DAY).notes == []


def test_extra_disk_is_what_the_topic_then_grows_by():
    simulator = simulated(SHORT, {"rate": 5}, partitions=2, history="1d", brokers=3)
    plan = planned(simulator, "retention.ms=172800000")

    def on_disk():
        topology = simulator.topology(NameFilter())
        return (simulator.sizes().leader * topology.replicas).sum()

    before = on_disk()
    simulator.alter_config("t", plan.changes)
    simulator.advance(3 * DAY)
    assert plan.extra_disk_bytes == pytest.approx(on_disk() - before, rel=0.03)
    assert planned(simulator, "retention.ms=3600000").extra_disk_bytes == 0
    assert math.isinf(planned(simulator, "retention.ms=-1").extra_disk_bytes)


@given(
    st.lists(
        st.tuples(st.integers(1, 40), st.integers(0, 20), st.sampled_from([100, 900, 9000])), min_size=1, max_size=8
    ),
    st.sampled_from([-1, 1, 5, 12]),
    st.sampled_from([-1, 0, 5_000, 60_000, 300_000]),
)
def test_no_more_is_deleted_than_planned(runs, hours, limit_bytes):
    """With timestamps in any order and records of any size."""
    simulator = simulated({"segment.ms": HOUR * 1000, "internal.segment.bytes": 20_000})
    for count, age, size in runs:
        simulator.fill("t", count, oldest=(age + 0.5) * HOUR, newest=(age + 0.5) * HOUR, record_bytes=size)
    plan = planned(simulator, f"retention.ms={max(-1, hours * HOUR * 1000)}", f"retention.bytes={limit_bytes}")

    simulator.alter_config("t", plan.changes)
    simulator.advance(700)

    assert not plan.impact.estimated
    assert simulator.partition("t", 0).log.start <= plan.impact.deleted_offsets


def test_a_deep_cut_of_a_large_log_is_bounded_by_reading_what_stays():
    simulator = simulated({"segment.bytes": 1 << 20}, {"rate": 200, "record_bytes": 500}, history="1h")
    simulator.change_producer("t", rate=0)
    simulator.fill("t", 100, oldest=0, record_bytes=100_000)
    plan = planned(simulator, "retention.bytes=3000000")
    simulator.alter_config("t", plan.changes)
    simulator.advance(400)
    assert (plan.impact.deleted_offsets, plan.impact.estimated) == (simulator.partition("t", 0).log.start, False)


def test_a_cut_by_size_without_read_is_called_an_estimate():
    simulator = simulated({}, {"rate": 1, "record_bytes": 1000}, history="1h")
    simulator.set_faults(refused_apis={"Fetch"})
    plan = planned(simulator, "retention.bytes=900000")
    assert (plan.impact.deleted_offsets, plan.impact.estimated) == (pytest.approx(2700, abs=5), True)
    assert "not a bound" in plan.notes[0]


def test_the_hole_in_a_compacted_log_is_searched_without_read():
    config = {"cleanup.policy": "compact", "segment.bytes": 1 << 20}
    simulator = simulated(config, {"rate": 1, "record_bytes": 1000, "keys": 100}, history="3h")
    changes = "cleanup.policy=compact,delete", "retention.ms=86400000"
    with_read = planned(simulator, *changes).impact.deleted_offsets
    simulator.set_faults(refused_apis={"Fetch"})
    assert with_read <= planned(simulator, *changes).impact.deleted_offsets < simulator.partition("t", 0).log.end


@pytest.mark.parametrize(
    ("config", "faults", "cause"), [(TIERED, (), "tiered"), ({}, {"DescribeLogDirs"}, "Describe on the cluster")]
)
def test_a_cut_by_size_is_unknown_without_the_whole_size(config, faults, cause):
    simulator = simulated(config, {"rate": 1}, history="1d")
    simulator.set_faults(refused_apis=set(faults))
    plan = planned(simulator, "retention.bytes=1000000")
    assert plan.impact is None
    assert cause in plan.missing[0]
    assert planned(simulator, "retention.ms=43200000").impact.deleted_offsets == pytest.approx(DAY / 2, abs=2)


def test_dropping_remote_data_is_not_called_harmless():
    simulator = simulated(TIERED, {"rate": 1}, history="1d")
    with pytest.raises(UserError, match=r"remote\.log\.delete\.on\.disable"):
        planned(simulator, "remote.storage.enable=false")
    plan = planned(simulator, "remote.storage.enable=false", "remote.log.delete.on.disable=true")
    assert plan.impact is None
    assert "remote storage" in plan.missing[0]


@pytest.mark.parametrize(
    ("keys", "level", "words"), [("none", "error", "start to fail"), ("unique", "warning", "twice")]
)
def test_to_compact_checks_the_keys_and_gives_the_safe_way(keys, level, words):
    plan = planned(simulated({}, {"rate": 1, "keys": keys}, history="1h"), "cleanup.policy=compact")
    assert [finding.level for finding in plan.findings if finding.check == "compaction-added"] == [level]
    assert words in plan.notes[-1]
    assert [step.split()[0] for step in plan.steps] == ["Create", "Backfill", "Write", "Switch"]


@pytest.mark.parametrize(
    ("assignments", "words"),
    [
        (["retention.ms"], "KEY=VALUE"),
        (["retention.ms=6.048e8"], "write 604800000"),
        (["retention.ms=1,segment.ms=2"], "repeat --set"),
        (["retention.ms=1", "retention.ms=2"], "two different values"),
    ],
)
def test_bad_assignments(assignments, words):
    with pytest.raises(UserError, match=words):
        parse_changes(assignments)


def test_the_value_of_an_unknown_key_is_never_quoted():
    with pytest.raises(UserError, match="no setting") as raised:
        planned(simulated(), "sasl.password=hunter2")
    assert "hunter2" not in str(raised.value)


def test_commands_survive_a_shell():
    target = Target("[::1]:9092", Path("my client's.properties"))
    words = shlex.split(
        target.alter("t", {"cleanup.policy": "compact,delete", "retention.ms": None, "segment.ms": "1"})
    )
    options = dict(pairwise(words))
    assert (options["--bootstrap-server"], options["--command-config"]) == ("[::1]:9092", "my client's.properties")
    assert options["--add-config"] == "cleanup.policy=[compact,delete],segment.ms=1"
    assert options["--delete-config"] == "retention.ms"


def test_what_cannot_be_seen_makes_the_plan_incomplete():
    simulator = simulated(SHORT, {"rate": 1}, history="1d", groups=READER)
    simulator.set_faults(denied_groups={"billing"})
    assert planned(simulator, "retention.ms=1000").missing
    simulator.clear_faults()
    simulator.set_faults(refused_apis={"ListOffsets"})
    plan = planned(simulator, "cleanup.policy=compact,delete", downtime=DAY)
    assert plan.impact is None
    assert plan.missing


def test_exit_codes():
    cut = "plan", "orders", "--scenario", "stopped-consumer", "--set", "retention.ms=3600000"
    failed, allowed, idle = run(*cut), run(*cut, "--fail-on", "never", "--format", "json"), run(*cut[:4])
    assert (allowed.json["extra_disk_bytes"], allowed.json["recommended"]) == (0, None)
    assert (failed.code, allowed.code, idle.code) == (1, 0, 2)
    assert "billing has not read up to" in failed.out
    assert "shipping" not in failed.out


def levels(plan):
    return {
        finding.check: finding.level
        for finding in plan.findings
        if "would" in finding.check or "reduced" in finding.check
    }


@pytest.mark.parametrize(
    ("cut", "level"),
    [
        ("retention.ms=4h2m", "error"),
        ("retention.ms=6h", "warning"),
        ("retention.ms=12h", None),
        ("retention.bytes=15MB", "error"),
        ("retention.bytes=50MB", None),
    ],
)
def test_a_cut_that_deletes_nothing_unread_fails_if_it_makes_a_group_critical(cut, level):
    simulator = simulated({"segment.ms": 300_000}, {"rate": 5}, history="1m", groups=READER)
    simulator.change_group("billing", state="stopped")
    simulator.advance(4 * HOUR)
    plan = planned(simulator, cut)
    assert (levels(plan).get("reader-would-be-critical"), levels(plan)["retention-reduced"]) == (level, "info")
    simulator.alter_config("t", plan.changes)
    risk = subject(simulator).snapshot.pairs.consumer(0).risk.label
    assert risk == {"error": "critical", "warning": "warning", None: "ok"}[level]


@pytest.mark.parametrize(
    ("setting", "disk", "level"),
    [
        ("retention.ms=20d", "2GiB", None),
        ("retention.ms=22d", "2GiB", "error"),
        ("retention.ms=1h", "10MiB", None),
        ("retention.ms=-1", "20GiB", "error"),
        ("retention.ms=-1", "50GiB", "warning"),
        ("retention.ms=22d", None, None),
    ],
)
def test_a_change_may_not_take_a_volume_past_85_percent(setting, disk, level):
    """1,000 bytes a second fill 85% of 2 GiB in 21 days."""
    simulator = simulated(SHORT, {"rate": 5}, history="1d", brokers=3, disk=disk)
    assert levels(planned(simulator, setting)).get("disk-would-fill") == level


def test_a_young_topic_is_said_to_grow_beyond_the_extra_disk():
    plan = planned(simulated({}, {"rate": 5}, history="1h", disk="2GiB"), "retention.ms=8d")
    assert any("yet to grow" in note and "573" in note for note in plan.notes)
