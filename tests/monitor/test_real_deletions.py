"""A real broker deletes a stopped group's records, and that moment is compared with the forecast."""

import re
import threading
import time

import pytest

from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.store.in_memory import InMemoryStore
from lab.traffic import unique
from lab.waiting import eventually
from tests.monitor.rig import consumers_of

MIB = 1 << 20


@pytest.fixture
def watch(cluster):

    def start(topic):
        store = InMemoryStore()
        return Monitor(cluster, WatchOptions(topics=NameFilter(re.compile(topic))), store=store), store

    return start


def forecast(monitor, topic, cause):
    snapshot = monitor.poll()
    return snapshot.now + consumers_of(snapshot)[topic, topic].causes[cause].time_to_loss_seconds


def test_by_time_the_deletion_comes_at_the_forecast_or_within_a_segment_of_it(traffic, watch):
    retention, segment = 600, 2
    topic = traffic.create(unique("by-time"), {"retention.ms": retention * 1000, "segment.ms": segment * 1000})
    traffic.commit(topic, topic, 30)
    monitor, store = watch(topic)
    first = time.time() - retention + 8
    for second in range(0, 60, segment):  # a segment can end only where a batch does
        traffic.produce(topic, [first + second + 0.1 * index for index in range(10 * segment)])
    expected = forecast(monitor, topic, Cause.TIME)
    assert expected == pytest.approx(first + 3 + retention, abs=1)

    eventually(lambda: traffic.start(topic) > 30)
    assert expected <= time.time() <= expected + segment + 10  # the broker may be slow, but never early
    assert consumers_of(monitor.poll())[topic, topic].risk.label == "lost"
    assert [(loss.start_offset, loss.certainty, loss.cause) for loss in store.losses()] == [(30, "proven", "time")]


def test_by_size_the_deletion_comes_at_the_forecast_or_within_a_segment_of_it(traffic, watch):
    """The writer catches up after any pause, so that the clock can be compared with its progress on a busy machine."""
    limit, per_second, record = 10 * MIB, 100, bytes(10_000)
    topic = traffic.create(unique("by-size"), {"retention.bytes": limit, "segment.bytes": MIB})
    traffic.commit(topic, topic, 0)
    began, written, done = time.time(), [0], threading.Event()

    def write():
        while not done.wait(0.02):
            due = min(int((time.time() - began) * per_second) - written[0], 20)
            traffic.produce(topic, [began + (written[0] + n) / per_second for n in range(due)], value=record)
            written[0] += due

    writer = threading.Thread(target=write)
    writer.start()
    try:
        eventually(lambda: written[0] >= 4 * per_second)
        monitor, store = watch(topic)
        expected = forecast(monitor, topic, Cause.SIZE)
        eventually(lambda: traffic.start(topic) > 0)
        deleted_at = time.time()
    finally:
        done.set()
        writer.join()
    window = limit / len(record) / per_second
    assert expected - began == pytest.approx(window, rel=0.2)
    assert expected - 0.1 * window <= deleted_at <= expected + MIB / len(record) / per_second + 10
    monitor.poll()
    assert [(loss.start_offset, loss.certainty, loss.cause) for loss in store.losses()] == [(0, "proven", "size")]
