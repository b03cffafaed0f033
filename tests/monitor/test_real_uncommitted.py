"""Partitions without a commit, on a real broker and with real consumers."""

import re
import time

import pytest

from kafka_headroom.model.forecast.consumer import Cause
from lab.product import run
from lab.traffic import Traffic, unique
from tests.contract.stages import RealStage
from tests.end_to_end.watching import read, status
from tests.monitor.real import Watch, holding, read_and_leave
from tests.monitor.rig import DAY, HOUR


@pytest.fixture
def topic(traffic):
    return lambda partitions: traffic.create(unique("orders"), {"retention.ms": DAY * 1000}, partitions)


def test_a_partition_added_behind_a_stopped_group_is_unread_from_its_start(kafka, traffic, cluster, topic):
    topic = topic(1)
    traffic.produce(topic, [None] * 10)
    read_and_leave(traffic, topic, topic, 10)
    watch = Watch(cluster, topic).poll()
    RealStage(traffic).grow(topic, 2)
    Traffic(kafka.bootstrap).produce(topic, [time.time() - 23 * HOUR] * 500, partition=1)
    watch.restart()
    pair = watch.poll().consumer()
    assert (pair.lag_offsets, pair.risk.label, pair.uncommitted_partitions) == (500, "critical", 1)
    assert list(watch.snapshot.unknown) == []

    # One poll cannot know that the partition is new.
    (row,) = status(kafka, topic)[0].values()
    assert (row["risk"], row["lag_offsets"], row["uncommitted_partitions"]) == ("unknown", 0, 1)
    assert "without a commit" in row["why_unknown"]
    assert run("status", "-b", kafka.bootstrap, "--topics", topic).code == 0
    plan = run("plan", topic, "-b", kafka.bootstrap, "--set", "retention.ms=3600000", "--format", "json").json
    assert plan["groups"] == [{"group": topic, "unread_offsets_deleted": None}]
    assert "none of them unread" not in plan["findings"][0]["message"]

    traffic.delete_records(topic, 200, partition=1)
    assert watch.poll().losses() == [(1, 0, 200, "proven", "deleted")]


@pytest.mark.parametrize("protocol", ["classic", pytest.param("consumer", marks=pytest.mark.kafka_since("4.0"))])
def test_a_member_that_never_commits_is_unknown_unless_it_is_expected(traffic, cluster, topic, protocol):
    topic = topic(1)
    watch, expecting = Watch(cluster, topic), Watch(cluster, topic, expect_groups=re.compile(topic))
    with holding(traffic, topic, topic, group_protocol=protocol):
        watch.until(Watch.consumer)
        expecting.until(Watch.consumer)
        traffic.produce(topic, [time.time() - 23 * HOUR] * 300)
        pair, expected = watch.poll().consumer(), expecting.poll().consumer()
        assert (pair.risk.label, pair.causes, pair.lag_offsets, pair.uncommitted_partitions) == ("unknown", {}, None, 1)
        assert (expected.lag_offsets, expected.cause) == (300, Cause.TIME)
        traffic.delete_records(topic, 100)
        assert (watch.poll().losses(), list(watch.snapshot.unknown)) == ([], [])
    watch.until(lambda _: not watch.snapshot.pairs.names)


def test_a_partition_that_a_member_holds_counts_from_its_end_when_first_seen(traffic, cluster, topic):
    topic = topic(2)
    with holding(traffic, topic, topic) as consumer:
        traffic.produce(topic, [None] * 5)
        read(consumer, 5)
        watch = Watch(cluster, topic).poll()
        assert watch.consumer().risk.label == "ok"
        traffic.produce(topic, [time.time() - 23 * HOUR] * 300, partition=1)
        pair = watch.poll().consumer()
        assert (pair.lag_offsets, pair.causes[Cause.TIME].partition, pair.risk.label) == (300, 1, "warning")
        assert pair.causes[Cause.TIME].headroom_seconds == pytest.approx(HOUR, abs=60)
        read(consumer, 300)
        pair = watch.poll().consumer()
        assert (pair.lag_offsets, pair.uncommitted_partitions, pair.risk.label, watch.losses()) == (0, 0, "ok", [])


def test_a_commit_past_the_end_is_unknown_but_nothing_was_withheld(kafka, traffic, topic):
    topic = topic(1)
    traffic.commit(topic, topic, 70)
    result = run("status", "-b", kafka.bootstrap, "--topics", topic, "--format", "json")
    (row,) = result.json["consumers"]
    assert (result.code, row["risk"], "past the end" in row["why_unknown"]) == (0, "unknown", True)
