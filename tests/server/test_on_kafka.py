"""`serve` as a process, on real brokers."""

import shlex
import signal
import time

import pytest

from kafka_headroom.report.losses_json import losses_json
from lab import filled_cluster
from lab.product import Server, run
from lab.prometheus import Prometheus, promtool
from lab.traffic import unique
from lab.versions import main_class
from lab.waiting import eventually
from tests.store.samples import loss

DAY = 86400
HOSTILE = 'a "quoted" \\n\n[bold]注文 $(echo x)'


def behind(traffic, group, hours, partitions=1):
    """A topic that keeps a day, with 3 records in each partition; the first unread one is that many hours old."""
    topic = traffic.create(unique("served"), {"retention.ms": DAY * 1000}, partitions)
    for partition in range(partitions):
        traffic.produce(topic, [time.time() - hours * 3600] * 2 + [None], partition)
    traffic.commit(group, topic, dict.fromkeys(range(partitions), 1))
    return topic


def serve(kafka, topic, *arguments):
    return Server("serve", "-b", kafka.bootstrap, "--topics", topic, "--interval", "500ms", *arguments)


def test_prometheus_scrapes_the_headroom_of_a_real_group(kafka, traffic):
    topic = behind(traffic, group := unique(HOSTILE), hours=22)
    with serve(kafka, topic) as server, Prometheus({"kafka-headroom": [server.url]}) as prometheus:
        ((labels, headroom),) = eventually(lambda: prometheus.query('kafka_headroom_seconds{cause="time"}'))
        assert (labels["consumergroup"], labels["topic"]) == (group, topic)
        assert headroom == pytest.approx(7200, abs=200)
        assert prometheus.query("process_resident_memory_bytes > 0")
        metrics = server.metrics()
        assert promtool("check", "metrics", stdin=metrics.text) == ""
        assert (metrics.value("topic_log_end_offset"), metrics.value("lag_offsets")) == (3, 2)
        assert metrics.value("topic_size_bytes") > 0
        assert metrics.value("requests_total", api="ListOffsets") > 0
        assert [each["name"] for each in server.json("/api/v1/findings")["topics"]] == [topic]
        remote = run("status", "--url", server.url, "--format", "json", "--fail-on", "critical")
        assert (remote.code, remote.json["consumers"][0]["group"]) == (1, group)
        assert server.stop(seconds=5) == 0
        assert "level=error" not in server.log


def test_a_loss_outlives_kill_9_and_is_the_same_by_every_route(kafka, traffic):
    topic = behind(traffic, group := unique("billing"), hours=1)
    with serve(kafka, topic) as server:
        state = server.wait_until_ready().folder / "state" / "kafka-headroom"
        traffic.delete_records(topic, before=3)
        ledger = eventually(lambda: (found := server.json("/api/v1/losses"))["losses"] and found)
        assert [(each["group"], each["start_offset"], each["end_offset"]) for each in ledger["losses"]] == [
            (group, 1, 3)
        ]
        assert run("losses", "--state-dir", state, "--format", "json").json == ledger
        second = run("serve", "-b", kafka.bootstrap, "--state-dir", state, "--listen", "127.0.0.1:0")
        assert (second.code, "in use by another" in second.err) == (2, True)
        server.stop(signal.SIGKILL)
        assert server.start().wait_for_polls(2).json("/api/v1/losses") == ledger
        assert run("losses", "--url", server.url, "--since", "0s", "--format", "json").json["losses"] == []


def test_kafkas_own_tool_accepts_the_rewind(kafka, traffic):
    topic = behind(traffic, group := unique("--my 'group'"), hours=1, partitions=2)
    traffic.commit(group, topic, {0: 3, 1: 3})
    skipped = loss(1, group=group, topic=topic, partition=1, rewind_offset=2)
    (entry,) = losses_json([skipped], {"lab": kafka.bootstrap})["losses"]
    said = kafka.tool(main_class("kafka-consumer-groups"), *shlex.split(entry["rewind"])[1:])
    with serve(kafka, topic, "--compat", "kafka-exporter") as server:
        offsets = server.wait_until_ready().metrics().select("kafka_consumergroup_current_offset", consumergroup=group)
    assert {sample.labels["partition"]: sample.value for sample in offsets} == {"0": 3, "1": 2}, said


def test_serve_outlives_an_unreachable_cluster(closed_port):
    with Server("serve", "-b", closed_port, "--interval", "200ms", "--timeout", "1s") as server:
        metrics = server.wait_for_polls(3).metrics()
        assert (metrics.value("up"), metrics.value("last_success_timestamp_seconds")) == (0, None)
        assert [server.request(path)[0] for path in ("/healthz", "/readyz")] == [200, 200]
        remote = run("status", "--url", server.url)
        assert (remote.code, "last poll failed" in remote.err) == (2, True)
        assert server.stop(seconds=5) == 0
        assert server.log.count("the poll failed") == 1


def test_throw_away_groups_past_the_cap_never_hide_the_one_at_risk(kafka, traffic):
    topic = behind(traffic, real := unique("real"), hours=22, partitions=12)
    jobs = {unique("job"): {(topic, partition): 3 for partition in range(12)} for _ in range(100)}
    filled_cluster.commit(kafka.bootstrap, jobs)
    try:
        with serve(kafka, topic, "--max-pairs", 25) as server:
            metrics = server.wait_until_ready().metrics()
    finally:
        for deletion in traffic.admin.delete_consumer_groups(list(jobs)).values():  # the broker is shared
            deletion.result(120)
    assert (len(metrics.select("lag_offsets")), metrics.value("unknown", kind="dropped")) == (25, 76)
    assert metrics.value("seconds", consumergroup=real, cause="time") == pytest.approx(7200, abs=400)
    assert metrics.value("topic_log_end_offset") == 36
