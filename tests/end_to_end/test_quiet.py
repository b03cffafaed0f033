"""Clusters that look alarming and are not."""

import time
from contextlib import closing

import pytest
from confluent_kafka import Producer, TopicPartition

from lab import filled_cluster
from lab.java_apps import word_count
from lab.traffic import unique
from lab.waiting import eventually
from tests.end_to_end.watching import (
    DAY,
    HOUR,
    alerts_so_far,
    member,
    prometheus_of,
    read,
    serve,
    wait_for_scrapes,
    wait_until_seen,
)


def write_in_a_transaction(traffic, topic, count):
    producer = Producer(traffic.settings | {"transactional.id": topic})
    producer.init_transactions(90)
    producer.begin_transaction()
    for _ in range(count):
        producer.produce(topic, b"word")
    producer.commit_transaction(90)


def test_transactional_and_streams_applications_left_idle_until_their_logs_drain_raise_no_alert(kafka, traffic):
    app = unique("idle")
    source, sink, repartition = traffic.create(f"{app}-in"), traffic.create(f"{app}-out"), f"{app}-words-repartition"
    with (
        word_count(kafka, app, source, sink, processing_guarantee="exactly_once_v2"),
        serve(kafka, f"{app}-.*") as server,
        prometheus_of(server) as prometheus,
        closing(member(traffic, f"{app}-stays", source)) as stays,
    ):
        write_in_a_transaction(traffic, source, 10)
        for topic in (source, repartition):
            wait_until_seen(server, app, topic, seconds=150)
        read(stays, 10)
        with closing(member(traffic, f"{app}-leaves", source)) as leaves:
            read(leaves, 10)
            wait_until_seen(server, f"{app}-leaves", source)
        wait_until_seen(server, f"{app}-stays", source)
        eventually(lambda: not any(sample.value for sample in server.metrics().select("lag_offsets")))
        wait_for_scrapes(prometheus, server, 1)

        for topic in (source, sink, repartition):
            traffic.alter(topic, {"retention.ms": 20_000})
        for topic in (source, sink, repartition):
            eventually(lambda topic=topic: traffic.start(topic) == traffic.end(topic) > 0)
        eventually(lambda: server.metrics().value("topic_retention_seconds", topic=source) == 20)
        wait_for_scrapes(prometheus, server, 6)

        (commit,) = stays.committed([TopicPartition(source, 0)], 60)
        assert commit.offset == traffic.start(source) - 1  # by offsets alone, a loss
        assert [alert for alert in alerts_so_far(prometheus) if alert["alertname"] != "KafkaTopicMisconfigured"] == []
        assert server.json("/api/v1/losses")["losses"] == []
        assert [each["risk"] for each in server.json("/api/v1/status")["consumers"]] == ["ok"] * 4


def test_a_first_start_among_300_abandoned_groups_gives_one_warning_and_no_page(kafka, traffic):
    topic = traffic.create(unique("abandoned"), {"retention.ms": DAY * 1000})
    traffic.produce(topic, [time.time() - 23 * HOUR + 120 * index for index in range(300)])
    groups = {f"{topic}-{index}": {(topic, 0): index} for index in range(300)}
    filled_cluster.commit(kafka.bootstrap, groups)
    traffic.delete_records(topic, before=100)
    try:
        with serve(kafka, topic) as server, prometheus_of(server) as prometheus:
            eventually(lambda: prometheus.query('ALERTS{alertname="KafkaDormantGroupsAtRisk", alertstate="firing"}'))
            wait_for_scrapes(prometheus, server, 6)
            alerts = alerts_so_far(prometheus)
            risks = [each["risk"] for each in server.json("/api/v1/status")["consumers"]]
    finally:
        for deletion in traffic.admin.delete_consumer_groups(list(groups)).values():  # the broker is shared
            deletion.result(120)
    assert (len(risks), set(risks)) == (300, {"lost", "critical", "warning"})
    assert sorted((each["alertname"], each["severity"], each["alertstate"]) for each in alerts) == [
        ("KafkaDormantGroupsAtRisk", "warning", "firing"),
        ("KafkaDormantGroupsAtRisk", "warning", "pending"),
    ]


@pytest.mark.kafka_since("4.0")
def test_a_live_kip_848_group_does_not_page_for_a_topic_that_it_left(kafka, traffic):
    group = unique("moved")
    old, new = (traffic.create(f"{group}-{version}", {"retention.ms": 30_000}) for version in ("v1", "v2"))
    for topic in (old, new):
        traffic.commit(group, topic, 0)
    with (
        serve(kafka, f"{group}-.*") as server,
        prometheus_of(server) as prometheus,
        closing(member(traffic, group, old, group_protocol="consumer")) as consumer,
    ):
        eventually(lambda: consumer.poll(0.1) or consumer.assignment())
        wait_until_seen(server, group, old)
        consumer.subscribe([new])
        eventually(lambda: consumer.poll(0.1) or [each.topic for each in consumer.assignment()] == [new])
        eventually(lambda: not server.metrics().select("last_active_timestamp_seconds", topic=old))
        traffic.produce(old, [time.time() - 25] * 20)
        eventually(lambda: server.json("/api/v1/losses")["losses"])
        wait_for_scrapes(prometheus, server, 3)
        assert server.metrics().value("last_active_timestamp_seconds", topic=new)
        assert [alert for alert in alerts_so_far(prometheus) if "consumergroup" in alert] == []
