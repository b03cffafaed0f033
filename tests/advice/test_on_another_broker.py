"""What needs a broker of its own: tiered storage, and no cleaner."""

import time

import pytest

from lab.tiered import TIERED_TOPIC, tiered_kafka, wait_until_remote
from lab.traffic import Traffic
from lab.waiting import eventually
from tests.advice.asking import connected, planned, reasons
from tests.advice.staging import RATIO, Log, keys


@pytest.fixture(scope="module")
def kafka():
    with tiered_kafka(settings={"log.cleaner.enable": "false"}) as kafka:
        yield kafka


def test_cleaner_stalled(kafka):
    staged = Log(kafka, Traffic(kafka.bootstrap), {RATIO: 0.5}).write(keys(3, 10)).segment(["roll"])
    with connected(kafka) as cluster:
        assert reasons(cluster, staged.topic) == {"cleaner-stalled": "proven"}

        cluster.broker_configs = dict  # as for a user who may not see them
        assert reasons(cluster, staged.topic) == {"cleaner-stalled": "suspected"}


@pytest.mark.kafka_since("3.9")
def test_a_cut_of_remote_data(kafka):
    traffic = Traffic(kafka.bootstrap)
    topic = traffic.create("archive", TIERED_TOPIC | {"segment.ms": 60_000})
    for hours in (9, 8, 2, 1):
        traffic.produce(topic, [time.time() - hours * 3600] * 10, keys=keys(10))
    wait_until_remote(kafka, topic, 30)

    with connected(kafka) as cluster:
        assert reasons(cluster, topic) == {"not-compacted": "proven"}
        assert planned(cluster, "retention.bytes=1000", topic=topic).impact is None
        plan = eventually(lambda: (plan := planned(cluster, "retention.ms=18000000", topic=topic)).impact and plan)

    assert plan.impact.deleted_offsets == 20
    traffic.alter(topic, plan.changes)
    eventually(lambda: traffic.start(topic) == 20)
