"""Kafka 2.8 speaks the versions that Redpanda did before 25.3: one group in a request, and no newest timestamp."""

import time
from contextlib import closing

import numpy as np
import pytest

from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP
from lab.kafka import Kafka
from lab.traffic import Traffic
from tests.kafka.support import EVERYTHING, connect
from tests.monitor.real import Watch, holding

HOUR = 3600


@pytest.fixture(scope="module")
def old():
    with Kafka(version="2.8.2") as kafka:
        traffic, first = Traffic(kafka.bootstrap, idempotent=False), time.time() - 10 * HOUR
        traffic.create("orders", {"retention.ms": 24 * HOUR * 1000})
        traffic.produce("orders", [first + 36 * n for n in range(900)])
        for n in range(40):
            traffic.commit(f"group-{n}", "orders", 20 * n)
        yield kafka, traffic, first


@pytest.fixture
def cluster(old):
    with closing(connect(old[0].bootstrap)) as connected:
        yield connected


def test_every_group_has_its_lag_and_age_and_a_loss_is_proven(old, cluster):
    _, traffic, first = old
    watch = Watch(cluster, "orders").poll()
    assert watch.snapshot.unknown == []
    for n in range(40):
        consumer = watch.consumer(f"group-{n}")
        assert consumer.lag_offsets == 900 - 20 * n
        assert consumer.lag_seconds == pytest.approx(time.time() - first - 720 * n, rel=0.011)
    traffic.delete_records("orders", 10)
    assert watch.poll().losses("group-0") == [(0, 0, 10, "proven", "deleted")]


def test_a_member_is_seen(old, cluster):
    with holding(old[1], "live", "orders"):
        cluster.topology(EVERYTHING)
        cluster.groups()
        assert cluster.memberships(["live"])["live"].held == {"orders": {0}}


def test_groups_that_were_not_listed_are_found(cluster):
    cluster.topology(EVERYTHING)
    found = cluster.commits(["group-3", "nobody", "group-5"])
    assert (found.offset.tolist(), found.group_fault.any()) == ([60, 100], False)
    assert cluster.requests_sent()["FindCoordinator"] == 3


def test_a_time_is_answered_beside_a_newest_timestamp_that_is_not(old, cluster):
    (row,) = cluster.topology(EVERYTHING).rows_of("orders")
    found = cluster.offsets(np.array([row, row]), np.array([MAX_TIMESTAMP, round(1000 * (old[2] + 3590))]))
    assert (found.fault.tolist(), found.offset[1]) == ([Fault.UNSUPPORTED, Fault.NONE], 100)
