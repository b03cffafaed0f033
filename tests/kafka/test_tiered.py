"""Tiered topics on a real broker, whose pool for remote reads has room for eight tasks."""

import time
from contextlib import closing

import numpy as np
import pytest
from confluent_kafka import TopicPartition

from kafka_headroom.kafka.requests import offsets
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST
from lab.tiered import TIERED_TOPIC, tiered_kafka, wait_until_remote
from lab.traffic import Traffic
from lab.workload import repeatedly
from tests.kafka.support import EVERYTHING, connect
from tests.monitor.real import Watch

DAY, PARTITIONS, RECORDS = 86400, 40, 50
pytestmark = pytest.mark.kafka_since("3.9")


@pytest.fixture(scope="module")
def archive():
    first = int(time.time()) - 50_000
    with tiered_kafka(settings={"remote.log.reader.threads": 2, "remote.log.reader.max.pending.tasks": 6}) as kafka:
        traffic = Traffic(kafka.bootstrap)
        traffic.create("archive", TIERED_TOPIC | {"retention.ms": DAY * 1000}, partitions=PARTITIONS)
        for partition in range(PARTITIONS):
            traffic.produce("archive", range(first, first + 600 * RECORDS, 600), partition)
        for partition in range(PARTITIONS):
            wait_until_remote(kafka, "archive", RECORDS, partition)
        yield kafka, traffic, first


@pytest.fixture
def cluster(archive):
    with closing(connect(archive[0].bootstrap)) as connected:
        yield connected


def rejections(kafka):
    return (kafka.dir / "node1.log").read_text().count("RejectedExecutionException")


def test_records_in_remote_storage_are_retained_and_have_their_times(archive, cluster):
    first, rows = archive[2], cluster.topology(EVERYTHING).rows_of("archive")[:2]
    limits = cluster.configs(["archive"])["archive"].limits
    assert (limits.tiered, limits.retention_seconds) == (True, DAY)
    assert cluster.offsets(rows, EARLIEST).offset.tolist() == [0, 0]
    assert cluster.offsets(rows, LATEST).offset.tolist() == [RECORDS, RECORDS]
    assert cluster.offsets(rows, (first + 20 * 600) * 1000).offset.tolist() == [20, 20]
    assert cluster.sizes().leader[rows].tolist() == [0, 0]  # local bytes only
    found = cluster.first_records(rows, np.array([7, 30]))
    assert found.timestamp_ms.tolist() == [(first + 7 * 600) * 1000, (first + 30 * 600) * 1000]


def test_a_consumer_reads_from_the_remote_tier_undisturbed_while_ages_are_found(archive, cluster):
    kafka, traffic, first = archive
    traffic.commit("archive", "archive", {partition: 10 + partition % 7 for partition in range(PARTITIONS)})
    before, messages = rejections(kafka), []
    with closing(traffic.consumer("replayer", enable_auto_commit=False, fetch_wait_max_ms=10)) as consumer:

        def read_again():
            consumer.assign([TopicPartition("archive", 0, 0)])
            messages.extend(consumer.consume(RECORDS, 30))

        read_again()
        with repeatedly(read_again, 0):
            found = [Watch(cluster, "archive", one_shot=True).poll().consumer().lag_seconds for _ in range(3)]
    assert found == pytest.approx([time.time() - first - 6000] * 3, rel=0.011)
    assert (len(messages) > RECORDS, [each.error() for each in messages if each.error()]) == (True, [])
    assert rejections(kafka) == before


@pytest.mark.kafka_since("4.0")
def test_lookups_that_a_full_pool_turns_away_are_asked_again(archive, cluster, monkeypatch):
    kafka, _, first = archive
    monkeypatch.setattr(offsets, "REMOTE_ROWS_PER_REQUEST", PARTITIONS)
    before, rows = rejections(kafka), cluster.topology(EVERYTHING).rows_of("archive")
    assert set(cluster.offsets(rows, (first + 20 * 600) * 1000).offset) == {20}
    assert rejections(kafka) > before
