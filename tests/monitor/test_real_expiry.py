"""Commits that a real broker expires, each within moments of its forecast and never before it."""

import time
from contextlib import ExitStack, closing

import pytest
from confluent_kafka import TopicPartition

from kafka_headroom.model.forecast.consumer import Cause
from lab.kafka import Kafka
from lab.traffic import Traffic
from lab.versions import kafka_at_least
from lab.waiting import eventually
from tests.end_to_end.watching import read
from tests.kafka.support import connect
from tests.monitor.real import Watch, holding

KINDS = ["classic", "standalone", *(["consumer"] if kafka_at_least("4.0") else [])]
HALF = 25  # seconds


@pytest.fixture(scope="module")
def expiries():
    """For each kind: when its first commit was said to expire, when it did, and its rows in the ledger."""
    settings = {"offsets.retention.minutes": 1, "offsets.retention.check.interval.ms": 500}
    with Kafka(settings=settings) as kafka, closing(connect(kafka.bootstrap)) as cluster:
        traffic = Traffic(kafka.bootstrap)
        # A short window makes a group count as stopped sooner. Its records are dated ahead, so that they stay.
        watches = {kind: Watch(cluster, traffic.create(kind, {"retention.ms": 60_000}, 2)) for kind in KINDS}

        def poll_for(seconds):
            until = time.time() + seconds
            eventually(lambda: [each.poll() for each in watches.values()] and time.time() > until, seconds + 60)

        def produce(kind, partition):
            traffic.produce(kind, [time.time() + 600] * 10, partition)

        poll_for(0)
        with ExitStack() as members:
            new = "consumer" in KINDS and members.enter_context(
                holding(traffic, "consumer", "consumer", group_protocol="consumer")
            )
            with holding(traffic, "classic", "classic") as old:
                for kind in KINDS:
                    produce(kind, 0)
                for consumer in filter(None, (old, new)):
                    read(consumer, 5)
                traffic.commit("standalone", "standalone", 5)
                poll_for(1)
            poll_for(HALF)
            traffic.commit("classic", "classic", 2)
            traffic.commit("standalone", "standalone", {1: 0})
            if new:
                new.commit(offsets=[TopicPartition("consumer", 1, 0)], asynchronous=False)
        poll_for(15)
        said = {
            kind: watch.snapshot.now + watch.consumer().causes[Cause.OFFSETS].headroom_seconds
            for kind, watch in watches.items()
        }

        gone = {}

        def all_gone():
            for kind, watch in watches.items():
                if 0 not in watch.poll().snapshot.logs.commits.row:
                    gone.setdefault(kind, time.time())
            return all(watch.losses() for watch in watches.values())

        eventually(all_gone, 90)
        return {kind: (said[kind], gone[kind], watches[kind]) for kind in KINDS}


@pytest.mark.parametrize("kind", KINDS)
def test_a_later_commit_elsewhere_or_by_a_tool_does_not_put_off_the_expiry(expiries, kind):
    said, gone, watch = expiries[kind]
    assert said - 2 <= gone <= said + HALF / 2
    assert watch.losses() == [(0, 5, 10, "suspected", "offsets")]
