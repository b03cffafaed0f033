"""Plans are applied with Kafka's own tool, and compared with what the broker then deletes."""

import shlex
import time

import pytest
from confluent_kafka import KafkaException
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource, ConfigSource

from kafka_headroom.errors import UserError
from lab.product import run
from lab.traffic import unique
from lab.versions import main_class
from lab.waiting import eventually
from tests.advice.asking import planned, subject
from tests.advice.staging import Log, keys

DELETE = {"cleanup.policy": "delete"}
HOUR = 3600


def execute(kafka, command):
    program, *arguments = shlex.split(command)
    assert program == "kafka-configs"
    output = kafka.tool(main_class(program, kafka.version), *arguments)
    assert "Completed updating config" in output, output


def overrides(traffic, topic):
    resource = ConfigResource("topic", topic)
    entries = traffic.admin.describe_configs([resource])[resource].result(60).values()
    return {each.name: each.value for each in entries if each.source == ConfigSource.DYNAMIC_TOPIC_CONFIG.value}


def written(traffic, topic, hours_ago, partition=0):
    """Ten records for each age, in a request of their own."""
    for hours in hours_ago:
        traffic.produce(topic, [time.time() - hours * HOUR] * 10, partition, keys=keys(10))


def test_a_cut_by_time_is_applied_and_undone(kafka, traffic):
    topic = traffic.create(unique("cut"), {"retention.ms": 86_400_000, "segment.ms": 1_800_000}, partitions=2)
    written(traffic, topic, [9, 8, 7, 1, 0])
    written(traffic, topic, [9, 1, 8, 0], partition=1)  # the second shields the third
    behind, ahead = unique("it's [bold]behind"), unique("ahead")
    traffic.commit(behind, topic, {0: 12, 1: 5})
    traffic.commit(ahead, topic, {0: 30, 1: 40})
    before = overrides(traffic, topic)
    changes = ["--set", "retention.ms=18000000", "--set", "leader.replication.throttled.replicas=0:7,1:7"]

    result = run("plan", topic, "-b", kafka.bootstrap, *changes, "--format", "json")

    plan = result.json
    assert (result.code, plan["deleted_offsets"], plan["estimated"]) == (1, 40, False)
    assert plan["groups"] == [{"group": behind, "unread_offsets_deleted": 23}]
    assert ("retention-reduced", "error") in {(each["check"], each["level"]) for each in plan["findings"]}
    assert overrides(traffic, topic) == before

    execute(kafka, plan["apply"])
    eventually(lambda: (traffic.start(topic, 0), traffic.start(topic, 1)) == (30, 10))
    assert overrides(traffic, topic)["leader.replication.throttled.replicas"] == "0:7,1:7"
    execute(kafka, plan["undo"])
    eventually(lambda: overrides(traffic, topic) == before)


def test_a_cut_by_size_is_a_bound_although_records_have_grown(kafka, traffic):
    log = Log(kafka, traffic, DELETE)
    for _ in range(4):
        log.segment(keys(500), value=b"small")
    for _ in range(3):
        log.segment(keys(10), value=b"x" * 10_000)
    before = overrides(traffic, log.topic)

    plan = run("plan", log.topic, "-b", kafka.bootstrap, "--set", "retention.bytes=150000", "--format", "json").json

    assert (plan["deleted_offsets"], plan["estimated"]) == (2010, False)  # the average record would give under 1,200
    execute(kafka, plan["apply"])
    eventually(lambda: traffic.start(log.topic) == 2010)
    execute(kafka, plan["undo"])
    eventually(lambda: overrides(traffic, log.topic) == before)


def test_size_can_remove_the_record_that_shields_older_ones(cluster, traffic):
    topic = traffic.create(unique("shield"), {"segment.bytes": 1 << 20})
    for hours in (0, 9, 9, 9, 0):
        traffic.produce(topic, [time.time() - hours * HOUR], value=b"x" * 600_000)
    changes = {"retention.ms": HOUR * 1000, "retention.bytes": 2_300_000}

    impact = planned(cluster, *(f"{key}={value}" for key, value in changes.items()), topic=topic).impact

    traffic.alter(topic, changes)
    eventually(lambda: traffic.start(topic) == 4)
    assert impact.deleted_offsets == 4


def test_a_hollow_first_segment_does_not_pass_for_an_old_log(cluster, kafka, traffic):
    log = Log(kafka, traffic, {"segment.bytes": 1 << 20})
    log.time += 1800
    for _ in range(4):
        log.write(keys(1), value=b"x" * 600_000)
    log.clean()
    assert cluster.offsets(subject(cluster, log.topic).rows, 0).offset.tolist() == [-1]

    plan = planned(cluster, "cleanup.policy=compact,delete", "retention.ms=86400000", topic=log.topic)

    assert plan.impact.deleted_offsets == 2  # the emptied offsets, and neither record


def test_a_list_is_restored(kafka, traffic):
    topic = traffic.create(unique("list"), {"cleanup.policy": "compact,delete"})
    plan = run("plan", topic, "-b", kafka.bootstrap, "--set", "cleanup.policy=", "--format", "json").json
    execute(kafka, plan["apply"])
    eventually(lambda: overrides(traffic, topic) == {"cleanup.policy": ""})
    execute(kafka, plan["undo"])
    eventually(lambda: overrides(traffic, topic) == {"cleanup.policy": "compact,delete"})


@pytest.mark.parametrize(
    "changes",
    [
        {"retention.ms": "soon"},
        {"retention.ms": "1.5"},
        {"retention.ms": "-2"},
        {"retention.bytes": "-2"},
        {"retention.ms": "+01000"},
        {"retention.msec": "1000"},
        {"log.retention.hours": "1"},
        {"cleanup.policy": "Compact"},
        {"cleanup.policy": "compact, delete"},
        {"segment.bytes": "1000"},
        {"min.cleanable.dirty.ratio": "1.5"},
        {"min.cleanable.dirty.ratio": "5e-1"},
        {"min.compaction.lag.ms": "2000", "max.compaction.lag.ms": "1000"},
        {"message.downconversion.enable": "true"},
        # Kafka 3.0 to 3.5 take it without listing it or tiering anything; `plan` refuses it there.
        pytest.param({"remote.storage.enable": "true"}, marks=pytest.mark.kafka_since("3.6")),
    ],
    ids=str,
)
def test_refuses_what_the_broker_refuses(cluster, traffic, changes):
    topic = traffic.create(unique("valid"))
    entries = [ConfigEntry(key, value, incremental_operation=AlterConfigOpType.SET) for key, value in changes.items()]
    resource = ConfigResource("topic", topic, incremental_configs=entries)
    refusal = traffic.admin.incremental_alter_configs([resource], validate_only=True)[resource].exception(60)
    assignments = [f"{key}={value}" for key, value in changes.items()]

    if isinstance(refusal, KafkaException):
        with pytest.raises(UserError):
            planned(cluster, *assignments, topic=topic)
    else:
        assert planned(cluster, *assignments, topic=topic).changes.keys() == changes.keys()


def test_units_become_numbers_that_the_broker_takes(cluster, traffic):
    topic = traffic.create(unique("units"))
    changes = planned(cluster, "retention.ms=7d", "retention.bytes=1GiB", topic=topic).changes
    assert changes == {"retention.ms": "604800000", "retention.bytes": "1073741824"}
    traffic.alter(topic, changes)
