"""`--compat kafka-lag-exporter`."""

import math
import time
from contextlib import closing
from dataclasses import replace

import pytest

from kafka_headroom.config.load import load_settings
from kafka_headroom.metrics.exposition import Exposition, Health
from kafka_headroom.model.forecast.partition import PartitionStatus
from lab.product import Metrics, Server, run
from lab.prometheus import Prometheus
from lab.traffic import unique
from lab.waiting import eventually
from tests.report.snapshots import HOSTILE_NAMES, logs, snapshot

G = "kafka_consumergroup_group_"
BOTH = ("kafka-exporter", "kafka-lag-exporter")


def partition(number, committed, end, seconds, group="billing"):
    return PartitionStatus(group, "t", number, 0, committed, end, None, seconds, None, math.inf, False, None)


def render(*partitions, name="prod"):
    poll = replace(snapshot(), logs=logs({"t": ({}, [(0, 9, 0, 0)] * 3)}), partitions=partitions)
    return Metrics("".join(Exposition(100, ["kafka-lag-exporter"], name).render(poll, Health())))


def test_a_figure_with_an_unknown_part_is_absent_and_never_too_small():
    metrics = render(partition(0, 5, 9, 60), partition(1, 2, None, math.nan), partition(0, 1, 9, 70, "mailer"))
    assert [sample.labels["partition"] for sample in metrics.select(G + "lag", group="billing")] == ["0"]
    for name, value in (("max_lag", 8), ("sum_lag", 8), ("topic_sum_lag", 8), ("max_lag_seconds", 70)):
        assert [(each.labels["group"], each.value) for each in metrics.select(G + name)] == [("mailer", value)]


def test_a_commit_past_the_end_has_no_lag_and_a_partition_that_nobody_reads_no_series():
    metrics = render(partition(0, 50, 9, 0), partition(1, None, 9, math.nan))
    assert [(each.labels["partition"], each.value) for each in metrics.select(G + "lag")] == [("0", 0)]


def test_any_name_arrives_unchanged():
    metrics = render(*(partition(0, 5, 9, 60, name) for name in HOSTILE_NAMES), name='a "b"')
    shown = {(each.labels["cluster_name"], each.labels["group"]) for each in metrics.select(G + "max_lag")}
    assert shown == {('a "b"', name) for name in HOSTILE_NAMES}


def test_without_a_name_the_cluster_goes_by_its_id():
    names = {each.labels["cluster_name"] for each in render(name=None).select("kafka_partition_latest_offset")}
    assert names == {snapshot().cluster_id}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("kafka-exporter", BOTH[:1]), ("kafka-exporter, kafka-lag-exporter", BOTH)],
)
def test_a_variable_or_the_file_gives_one_or_both(text, expected, monkeypatch, tmp_path):
    for written in (text, f"[{text}]"):
        (file := tmp_path / "settings.yaml").write_text(f"compat: {written}")
        assert load_settings({"compat": None, "config": str(file)}, {}, {}).compat == expected
    monkeypatch.setenv("KAFKA_HEADROOM_COMPAT", text)
    assert load_settings({"compat": None}, {}, {}).compat == expected


def test_another_exporter_is_refused():
    result = run("serve", "--scenario", "shop", "--compat", "burrow")
    assert (result.code, result.err) == (2, "error: --compat: should be 'kafka-exporter' or 'kafka-lag-exporter'\n")


def test_each_partition_has_its_own_time_lag_on_the_first_poll(kafka, traffic):
    ages, topic, began = [7200, 600, 45], traffic.create(unique("lag"), partitions=5), time.time()
    for number, age in enumerate([*ages, 30, 30]):
        traffic.produce(topic, [began - 9000, began - age, began - age / 2, began - 1], number)
    offsets = {0: 1, 1: 1, 2: 1, 3: 4}
    traffic.commit(stopped := unique("stopped"), topic, offsets)
    traffic.commit(live := unique("live"), topic, offsets)
    flags = ["--topics", topic, "--interval", "1h", "--cluster", "prod", "--compat", BOTH[0], "--compat", BOTH[1]]
    with closing(traffic.consumer(live, client_id="app", enable_auto_commit=False)) as member:
        member.subscribe([topic])
        eventually(lambda: [member.poll(0.1), member.assignment()][1])
        member_id = member.memberid()
        with Server("serve", "-b", kafka.bootstrap, *flags) as server:
            metrics = server.wait_until_ready().metrics()
            with Prometheus({"kafka-headroom": [server.url]}) as prometheus:
                ends = f'{G}offset{{group="{stopped}"}} * 0 + on (cluster_name, topic, partition) group_left ()'
                found = eventually(lambda: prometheus.query(f"sum({ends} kafka_partition_latest_offset)"))
    assert found == [({}, 16)]
    assert (metrics.value("polls_total"), metrics.value("kafka_topic_partitions")) == (1, 5)
    waited = metrics.value("last_success_timestamp_seconds") - began
    for group in (stopped, live):

        def values(name, group=group):
            series = metrics.select(G + name, group=group, cluster_name="prod")
            return [each.value for each in sorted(series, key=lambda each: each.labels.get("partition", ""))]

        held = [math.nan] * (group == live)
        assert values("offset") == pytest.approx([1, 1, 1, 4, *held], nan_ok=True)
        assert values("lag") == pytest.approx([3, 3, 3, 0, *held], nan_ok=True)
        exact = [*(age + waited for age in ages), 0, *held]
        assert values("lag_seconds") == pytest.approx(exact, rel=0.01, abs=3, nan_ok=True)
        assert values("max_lag_seconds") == values("lag_seconds")[:1]
        assert [values(name) for name in ("max_lag", "sum_lag", "topic_sum_lag")] == [[3], [9], [9]]
    members = {
        (each.labels["group"], each.labels["member_host"], each.labels["consumer_id"], each.labels["client_id"])
        for each in metrics.select(G + "lag")
    }
    assert members == {(stopped, "unknown", "unknown", "unknown"), (live, "/127.0.0.1", member_id, "app")}
