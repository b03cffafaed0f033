import csv
import json
import math

import pytest

from kafka_headroom.advice.review import Question, rates_of_read_topics, review
from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.review_json import review_json
from lab.product import run
from tests.advice.asking import planned, simulated
from tests.audit.building import auditor, found

HOUR, DAY = 3600, 86400
READER = {"billing": {"topics": ["t"], "speed": "3x"}}
TIME = {"retention.ms": 6 * HOUR * 1000, "segment.ms": 300_000}
SIZE = {"retention.bytes": 20 << 20, "segment.bytes": 1 << 20}
COMPACT = {"cleanup.policy": "compact", "segment.ms": 300_000, "delete.retention.ms": 6 * HOUR * 1000}


def poll(cluster):
    return Monitor(cluster, WatchOptions(one_shot=True)).poll()


def reviewed(cluster, downtime=3 * DAY):
    snapshot = poll(cluster)
    return review_json(review(Outages(snapshot, rates_of_read_topics(cluster, snapshot)), Question(downtime)))


def row(cluster, downtime=3 * DAY):
    (topic,) = reviewed(cluster, downtime)["topics"]
    return topic


def stopped_for(simulator, seconds):
    simulator.change_group("billing", state="stopped")
    simulator.advance(seconds)
    return simulator


@pytest.mark.parametrize(("config", "cause"), [(TIME, "time"), (SIZE, "size"), (TIME | SIZE, "size")])
@pytest.mark.parametrize("behind", [0, 2 * HOUR])
def test_readers_survive_as_long_as_it_says_and_little_longer(config, cause, behind):
    simulator = stopped_for(simulated(config, {"rate": 5}, partitions=2, history="12h", groups=READER), behind)
    topic = row(simulator)
    assert (topic["verdict"], topic["limited_by"], topic["group"], topic["readers"]) == (
        "too-short",
        cause,
        "billing",
        1,
    )
    simulator.advance(topic["survives_seconds"] - 1)
    assert simulator.true_losses() == []
    simulator.advance(0.5 * HOUR)
    assert simulator.true_losses()


def test_a_quiet_hour_does_not_make_a_size_limit_last():
    producer = {"rate": 5, "bursts": {"every": "6h", "lasts": "10m"}}
    simulator = simulated(
        {"retention.bytes": 100 << 20, "segment.bytes": 1 << 20}, producer, history="26h", groups=READER
    )
    topic = row(simulator)
    assert (topic["verdict"], topic["limited_by"]) == ("too-short", "size")
    assert stopped_for(simulator, topic["survives_seconds"] - 6 * HOUR).true_losses() == []  # right to within one burst


@pytest.mark.parametrize("config", [TIME, SIZE, {}], ids=["time", "size", "a week"])
def test_the_recommendation_covers_a_group_that_stopped_long_ago(config):
    simulator = simulated(
        config, {"rate": 5}, history="1d", groups=READER, broker_config={"offsets.retention.minutes": 99999}
    )
    stopped_for(simulator, 4 * HOUR if config else 5 * DAY)
    topic = row(simulator)
    assert topic["verdict"] == "too-short"
    simulator.alter_config("t", topic["recommended"])
    assert row(simulator)["verdict"] == "ok"
    simulator.advance(3 * DAY)
    assert simulator.true_losses() == []


@pytest.mark.parametrize("config", [TIME, TIME | SIZE, COMPACT | {"min.compaction.lag.ms": 60_000}])
def test_review_plan_and_the_audit_agree(config):
    groups = {"billing": {"topics": ["t"], "delay": "2h"}}
    simulator = simulated(config, {"rate": 5, "daily_swing": 0.5, "keys": 50}, history="30h", groups=groups, brokers=3)
    result, plan = reviewed(simulator), planned(simulator, downtime=3 * DAY)
    audit = auditor(paths=[{"longest_outage": "3d"}]).live(LiveView(lambda _: simulator).of(poll(simulator)))
    fixes = [each.fix for check in ("short-retention", "short-tombstone-retention") for each in found(audit, check)]
    assert len(plan.recommended) == 1 + ("retention.bytes" in config)
    assert result["topics"][0]["recommended"] == plan.recommended == {k: v for fix in fixes for k, v in fix.items()}
    assert result["extra_disk_bytes"] == round(plan.extra_disk_bytes)
    assert [disk["usable_bytes_after"] for disk in result["disks"]] == [round(d.usable_bytes_after) for d in plan.disks]


def test_commits_that_expire_limit_a_long_retention():
    simulator = simulated({"retention.ms": 30 * DAY * 1000}, {"rate": 0.1}, history="1d", groups=READER)
    assert [row(simulator)[key] for key in ("verdict", "limited_by", "survives_seconds")] == ["ok", "offsets", 7 * DAY]
    assert any("offsets.retention.minutes" in note for note in reviewed(simulator, 8 * DAY)["notes"])
    topic = row(stopped_for(simulator, 5 * DAY))
    assert (topic["verdict"], topic["limited_by"]) == ("too-short", "offsets")
    assert topic["survives_seconds"] == pytest.approx(2 * DAY, rel=0.05)


def test_a_commit_of_unknown_age_on_a_quiet_topic_is_not_ok():
    simulator = simulated({"retention.ms": 30 * DAY * 1000}, {"rate": 0.1}, history="1d", groups=READER)
    simulator.change_producer("t", rate=0)
    simulator.advance(HOUR)
    assert row(stopped_for(simulator, 5 * DAY))["verdict"] == "unknown"


def test_topics_that_nobody_reads_or_writes():
    simulator = simulated(COMPACT, {"rate": 1}, history="1h")
    topic = row(simulator)
    assert (topic["verdict"], topic["recommended"], topic["survives_seconds"]) == ("unread", {}, None)
    simulator.change_producer("t", rate=0)
    simulator.advance(6 * DAY)
    assert row(simulator)["verdict"] == "unread"
    simulator.advance(2 * DAY)
    assert (row(simulator)["verdict"], row(simulator)["size_bytes"]) == ("idle", pytest.approx(3600 * 200, rel=0.01))


def test_a_quiet_topic_is_not_idle_while_a_reader_has_records_left():
    simulator = simulated(
        COMPACT, {"rate": 1}, history="1h", groups=READER, broker_config={"offsets.retention.minutes": 99999}
    )
    stopped_for(simulator, HOUR).change_producer("t", rate=0)
    simulator.advance(8 * DAY)
    assert row(simulator)["verdict"] == "too-short"


@pytest.mark.parametrize(
    ("config", "faults", "words"),
    [
        ({}, {"denied_groups": {"billing"}}, "groups cannot be read"),
        ({}, {"hidden_configs": {"t"}}, "DescribeConfigs"),
        ({}, {"refused_apis": {"ListOffsets"}}, "cannot be read now"),
        ({"retention.bytes": 1 << 40}, {"refused_apis": {"DescribeLogDirs"}}, "retention.bytes"),
    ],
)
def test_what_cannot_be_seen_is_never_ok_or_unread(config, faults, words):
    simulator = simulated(config, {"rate": 1}, history="1h", groups=READER)
    assert row(simulator)["verdict"] == "ok"
    simulator.set_faults(**faults)
    topic = row(simulator)
    assert (topic["verdict"], topic["survives_seconds"]) == ("unknown", None)
    assert words in topic["why_unknown"]


def test_the_room_left_is_what_the_disks_then_show():
    simulator = simulated(TIME, {"rate": 5}, partitions=2, history="1d", groups=READER, brokers=4, disk="4GiB")
    result = reviewed(simulator)
    simulator.alter_config("t", result["topics"][0]["recommended"])
    simulator.advance(6 * DAY)
    later = [disk["usable_bytes"] for disk in reviewed(simulator)["disks"]]
    assert len(set(later)) > 1  # some brokers hold two replicas, and some one
    assert [disk["usable_bytes_after"] for disk in result["disks"]] == pytest.approx(later, rel=0.001)


@pytest.mark.parametrize(
    ("scenario", "faults", "words"),
    [({"disk": None}, {}, "from 3.3"), ({}, {"refused_apis": {"DescribeLogDirs"}}, "Describe on the cluster")],
)
def test_disks_that_are_not_told_are_said_to_be_unknown(scenario, faults, words):
    simulator = simulated(TIME, {"rate": 5}, history="1d", groups=READER, **scenario)
    simulator.set_faults(**faults)
    result, plan = reviewed(simulator), planned(simulator, downtime=DAY)
    assert [(disk["total_bytes"], disk["usable_bytes_after"]) for disk in result["disks"]] == [(None, None)]
    assert all(any(words in note for note in notes) for notes in (result["notes"], plan.notes))
    assert (result["extra_disk_bytes"] is None) == math.isnan(plan.extra_disk_bytes) == bool(faults)


def test_the_command_in_each_format_and_by_owner(tmp_path):
    (config := tmp_path / "settings.yaml").write_text("owners: {'=sales': {topics: 'order.*'}, maps: {topics: cour.*}}")
    command = "review", "--scenario", "shop", "--config", config
    table, sheet = run(*command), run(*command, "--format", "csv", "--owner", "=sales", "--downtime", "5h")
    assert (table.code, sheet.code) == (0, 0)
    assert [line.split()[0] for line in table.out.splitlines()[2:9]] == ["OWNER", "=sales", "=sales", "maps", *"---"]
    assert "The fullest volume" in table.out
    rows = {each["topic"]: each for each in csv.DictReader(sheet.out.splitlines())}
    assert {name: (each["owner"], each["verdict"]) for name, each in rows.items()} == {
        "orders": ("'=sales", "ok"),
        "order-status": ("'=sales", "ok"),
    }
    assert int(rows["orders"]["recommended.retention.ms"]) > DAY * 1000
    assert "there is no owner" in run(*command, "--owner", "nobody").err


def test_the_command_exits_2_when_groups_are_withheld(tmp_path):
    events = [{"at": 0, "do": "set_faults", "denied_groups": ["billing"]}]
    scenario = {"version": 1, "at": "1m", "history": "1m", "topics": {"t": {"producer": {"rate": 1}}}, "groups": READER}
    (path := tmp_path / "denied.yaml").write_text(json.dumps(scenario | {"events": events}))
    result = run("review", "--scenario", path, "--format", "json")
    assert (result.code, result.json["topics"][0]["verdict"]) == (2, "unknown"), result.err
