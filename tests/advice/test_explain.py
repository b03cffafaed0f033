"""`explain` where a real broker is slow or awkward to stage: large logs, missing rights, days of traffic."""

import math

import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.simulator.scenario.file import load_scenario
from kafka_headroom.simulator.simulator import Simulator
from lab.product import run
from tests.advice.asking import explained, reasons, simulated

HOUR, DAY = 3600, 86400
COMPACT = {"cleanup.policy": "compact"}
HOURLY = COMPACT | {"segment.ms": 3_600_000}
LARGE = {"rate": 50, "record_bytes": 1000, "keys": 100}  # too large for its segments to be walked


@pytest.fixture(scope="module")
def not_compacting():
    scenario = load_scenario("not-compacting")
    simulator = Simulator(scenario)
    simulator.advance(scenario.at)
    return simulator


@pytest.mark.parametrize(
    ("topic", "reason"),
    [
        ("open-segment", "active-segment"),
        ("dirty-ratio", "dirty-ratio"),
        ("kept-tombstones", "tombstones-retained"),
        ("keyless", "keyless-records"),
        ("unique-keys", "unique-keys"),
        ("slow-cleaner", "cleaner-stalled"),
    ],
)
def test_each_topic_of_the_scenario_gives_its_own_reason(not_compacting, topic, reason):
    assert list(reasons(not_compacting, topic)) == [reason]


@pytest.mark.parametrize("producer", [LARGE, {"rate": 0.2, "keys": 10}, {"rate": 0.2, "keys": 900}], ids=str)
def test_a_working_cleaner_is_never_called_stalled(producer):
    simulator = simulated(HOURLY, producer, history="6h")
    seen = set()
    for pause in [1, 4, 9, 20, 600, 1200, 1765] * 4:  # around the rolls, and between them
        simulator.advance(pause)
        seen |= reasons(simulator).keys()
    assert seen <= {"active-segment", "dirty-ratio"}
    assert seen


@pytest.mark.parametrize("producer", [LARGE, {"rate": 0.2, "keys": 10}], ids=str)
@pytest.mark.parametrize("config", [{}, {"min.cleanable.dirty.ratio": 1, "max.compaction.lag.ms": 1_800_000}], ids=str)
def test_a_dead_cleaner_is_suspected(producer, config):
    simulator = simulated(HOURLY | config, producer, history="6h")
    simulator.set_cleaner(running=False)
    simulator.advance(5.5 * HOUR)
    assert reasons(simulator) == {"cleaner-stalled": "suspected"}


def test_the_segments_of_a_large_log_are_inferred():
    assert reasons(simulated(COMPACT, LARGE, history="3h")) == {"active-segment": "suspected"}


def test_many_keys_in_turn_are_not_called_unique_once_a_pass_has_left_gaps():
    simulator = simulated(HOURLY, {"rate": 20, "keys": 50_000}, history="12h")
    assert "unique-keys" not in reasons(simulator)


def test_a_future_timestamp_that_holds_nothing_back_is_no_reason():
    simulator = simulated(COMPACT)
    simulator.write("t", [{"key": "a", "value": "1", "timestamp_ms": int((simulator.now() + 1800) * 1000)}])
    assert reasons(simulator) == {}
    simulator.alter_config("t", {"cleanup.policy": "compact,delete"})
    assert reasons(simulator) == {"future-timestamp": "proven"}


def test_an_open_transaction_does_not_hold_retention_back():
    simulator = simulated()
    simulator.write("t", [{"key": "a", "value": "1", "transactional": True}])
    assert reasons(simulator) == {"not-compacted": "proven"}


def test_without_read_or_sizes_it_says_so():
    simulator = simulated(COMPACT, {"rate": 0.1, "keys": 10}, history="1d")
    simulator.set_faults(refused_apis={"Fetch", "DescribeLogDirs"})
    explanation = explained(simulator)
    assert [(each.name, each.certainty) for each in explanation.reasons] == [("active-segment", "suspected")]
    assert [sentence.split(",")[0] for sentence in explanation.unseen] == [
        "This user lacks Read on the topic",
        "Sizes are not shown (they need Describe on the cluster)",
    ]


def test_partitions_that_do_not_answer_give_no_reason():
    simulator = simulated(COMPACT, {"rate": 0.1, "keys": 10}, history="1d")
    simulator.set_faults(refused_apis={"ListOffsets"})
    explanation = explained(simulator)
    assert (explanation.reasons, explanation.unseen) == ([], ["1 partition did not answer."])


def test_hidden_settings_are_not_guessed():
    simulator = simulated()
    simulator.set_faults(hidden_configs={"t"})
    with pytest.raises(UserError, match="grant DescribeConfigs"):
        explained(simulator)


def test_records_live_within_the_stated_bounds():
    simulator = simulated({"retention.ms": DAY * 1000, "segment.ms": 6 * HOUR * 1000}, {"rate": 1}, history="3d")
    (lifetime,) = explained(simulator).lifetimes
    oldest = []
    for _ in range(200):
        simulator.advance(130)
        log = simulator.partition("t", 0).log
        oldest.append(log.end - log.start)  # one record a second
    assert lifetime.at_least <= min(oldest) < lifetime.at_least + 600
    assert lifetime.at_most - 600 < max(oldest) <= lifetime.at_most


def test_a_size_limit_shortens_the_least_lifetime_and_is_unknown_without_sizes():
    simulator = simulated({"retention.bytes": 7_200_000}, {"rate": 10, "record_bytes": 200}, history="2h")
    assert explained(simulator).lifetimes[0].at_least == pytest.approx(HOUR, rel=0.05)
    simulator.set_faults(refused_apis={"DescribeLogDirs"})
    assert math.isnan(explained(simulator).lifetimes[0].at_least)


def test_json():
    result = run("explain", "open-segment", "--scenario", "not-compacting", "--format", "json")
    document = result.json
    assert (result.code, document["schema"], document["topic"]) == (0, 1, "open-segment")
    (reason,) = document["reasons"]
    assert reason | {"message": ""} == {
        "reason": "active-segment",
        "certainty": "proven",
        "message": "",
        "fix": {"segment.ms": "3600000"},
    }
    assert document["settings"]["cleanup.policy"] == {"value": "compact", "source": "broker"}
    assert {"of": "tombstone", "at_least_seconds": DAY, "at_most_seconds": None} in document["lifetimes"]


def test_a_healthy_topic_is_said_to_be_so_in_a_line():
    arguments = ("explain", "orders", "--scenario", "stopped-consumer", "--at", "1m")
    text = run(*arguments).out
    assert text.splitlines()[1].startswith("Cleanup is healthy: nothing holds back retention, and compaction is off.")
    assert "Fix:" not in text
    assert [each["reason"] for each in run(*arguments, "--format", "json").json["reasons"]] == ["not-compacted"]


def test_healthy_is_not_said_of_a_fault_or_of_the_unseen():
    def line(config=None, **faults):
        simulator = simulated(config, {"rate": 1}, history="1h")
        simulator.set_faults(**faults)
        return explained(simulator).all_clear

    assert line().startswith("Cleanup is healthy")
    assert line({"retention.ms": -1}) is None
    assert line(refused_apis={"DescribeLogDirs"}).startswith("In what could be seen")
    assert "not-compacted (proven)" in run("explain", "_schemas", "--scenario", "shop").out
