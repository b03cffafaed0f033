"""First records and markers in every codec, in large batches and after compaction."""

import os
import re
import time

import numpy as np
import pytest
from confluent_kafka import Producer

from kafka_headroom.model.cluster.protocol import Batch
from kafka_headroom.model.names import NameFilter
from lab.traffic import unique
from lab.waiting import eventually
from tests.contract.stages import write

T0 = (int(time.time()) - 3600) * 1000
CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
COMPACTED = {"cleanup.policy": "compact", "segment.ms": 60_000, "min.cleanable.dirty.ratio": 1}


def write_batch(traffic, topic, records, codec="none", partitions=(0,)):
    producer = Producer({**traffic.settings, "compression.type": codec, "linger.ms": 5000, "batch.size": 10**6})
    producer.list_topics(topic, timeout=30)  # else each record may leave on its own
    for partition in partitions:
        write(producer, topic, records, partition)


def rows_of(cluster, pattern):
    return cluster.topology(NameFilter(re.compile(pattern))).all_rows


def firsts(cluster, rows, offsets):
    found = cluster.first_records(rows, np.broadcast_to(offsets, len(rows)).astype(np.int64))
    assert not found.fault.any()
    return list(zip(found.offset.tolist(), found.timestamp_ms.tolist(), strict=True))


def test_every_codec_gives_the_records_own_time_before_and_after_compaction(traffic, cluster, monkeypatch):
    for codec in ("snappy", "lz4", "zstd"):  # as without the extra `kerberos`, which brings them
        monkeypatch.setattr(f"kafka.codec.{codec}", None)
    name, filler = unique("codec"), "x" * 500
    # The batch begins with its newest record, so its header would give a time later than the truth.
    records = [(T0 + 900, "a", filler), (T0 + 300, "b", None), (T0 + 500, "a", filler), (T0 + 100, "a", filler)]
    topics = [traffic.create(f"{name}-{codec}", COMPACTED) for codec in CODECS]
    for topic, codec in zip(topics, CODECS, strict=True):
        write_batch(traffic, topic, records, codec)
        write_batch(traffic, topic, [(T0 + 100_000, "roll", filler)], codec)
    traffic.commit(name, topics[0], 0)  # confluent-kafka is only started on a cluster that has had a group
    rows = rows_of(cluster, f"{name}.*")
    assert sorted(cluster.sizes().leader < 1000) == [False, True, True, True, True]  # the codecs were used
    assert firsts(cluster, rows, 0) == [(0, T0 + 900)] * 5
    assert firsts(cluster, rows, 2) == [(2, T0 + 500)] * 5
    assert [cluster.sample(row, 0, 5, 10).records for row in rows] == [5] * 5

    for topic in topics:
        traffic.alter(topic, {"min.cleanable.dirty.ratio": 0.0})
    eventually(lambda: firsts(cluster, rows, 0) == [(1, T0 + 300)] * 5)  # the tombstone's batch now has a horizon
    assert firsts(cluster, rows, 2) == [(3, T0 + 100)] * 5


def test_an_empty_batch_is_passed_over(traffic, cluster):
    topic = traffic.create(unique("emptied"), COMPACTED)
    for at, key in ((0, "a"), (1000, "a"), (100_000, "roll")):  # the cleaner keeps each producer's last header
        idempotent = Producer({**traffic.settings, "enable.idempotence": True})
        write(idempotent, topic, [(T0 + at, key, "value")])
    traffic.alter(topic, {"min.cleanable.dirty.ratio": 0.0})
    rows = rows_of(cluster, topic)
    eventually(lambda: firsts(cluster, rows, 0) == [(1, T0 + 1000)])
    assert cluster.batches(rows, np.array([0])).tolist() == [Batch.MARKER]


def test_the_brokers_own_timestamps_are_used(traffic, cluster):
    topic = traffic.create(unique("stamped"), {"message.timestamp.type": "LogAppendTime"})
    write_batch(traffic, topic, [(T0, "key", "x" * 500)] * 3, "zstd")
    rows = rows_of(cluster, topic)
    assert firsts(cluster, rows, 1) == [(1, cluster.offsets(rows, 0).timestamp_ms[0])]


@pytest.mark.parametrize(("record_bytes", "requests"), [(100, 1), (30_000, 2), (150_000, 3)])
def test_many_partitions_take_few_requests(traffic, cluster, record_bytes, requests):
    topic = traffic.create(unique("wide"), partitions=8)
    write_batch(traffic, topic, [(T0 + at, "key", os.urandom(record_bytes)) for at in range(3)], partitions=range(8))
    rows = rows_of(cluster, topic)
    assert firsts(cluster, rows, rows % 3) == [(row % 3, T0 + row % 3) for row in range(8)]
    assert cluster.requests_sent()["Fetch"] <= requests
    assert set(cluster.batches(rows, rows % 3)) == {Batch.RECORDS}


def test_a_header_key_that_is_not_utf_8_hides_no_record(traffic, cluster):
    topic = traffic.create(unique("headers"))
    traffic.commit(topic, topic, 0)  # confluent-kafka is only started on a cluster that has had a group
    producer = Producer({**traffic.settings, "linger.ms": 5000})
    producer.list_topics(topic, timeout=30)
    for at in range(3):
        producer.produce(topic, b"value", partition=0, timestamp=T0 + at, headers=[(b"\xff", b"")])
    assert producer.flush(30) == 0
    rows = rows_of(cluster, topic)
    assert firsts(cluster, rows, 1) == [(1, T0 + 1)]
    assert cluster.sample(rows[0], 0, 3, 10).records == 3
