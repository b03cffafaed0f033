"""A real broker comes back with less than it had."""

import os
import shutil
from contextlib import closing

import pytest

from lab.kafka import Kafka
from lab.traffic import Traffic
from lab.waiting import eventually
from tests.kafka.support import connect
from tests.monitor.real import Watch

TOPICS = ("regrown", "shorter", "wiped", "untouched", "while-down")
# Up to 3.9 at least, a broker that is also the only controller comes back with the same leader epoch.
NEW_EPOCH = pytest.mark.kafka_since("4.3")


@pytest.fixture(scope="module")
def after():
    """Each topic's Watch and its log's new end, after one crash that damages all but one of them."""
    with Kafka() as kafka, closing(connect(kafka.bootstrap)) as cluster:
        traffic, watches = Traffic(kafka.bootstrap), {topic: Watch(cluster, topic) for topic in TOPICS}
        for topic in TOPICS:
            traffic.create(topic)
            for _ in range(100):
                traffic.produce(topic, [None] * 10)
            traffic.commit(topic, topic, 200)
            watches[topic].poll()
        traffic.delete_records("wiped", 300)
        watches["wiped"].poll()
        traffic.commit("wiped", "wiped", 900)
        watches["wiped"].poll()
        assert [row.rewind_offset for row in watches["wiped"].store.losses()] == [None]
        traffic.commit("wiped-again", "wiped", 200)
        watches["wiped"].poll()
        traffic.commit("wiped-again", "wiped", 1000)
        assert watches["wiped"].poll().losses("wiped-again")[-1] == (0, 300, 1000, "suspected", "skipped")

        kafka.stop(1)
        for topic in ("regrown", "shorter", "while-down"):
            (segment,) = (kafka.dir / "data1" / f"{topic}-0").glob("*.log")
            os.truncate(segment, segment.stat().st_size // 2)
        shutil.rmtree(kafka.dir / "data1" / "wiped-0")
        (kafka.dir / "data1" / "log-start-offset-checkpoint").unlink(missing_ok=True)
        kafka.launch(1)
        kafka.wait()
        traffic = Traffic(kafka.bootstrap)
        ends = {topic: eventually(lambda topic=topic: [traffic.end(topic)])[0] for topic in TOPICS}
        for topic in ("regrown", "wiped", "while-down"):
            traffic.produce(topic, [None] * 1500)
        watches["while-down"].restart()
        for watch in watches.values():
            watch.until(lambda watch: not watch.consumer().stale)
        yield watches, ends, traffic


@pytest.mark.parametrize(
    "topic", [pytest.param("regrown", marks=NEW_EPOCH), "shorter", pytest.param("while-down", marks=NEW_EPOCH)]
)
def test_a_lost_tail_is_recorded_even_if_the_log_has_grown_back(after, topic):
    watches, ends, _ = after
    assert 200 < ends[topic] < 1000
    assert watches[topic].poll(2).losses() == [(0, ends[topic], 1000, "proven", "truncated")]


def test_a_new_leader_epoch_alone_is_no_loss(after):
    assert after[0]["untouched"].losses() == []


@NEW_EPOCH
def test_a_wiped_log_has_its_own_losses_and_no_rewind_leads_into_it(after):
    watches, ends, traffic = after
    watch = watches["wiped"]
    assert ends["wiped"] == 0
    assert [row for row in watch.store.losses() if row.rewind_offset is not None] == []
    watch.restart()
    assert watch.poll().consumer().lag_offsets == 1500, "its commit of 900 was in the old log"
    traffic.delete_records("wiped", 280)
    watch.poll()
    traffic.commit("wiped", "wiped", 200)
    old, truncated, new = watch.until(lambda _: len(watch.losses()) == 3 and watch.losses())
    assert (old[1:4], truncated[1:3], new[1:4]) == ((200, 300, "proven"), (900, 1000), (200, 280, "proven"))
