"""`status` on the kinds of topic and group that older tools misread."""

import signal
import time
from contextlib import closing

import pytest

from lab.java_apps import share_reader, word_count
from lab.tiered import TIERED_TOPIC, tiered_kafka, wait_until_remote
from lab.traffic import Traffic, unique
from lab.waiting import eventually
from tests.end_to_end.watching import DAY, HOUR, member, read, serve, status


@pytest.mark.kafka_since("3.9")
def test_on_a_tiered_topic_total_retention_counts_and_no_local_size_passes_for_the_whole():
    with tiered_kafka() as kafka:
        traffic, written = Traffic(kafka.bootstrap), time.time() - 2 * HOUR
        traffic.create("archive", TIERED_TOPIC | {"retention.ms": DAY * 1000, "retention.bytes": 1 << 30})
        traffic.produce("archive", [written] * 50, value=bytes(1000))
        traffic.commit("auditor", "archive", 10)
        wait_until_remote(kafka, "archive", 50)
        consumers, reply = status(kafka, "archive")
        with serve(kafka, "archive") as server:
            metrics = server.wait_until_ready().metrics()
    auditor = consumers["auditor", "archive"]
    assert (auditor["lag_offsets"], auditor["lost_offsets"], auditor["cause"]) == (40, 0, "time")
    assert auditor["risk"] == "ok"
    assert auditor["headroom_seconds"] == pytest.approx(written + DAY - time.time(), abs=200)
    assert auditor["causes"]["size"]["headroom_seconds"] is auditor["causes"]["size"]["used_ratio"] is None
    assert [each["kind"] for each in reply["unknown"]] == ["size"]
    assert metrics.value("topic_retention_seconds") == DAY
    assert metrics.select("topic_size_bytes") == metrics.select("topic_partition_max_bytes") == []


@pytest.mark.kafka_since("4.2")
def test_kip_848_streams_and_share_groups_have_their_lag_and_its_age(kafka, traffic):
    name = unique("kinds")
    topic, sink = traffic.create(f"{name}-in"), traffic.create(f"{name}-out")
    modern, streams, share = (f"{name}-{kind}" for kind in ("modern", "streams", "share"))
    with (
        word_count(kafka, streams, topic, sink, group_protocol="streams") as counter,
        share_reader(kafka, share, topic) as worker,
        serve(kafka, topic) as server,
        closing(member(traffic, modern, topic, group_protocol="consumer")) as consumer,
    ):

        def lags():
            return {sample.labels["consumergroup"]: sample.value for sample in server.metrics().select("lag_offsets")}

        # A share group skips what was written before it joined.
        eventually(lambda: traffic.produce(topic, [None]) or len(lags()) == 2, seconds=150, pause=0.5)
        read(consumer, traffic.end(topic))
        server.wait_for_polls(2)
        eventually(lambda: lags() == {modern: 0, streams: 0, share: 0}, pause=0.5)
        counter.process.send_signal(signal.SIGSTOP)
        worker.stop()
        written = time.time()
        traffic.produce(topic, [written] * 7)
        read(consumer, 2)
        earliest = time.time() - written
        consumers, reply = status(kafka, topic)
    assert {group: each["lag_offsets"] for (group, _), each in consumers.items()} == {modern: 5, streams: 7, share: 7}
    assert all(earliest <= each["lag_seconds"] <= time.time() - written + 1 for each in consumers.values())
    assert (consumers[modern, topic]["state"], consumers[share, topic]["state"]) == ("active", "stopped")
    assert reply["unknown"] == []
