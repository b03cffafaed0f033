"""Real disks, replicas and a size limit."""

import shutil
import time

import pytest

from lab.kafka import Kafka
from lab.product import Server, run
from lab.traffic import Traffic, unique
from lab.waiting import eventually

HOUR, MIB = 3600, 1 << 20
RECORD = b"x" * 10_000


def write_steadily(traffic, topic, count, *, partition=0, until=None):
    """A record for each ten seconds: 1,000 bytes a second."""
    until = until or time.time()
    for first in range(0, count, 20):  # a batch cannot be split between segments
        stamps = [until - 10 * (count - each) for each in range(first, min(first + 20, count))]
        traffic.produce(topic, stamps, partition, value=RECORD)


def test_a_size_limit_lasts_as_long_as_the_review_says(kafka, traffic):
    topic, group = unique("sized"), unique("reader")
    traffic.create(topic, {"retention.bytes": 8 * MIB, "segment.bytes": MIB})
    write_steadily(traffic, topic, 500)
    traffic.commit(group, topic, 300)
    source = "-b", kafka.bootstrap, "--format", "json", "--downtime", "1d"

    (row,) = run("review", *source, "--topics", topic).json["topics"]

    assert (row["verdict"], row["limited_by"], row["group"]) == ("too-short", "size", group)
    assert row["recommended"] == run("plan", topic, *source).json["recommended"]
    survived = int(row["survives_seconds"] / 10)
    write_steadily(traffic, topic, survived)
    eventually(lambda: traffic.start(topic) > 0)
    assert traffic.start(topic) <= 300
    write_steadily(traffic, topic, 150)  # more than a segment
    eventually(lambda: traffic.start(topic) > 300)


def test_every_replica_counts_against_the_volume_that_three_brokers_share():
    with Kafka(brokers=3, heap="256m") as kafka:
        traffic = Traffic(kafka.bootstrap)
        topic = traffic.create("orders", {"retention.ms": HOUR * 1000}, partitions=2, replicas=3)
        for partition in range(2):
            write_steadily(traffic, topic, 300, partition=partition)
        traffic.commit("billing", topic, {0: 300, 1: 300})
        volume = shutil.disk_usage(kafka.dir)
        with Server("serve", "-b", kafka.bootstrap, "--interval", "1s") as server:
            metrics, review = server.wait_for_polls(2).metrics(), server.json("/api/v1/review?downtime=10h")
            # Each broker alone would take 40% of the volume.
            too_long = f"retention.ms={int(0.4 * volume.total / 2000) * 1000}"
            plan = run("plan", topic, "--url", server.url, "--set", too_long, "--format", "json")

    for broker in (1, 2, 3):
        labels = {"broker": str(broker), "log_dir": str(kafka.dir / f"data{broker}")}
        assert metrics.value("disk_total_bytes", **labels) == volume.total
        assert metrics.value("disk_usable_bytes", **labels) == pytest.approx(volume.free, abs=volume.total / 100)
    assert [row["topic"] for row in review["topics"]] == [topic]
    assert review["extra_disk_bytes"] == pytest.approx(17 * HOUR * 1000 * 2 * 3, rel=0.05)
    taken = [disk["usable_bytes"] - disk["usable_bytes_after"] for disk in review["disks"]]
    assert taken == pytest.approx([review["extra_disk_bytes"]] * 3)
    assert (plan.code, [each["check"] for each in plan.json["findings"] if each["level"] == "error"]) == (
        1,
        ["disk-would-fill"],
    )
