"""Staging and faults, as a client sees them. What a real broker shows too is in tests/contract."""

import numpy as np
import pytest

from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP, Batch
from kafka_headroom.model.cluster.topic_config import Source
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.cluster.partition import MAX_SEGMENTS, RefusedError
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator
from tests.simulator.staging import COMPACTED, HOUR, START, START_MS, commit_of, list_offset, log, one_topic, write

EVERY = NameFilter()
FIRST = np.array([0])


@pytest.fixture
def cluster():
    topics = {"a": {"partitions": 3, "producer": {"rate": 1}}, "b": {"replicas": 1, "producer": {"rate": 1}}}
    groups = {f"g{number}": {"topics": ["a", "b"]} for number in range(9)}
    return Simulator(scenario_from(brokers=3, history="1m", topics=topics, groups=groups), START)


def test_a_step_costs_one_request_to_each_broker(cluster):
    rows, names = cluster.topology(EVERY).all_rows, [group.name for group in cluster.groups().groups]
    cluster.offsets(rows, LATEST)
    cluster.offsets(FIRST, EARLIEST)
    cluster.commits(names)
    cluster.sizes()
    assert cluster.requests_sent() == {
        "Metadata": 1,
        "ListGroups": 3,
        "ListOffsets": 4,
        "OffsetFetch": 3,
        "DescribeLogDirs": 3,
    }


def test_the_clock_moves_between_requests_so_read_order_matters():
    simulator = one_topic(producer={"rate": 100}, groups={"g": {"commit_every": "1ms"}}, latency="1s")
    assert list_offset(simulator, LATEST)[0] < commit_of(simulator) < list_offset(simulator, LATEST)[0]


def test_the_topology_is_the_same_object_until_it_changes(cluster):
    first = cluster.topology(EVERY)
    cluster.set_faults(hidden_broker_configs=True)
    assert cluster.topology(EVERY) is first
    cluster.add_partitions("b", 2)
    assert cluster.topology(EVERY).row_count == 6


def test_a_recreated_topic_has_a_new_id_and_no_commits(cluster):
    before = cluster.topology(EVERY)
    cluster.delete_topic("a")
    assert cluster.offsets(FIRST, LATEST).fault.tolist() == [Fault.UNAVAILABLE]
    cluster.create_topic("a")
    assert cluster.topology(EVERY).topic_ids[0] != before.topic_ids[0]
    assert cluster.commits(["g0"]).row.tolist() == [1]
    cluster.advance(5)
    assert cluster.commits(["g0"]).offset.tolist() == [0, 65]


def test_a_stopped_broker_hands_over_what_it_can_and_the_rest_freezes(cluster):
    assert cluster.topology(EVERY).leader.tolist() == [1, 2, 3, 2]
    cluster.stop_broker(2)
    cluster.advance(40)
    topology = cluster.topology(EVERY)
    assert (topology.leader.tolist(), topology.in_sync.tolist()) == ([1, 3, 3, -1], [2, 2, 2, 0])
    assert cluster.offsets(topology.all_rows, LATEST).offset.tolist() == [100, 100, 100, -1]
    assert len(cluster.groups().groups) == 9
    cluster.start_broker(2)
    cluster.advance(10)
    assert cluster.offsets(cluster.topology(EVERY).all_rows, LATEST).offset.tolist() == [110, 110, 110, 70]


def test_a_silent_broker_takes_its_partitions_and_groups_out_of_sight(cluster):
    rows, names = cluster.topology(EVERY).all_rows, [group.name for group in cluster.groups().groups]
    cluster.set_faults(silent_brokers=[2])
    listing = cluster.groups()
    assert cluster.offsets(rows, LATEST).fault.tolist() == cluster.sizes().fault.tolist() == [0, 1, 0, 1]
    assert listing.silent_brokers == 1
    answered = [name for name, fault in zip(names, cluster.commits(names).group_fault, strict=True) if not fault]
    assert [group.name for group in listing.groups] == answered != names


def test_an_unreachable_cluster_carries_on(cluster):
    cluster.set_faults(unreachable=True)
    with pytest.raises(ClusterError):
        cluster.topology(EVERY)
    cluster.advance(40)
    cluster.clear_faults()
    assert list_offset(cluster, LATEST)[0] == 100


@pytest.mark.parametrize(("field", "fault"), [("refused_apis", Fault.DENIED), ("unsupported_apis", Fault.UNSUPPORTED)])
def test_an_api_can_be_taken_away(cluster, field, fault):
    cluster.topology(EVERY)
    cluster.set_faults(**{field: ["DescribeLogDirs", "DescribeConfigs", "OffsetFetch", "Fetch", "MaxTimestamp"]})
    assert (cluster.sizes().fault[0], cluster.sizes().leader[0]) == (fault, -1)
    assert cluster.configs(["a"])["a"] is cluster.broker_configs()[1] is cluster.sample(0, 0, 9, 9) is fault
    assert cluster.commits(["g0"]).group_fault.tolist() == cluster.first_records(FIRST, FIRST).fault.tolist() == [fault]
    assert cluster.batches(FIRST, FIRST).tolist() == [Batch.DENIED if fault is Fault.DENIED else Batch.UNKNOWN]
    assert cluster.offsets(np.array([0, 1]), np.array([MAX_TIMESTAMP, LATEST])).fault.tolist() == [fault, Fault.NONE]


def test_missing_rights_hide_things_as_kafka_does(cluster):
    cluster.set_faults(denied_topics=["a"], denied_groups=["g0"], unlisted_groups=["g1"], hidden_configs=["b"])
    assert cluster.topology(EVERY).topics == ["b"]
    assert [group.name for group in cluster.groups().groups][:2] == ["g0", "g2"]
    commits = cluster.commits(["g0", "g1"])
    assert (commits.group_fault.tolist(), commits.group.tolist()) == ([Fault.DENIED, Fault.NONE], [1])
    assert cluster.memberships(["g0", "g1"]).keys() == {"g1"}
    assert cluster.configs(["b"]) == {"b": Fault.DENIED}


def test_settings_come_from_the_topic_then_the_broker_then_kafka():
    simulator = one_topic({"segment.ms": 5}, broker_config={"log.retention.hours": 2, "log.roll.ms": 9})
    config = simulator.configs(["t"])["t"]
    assert (config.overrides, config.inherited) == ({"segment.ms": "5"}, {"segment.ms": "9"})
    assert (config.values["retention.ms"], config.sources.get("retention.ms")) == ("7200000", None)
    simulator.alter_config("t", {"segment.ms": None})
    assert simulator.configs(["t"])["t"].sources["segment.ms"] is Source.BROKER


def test_a_dead_cleaner_stops_compaction_and_retention_on_its_replica_alone():
    config = COMPACTED | {"cleanup.policy": "compact,delete", "retention.ms": 600_000}
    simulator = one_topic(config, {"rate": 1, "keys": 10, "record_bytes": 100}, brokers=3)
    simulator.set_cleaner(running=False, broker=3)
    simulator.advance(HOUR)
    simulator.topology(EVERY)
    sizes = simulator.sizes()
    assert (sizes.largest_in_sync[0], sizes.largest_broker[0]) == (360_000, 3)
    assert sizes.leader[0] == sizes.smallest_in_sync[0] < 10_000
    simulator.set_cleaner()
    simulator.advance(15)
    assert simulator.sizes().largest_in_sync[0] < 10_000


def test_reading_reveals_segments_for_as_long_as_the_bytes_last():
    simulator = one_topic({"segment.bytes": 1_000_000})
    simulator.fill("t", 35, record_bytes=100_000)
    simulator.topology(EVERY)
    spans = [(span.end_offset, span.size_bytes) for span in simulator.segments(0, 10, 33, 10**9)]
    assert spans == [(20, 1_000_000), (30, 1_000_000), (33, 500_000)]
    assert len(simulator.segments(0, 0, 35, 1_000_000)) == 2


def test_a_tiered_topic_shows_only_its_local_bytes():
    config = {"remote.storage.enable": True, "local.retention.ms": 600_000, "segment.ms": 59_500}
    simulator = one_topic(config, {"rate": 1, "record_bytes": 100}, history="1h")
    assert list_offset(simulator, 0) == (0, START_MS - 3_599_000)
    assert simulator.sizes().leader.tolist() == [66_000]


@pytest.mark.parametrize(
    ("config", "text", "fields", "cause"),
    [
        (COMPACTED, "null:1", {}, "INVALID_RECORD"),
        ({}, "A:1", {"age": "-61m"}, "message.timestamp.after.max.ms"),
        ({"message.timestamp.before.max.ms": 1000}, "A:1", {"age": "2s"}, "message.timestamp.before.max.ms"),
        ({"max.message.bytes": 69}, "A:1", {}, "larger than"),
    ],
)
def test_writes_that_kafka_refuses(config, text, fields, cause):
    simulator = one_topic(config)
    with pytest.raises(RefusedError, match=cause):
        write(simulator, text, **fields)
    assert log(simulator).end == 0


def test_log_append_time_overrules_the_producer():
    simulator = one_topic({"message.timestamp.type": "LogAppendTime"}, {"rate": 1, "timestamp_skew": "-9d"})
    write(simulator, "A:1", age="-9d")
    simulator.advance(1)
    assert [list_offset(simulator, ms) for ms in (0, START_MS + 1)] == [(0, START_MS), (1, START_MS + 1000)]


def test_an_open_transaction_hides_the_end_from_read_committed_and_blocks_the_cleaner():
    simulator = one_topic(COMPACTED, {"rate": 1, "keys": 1})
    write(simulator, "A:1", transactional=True)
    simulator.advance(HOUR)
    assert list_offset(simulator, LATEST, stable=True) == (0, -1)
    assert list_offset(simulator, MAX_TIMESTAMP, stable=True) == (-1, -1)
    assert not any(segment.cleaned for segment in log(simulator).segments)


@pytest.mark.parametrize("tiny", [{"segment.ms": 1}, {"segment.bytes": 200}, {"segment.index.bytes": 4}])
def test_tiny_segments_stop_the_writes_before_they_fill_the_memory(tiny):
    simulator = one_topic(tiny)
    simulator.change_producer("t", rate=100)
    simulator.advance(HOUR)
    assert MAX_SEGMENTS <= len(log(simulator).segments) < 1.1 * MAX_SEGMENTS
    assert "writes fail" in simulator.timeline()[-1].message


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda s: s.alter_config("t", {"retention.ms": "7d"}), "retention.ms: must be a whole number"),
        (lambda s: s.alter_config("t", {"retention.mss": 1}), "did you mean retention.ms"),
        (lambda s: s.alter_config("t", {"min.compaction.lag.ms": 9, "max.compaction.lag.ms": 1}), "must not exceed"),
        (lambda s: s.change_group("nobody", state="stopped"), "no group 'nobody'"),
        (lambda s: s.write("t", [{}], partition=1), "numbered 0 to 0"),
        (lambda s: s.stop_broker(2), "numbered 1 to 1"),
        (lambda s: s.delete_records("t", 1), "OFFSET_OUT_OF_RANGE"),
    ],
)
def test_bad_staging_is_refused_and_changes_nothing(action, message):
    simulator = one_topic()
    with pytest.raises(UserError, match=message):
        action(simulator)
    assert (simulator.configs(["t"])["t"].overrides, simulator.timeline()) == ({}, [])
