"""One group's partitions, and the ledger's times and rewinds, on a real broker with real consumers."""

import time
from contextlib import closing

import pytest

from kafka_headroom.model.forecast.loss import Recovery
from lab.versions import kafka_at_least
from tests.end_to_end.watching import member, read
from tests.kafka.support import connect
from tests.monitor.real import Watch, holding, read_and_leave
from tests.monitor.rig import DAY, HOUR, MINUTE

PROTOCOLS = ["classic", *(["consumer"] if kafka_at_least("4.0") else [])]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_partition_has_its_own_age_and_its_member(kafka, traffic, cluster, protocol):
    topic, now = traffic.create(f"one-group-{protocol}", {"retention.ms": DAY * 1000}, 3), time.time()
    for partition in range(3):
        traffic.produce(topic, [now - 5 * HOUR + minute * MINUTE for minute in range(300)], partition)
    traffic.commit(topic, topic, {0: 240, 1: 60, 2: 300})
    with (
        holding(traffic, topic, topic, client_id="app-1", group_protocol=protocol) as consumer,
        closing(connect(kafka.bootstrap)) as other,
    ):
        watch = Watch(cluster, topic).poll()
        partitions = watch.monitor.for_group(topic, other).poll().partitions
        assert {each.member for each in partitions} == {(consumer.memberid(), "app-1", "127.0.0.1")}
    assert [(each.partition, each.lag_offsets) for each in partitions] == [(1, 240), (0, 60), (2, 0)]
    assert [each.lag_seconds for each in partitions] == pytest.approx([4 * HOUR, HOUR, 0], rel=0.01, abs=30)


def test_deleted_records_get_their_times(traffic, cluster):
    topic, now = traffic.create("dated-loss", {"retention.ms": DAY * 1000}), int(time.time())
    stamps = [now - 5 * HOUR + minute * MINUTE for minute in range(300)]
    traffic.produce(topic, stamps)
    traffic.commit(topic, topic, 20)
    watch = Watch(cluster, topic).poll(2)
    traffic.delete_records(topic, 100)
    (row,) = watch.poll().store.losses()
    assert stamps[20] - 0.01 * 5 * HOUR <= row.first_record_time <= stamps[20]
    assert stamps[99] <= row.last_record_time <= stamps[100]


def test_a_skipped_range_is_reread_after_its_rewind(traffic, cluster):
    topic = traffic.create("reread")
    traffic.produce(topic, [time.time()] * 100)
    read_and_leave(traffic, topic, topic, 10)
    watch = Watch(cluster, topic).poll(2)

    def recovery():
        (row,) = watch.poll().store.losses()
        return row.recovery

    traffic.commit(topic, topic, 90)
    assert recovery() is None
    traffic.commit(topic, topic, 10)
    assert recovery() is Recovery.REWOUND
    with closing(member(traffic, topic, topic)) as consumer:
        read(consumer, 79)
        assert recovery() is Recovery.REWOUND
        read(consumer, 1)
        assert recovery() is Recovery.REREAD
