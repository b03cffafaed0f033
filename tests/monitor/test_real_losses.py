"""What is a loss and what is not, on a real broker and with real consumers."""

import time
from contextlib import closing

import pytest
from confluent_kafka import TopicPartition

from kafka_headroom.model.forecast.consumer import Cause
from lab.traffic import unique
from lab.versions import main_class
from lab.waiting import eventually
from tests.contract.stages import RealStage
from tests.end_to_end.watching import member, read
from tests.monitor.real import Watch, holding, read_and_leave
from tests.monitor.rig import DAY, HOUR


@pytest.fixture
def topic(traffic):
    return traffic.create(unique("orders"), {"retention.ms": DAY * 1000})


def test_a_size_limit_of_zero_is_not_ok_even_with_nothing_unread(traffic, cluster, topic):
    traffic.alter(topic, {"retention.bytes": 0})
    traffic.commit(topic, topic, 0)
    watch = Watch(cluster, topic).poll()
    pair = watch.consumer()
    assert (pair.risk.label, pair.cause, pair.causes[Cause.SIZE].headroom_seconds) == ("warning", Cause.SIZE, 0)
    traffic.produce(topic, [None] * 5)
    assert watch.until(Watch.losses) == [(0, 0, 5, "proven", "size")]


def test_a_reset_by_hand_skips_and_a_quick_batch_job_does_not(kafka, traffic, cluster, topic):
    job = f"{topic}-job"
    traffic.produce(topic, [None] * 3000)
    for group in (topic, job):
        read_and_leave(traffic, group, topic, 100)
    watch = Watch(cluster, topic).poll()
    reset = ["--bootstrap-server", kafka.bootstrap, "--group", topic, "--topic", topic, "--reset-offsets", "--execute"]
    kafka.tool(main_class("kafka-consumer-groups"), *reset, "--to-latest")
    read_and_leave(traffic, job, topic, 2900)
    assert (watch.poll().losses(), watch.losses(job)) == ([(0, 100, 3000, "suspected", "skipped")], [])
    assert [row.rewind_offset for row in watch.store.losses()] == [100]


def test_a_deleted_topic_takes_what_each_group_had_not_read(traffic, cluster, topic):
    traffic.produce(topic, [None] * 3000)
    traffic.commit(topic, topic, 1000)
    traffic.commit(f"{topic}-done", topic, 3000)
    watch = Watch(cluster, topic).poll()
    RealStage(traffic).delete(topic)
    assert watch.until(Watch.losses) == [(0, 1000, 3000, "suspected", "topic_deleted")]
    assert len(watch.poll(5).store.losses()) == 1


def test_an_aborted_tail_is_no_lag_no_countdown_and_no_loss(traffic, cluster, topic):
    stage, records = RealStage(traffic), [(int(time.time() - 23 * HOUR) * 1000, "key", "value")] * 20
    for outcome in ("commit", "abort"):
        with stage.transaction(topic, records, outcome):
            pass
    traffic.commit(topic, topic, 20)
    watch = Watch(cluster, topic)
    pair = watch.poll().consumer()
    assert (pair.risk.label, pair.lag_offsets, pair.causes[Cause.TIME].headroom_seconds) == ("ok", 0, DAY)
    traffic.delete_records(topic, 42)
    assert (watch.poll(2).consumer().risk.label, watch.losses()) == ("ok", [])


@pytest.mark.parametrize(("short_by", "certainty"), [(1, "suspected"), (0, "proven")])
def test_the_last_record_of_a_client_that_commits_one_short_is_only_suspected(
    traffic, cluster, topic, short_by, certainty
):
    watch = Watch(cluster, topic)
    with holding(traffic, topic, topic) as consumer:
        for _ in range(6):
            traffic.produce(topic, [None] * 2)
            last = [consumer.poll(60) for _ in range(2)][-1].offset()
            consumer.commit(offsets=[TopicPartition(topic, 0, last + 1 - short_by)], asynchronous=False)
            watch.poll(2)
    traffic.produce(topic, [None] * (1 - short_by))
    end = traffic.end(topic)
    watch.poll(3)
    traffic.delete_records(topic, end)
    assert [loss[1:4] for loss in watch.until(Watch.losses)] == [(end - 1, end, certainty)]


def test_a_first_commit_that_appears_below_the_start_is_only_suspected(traffic, cluster, topic):
    traffic.produce(topic, [None] * 100)
    traffic.delete_records(topic, 60)
    watch = Watch(cluster, topic).poll()
    traffic.commit(topic, topic, 0)
    assert [loss[1:4] for loss in watch.poll(2).losses()] == [(0, 60, "suspected")]
    assert [loss[1:4] for loss in Watch(cluster, topic).poll().losses()] == [(0, 60, "proven")]


@pytest.mark.parametrize(("prefix", "skipped"), [("connect-", []), ("app-", [(0, 400, 1000, "suspected", "skipped")])])
def test_a_connect_sink_that_drains_within_a_poll_has_skipped_nothing(traffic, cluster, topic, prefix, skipped):
    group = prefix + topic
    traffic.produce(topic, [None] * 1000)
    read_and_leave(traffic, group, topic, 100)
    watch = Watch(cluster, topic).poll()
    traffic.delete_records(topic, 400)
    watch.poll()
    read_and_leave(traffic, group, topic, 600)
    assert watch.poll().losses(group) == [(0, 100, 400, "proven", "deleted"), *skipped]


def test_every_loss_of_a_live_reader_that_keeps_being_overtaken_is_recorded(traffic, cluster, topic):
    watch, lost = Watch(cluster, topic), []
    for _ in range(300):  # small batches, so that the consumer cannot hold much that is already deleted
        traffic.produce(topic, [None] * 10)
    little = {"queued_min_messages": 1, "max_partition_fetch_bytes": 100, "fetch_queue_backoff_ms": 1}
    with closing(member(traffic, topic, topic, **little)) as consumer:
        position = 0
        for step in range(1, 33):
            if step % 8 == 0:
                traffic.delete_records(topic, position + 400)
            for record in (consumer.poll(60) for _ in range(60)):
                lost += [(position, record.offset())] if record.offset() > position else []
                position = record.offset() + 1
                if position == 3000:
                    break
            consumer.commit(record, asynchronous=False)
            watch.poll()
            if len(lost) == 3:
                break
    rows = watch.losses()
    assert len(rows) == len(lost) == 3
    assert all(row[1] <= start and row[2] == end for row, (start, end) in zip(rows, lost, strict=True))


def test_a_retention_cut_shows_on_the_next_poll(traffic, cluster, topic):
    traffic.produce(topic, [time.time() - HOUR] * 10)
    traffic.commit(topic, topic, 0)
    watch = Watch(cluster, topic).poll(2)
    assert watch.consumer().risk.label == "ok"
    traffic.alter(topic, {"retention.ms": 70 * 60_000})
    assert watch.poll().consumer().risk.label == "critical"


def test_a_tombstone_that_was_cleaned_keeps_its_deadline_when_the_window_is_raised(traffic, cluster):
    config = {"cleanup.policy": "compact", "delete.retention.ms": 12_000, "segment.ms": 100}
    topic = traffic.create(unique("state"), config | {"min.cleanable.dirty.ratio": 0})

    def first_offset():
        traffic.produce(topic, [None], keys=[unique("roll")])  # the cleaner needs a closed segment with new records
        return traffic.first_record(topic, 0)

    traffic.produce(topic, [None], keys=["deleted"])
    traffic.produce(topic, [None], keys=["deleted"], value=None)
    traffic.commit(topic, topic, 1)
    watch = Watch(cluster, topic).poll()
    eventually(lambda: first_offset() == 1)
    watch.until(lambda _: watch.consumer().risk.label == "warning")
    traffic.alter(topic, {"delete.retention.ms": DAY * 1000})
    pair = watch.poll(2).consumer()
    assert (pair.risk.label, pair.causes[Cause.TOMBSTONES].window_seconds) == ("warning", 12)
    eventually(lambda: first_offset() > 1)

    traffic.commit(topic, topic, traffic.end(topic))
    pair = watch.poll().consumer()
    assert (pair.risk.label, pair.causes[Cause.TOMBSTONES].window_seconds) == ("ok", DAY)


def test_forty_groups_that_move_on_one_partition_all_have_their_age_on_that_poll(traffic, cluster, topic):
    now, groups = time.time(), [f"{topic}-{number}" for number in range(40)]
    written = [now - 20 * HOUR * (1 - offset / 4000) ** 2 for offset in range(4000)]
    traffic.produce(topic, written)
    for group in groups:
        traffic.commit(group, topic, 10)
    watch = Watch(cluster, topic).poll(4)
    places = {group: 500 + 79 * number for number, group in enumerate(groups)}
    for group, offset in places.items():
        traffic.commit(group, topic, offset)
    watch.poll()
    ages = [watch.snapshot.now - written[offset] for offset in places.values()]
    assert [watch.consumer(group).lag_seconds for group in groups] == pytest.approx(ages, rel=0.01)


def test_records_that_were_read_before_a_rewind_start_no_countdown(traffic, cluster, topic):
    traffic.produce(topic, [time.time() - 23 * HOUR] * 50 + [None] * 50)
    with closing(member(traffic, topic, topic)) as consumer:
        read(consumer, 90)
    watch = Watch(cluster, topic).poll()
    traffic.commit(topic, topic, 0)
    pair = watch.poll(2).consumer()
    assert (pair.risk.label, pair.lag_offsets, pair.lag_seconds) == ("ok", 100, pytest.approx(23 * HOUR, rel=0.01))
    assert pair.causes[Cause.TIME].headroom_seconds == pytest.approx(DAY, abs=120)
