"""Each built-in scenario makes its point, through `simulate`, a poll or the demo's controls."""

import json
from dataclasses import asdict

import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.model.names import NameFilter
from kafka_headroom.report.simulation_json import simulation_json
from kafka_headroom.simulator.sandbox import SimulatorSandbox
from kafka_headroom.simulator.scenario.file import load_scenario
from kafka_headroom.simulator.simulator import Simulator
from lab.product import run
from tests.simulator.staging import MINUTE, START


def played(name, seconds=None):
    simulator = Simulator(load_scenario(name), START)
    simulator.advance(simulator.scenario.duration if seconds is None else seconds)
    return simulator


@pytest.mark.parametrize(
    ("name", "survivors"),
    [
        ("order-status", [(1, "order-2", "created"), (3, "order-1", "delivered"), (4, "roll", "r")]),
        ("tombstone", [(5, "A", None), (6, "B", "z"), (7, "roll", "r")]),
        ("two-segments", [(3, "B", "2"), (4, "A", "3"), (5, "roll", "r")]),
    ],
)
def test_the_compaction_examples(name, survivors):
    sandbox = SimulatorSandbox(played(name))
    (topic,) = sandbox.overview().topics
    (log,) = simulation_json(sandbox.overview(), {topic.name: sandbox.logs(topic.name)})["logs"]
    assert [tuple(record.values()) for record in log["records"]] == survivors
    assert (log["start_offset"], log["end_offset"]) == (0, survivors[-1][0] + 1)


@pytest.mark.parametrize(
    ("name", "losses"),
    [
        ("shop", {("eta-estimator", "time")}),
        ("stopped-consumer", {("billing", "time"), ("billing", "skipped")}),
        ("slow-consumer", {("warehouse", "time")}),
        ("size-limit", {("indexer", "size")}),
        ("expired-offsets", {("archiver", "offsets"), ("archiver", "skipped")}),
    ],
)
def test_who_loses_records_and_only_after_the_default_look(name, losses):
    simulator = played(name)
    assert {(loss.group, loss.cause) for loss in simulator.true_losses()} == losses
    assert simulator.true_losses()[0].first_at > START + simulator.scenario.at


@pytest.mark.parametrize(
    ("name", "at_risk"),
    [
        ("shop", {"eta-estimator": ("critical", "time"), "analytics": ("warning", "time")}),
        ("stopped-consumer", {"billing": ("critical", "time")}),
        ("slow-consumer", {"warehouse": ("warning", "time")}),
        ("size-limit", {"indexer": ("critical", "size")}),
        ("missed-tombstones", {"profile-cache": ("warning", "tombstones")}),
    ],
)
def test_one_poll_shows_the_point(name, at_risk):
    consumers = run("status", "--scenario", name, "--format", "json").json["consumers"]
    assert {each["group"]: (each["risk"], each["cause"]) for each in consumers if each["risk"] != "ok"} == at_risk
    assert len(consumers) > len(at_risk)


def test_a_deleted_key_lives_on_in_a_cache():
    (partition,) = SimulatorSandbox(played("missed-tombstones")).logs("users")
    assert {reader.group: "user-2" in reader.cache for reader in partition.readers} == {
        "profile-cache": True,
        "search": False,
    }
    assert {reader.commit for reader in partition.readers} == {partition.end_offset}


def test_each_reason_for_not_compacting_can_be_seen_by_a_client():
    simulator = played("not-compacting", 0)
    row_of = simulator.topology(NameFilter()).topic_index
    found = {topic: simulator.sample(row, 0, 2**40, 10_000) for topic, row in row_of.items()}
    assert all(config.limits.compacts for config in simulator.configs(list(row_of)).values())
    assert (found["open-segment"].distinct_keys, found["open-segment"].records) == (10, 8640)
    assert found["dirty-ratio"].distinct_keys < found["dirty-ratio"].records < 8640
    assert found["kept-tombstones"].tombstones == 3
    assert found["keyless"].keyless == found["keyless"].records > 0
    assert found["unique-keys"].distinct_keys == found["unique-keys"].end_offset == 10_000
    sizes = simulator.sizes()
    spread = (sizes.largest_in_sync > 10 * sizes.smallest_in_sync) & (sizes.largest_in_sync > 1 << 30)
    assert [topic for topic, row in row_of.items() if spread[row]] == ["slow-cleaner"]


def test_shop_tells_its_story_within_two_minutes_of_the_demo():
    simulator = played("shop", 0)
    speed = simulator.scenario.speed
    simulator.advance(2 * MINUTE * speed)
    told = "\n".join(line.message for line in simulator.timeline() if line.ms > simulator.zero_ms)
    for words in ("a new segment begins", "the cleaner removed", "eta-estimator stops", "eta-estimator loses"):
        assert words in told

    SimulatorSandbox(simulator).stop_group("live-map")
    simulator.advance(MINUTE * speed)
    assert "live-map" in {loss.group for loss in simulator.true_losses()}


def test_the_controls_show_in_the_views():
    simulator = played("shop", 0)
    sandbox = SimulatorSandbox(simulator)
    sandbox.set_group_speed("billing", "0.5x")
    sandbox.stop_group("warehouse")
    sandbox.restart_group("analytics")
    sandbox.alter_topic("customers", {"segment.ms": "1000", "delete.retention.ms": None})
    assert sandbox.write("customers", 0, "customer-3", None) == 5
    simulator.advance(MINUTE)
    sandbox.set_broker(2, up=False)
    sandbox.set_cleaner(False, broker=1)

    overview = sandbox.overview()
    assert {group.name: (group.state, group.speed) for group in overview.groups}.items() >= {
        ("billing", ("running", "0.5x")),
        ("warehouse", ("stopped", "unlimited")),
        ("analytics", ("running", "unlimited")),
    }
    assert [(broker.up, broker.cleaner_running) for broker in overview.brokers] == [(1, 0), (0, 1), (1, 1)]
    cleaned, active = sandbox.logs("customers")[0].segments
    assert (cleaned.cleaned, cleaned.gaps, [record.offset for record in cleaned.spelled]) == (True, [(0, 2)], [2, 3, 4])
    assert (active.active, active.first_seconds) == (True, 0)
    json.dumps([asdict(overview), [asdict(view) for view in sandbox.logs("order-status")]], allow_nan=False)

    with pytest.raises(UserError, match="without a key"):
        sandbox.write("customers", 0, None, "value")
    with pytest.raises(UserError, match="write unlimited"):
        sandbox.set_group_speed("billing", "-1x")
