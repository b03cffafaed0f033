"""What the tests of the whole product share."""

from lab.product import Server, run
from lab.prometheus import Prometheus, shipped_rules
from lab.waiting import eventually

HOUR, DAY = 3600, 86400


def serve(kafka, topics):
    return Server("serve", "-b", kafka.bootstrap, "--topics", topics, "--interval", "1s")


def status(kafka, topics):
    """Its consumers by group and topic, and the whole reply."""
    reply = run("status", "-b", kafka.bootstrap, "--topics", topics, "--format", "json").json
    return {(each["group"], each["topic"]): each for each in reply["consumers"]}, reply


def prometheus_of(server, alertmanager=None):
    return Prometheus({"kafka-headroom": [server.url]}, shipped_rules(wait="2s"), alertmanager)


def wait_for_scrapes(prometheus, server, polls):
    """Until Prometheus has seen that many more polls."""
    target = server.polls() + polls
    eventually(lambda: prometheus.query(f"kafka_headroom_polls_total >= {target}"), 120)


def alerts_so_far(prometheus):
    """The labels of each, pending ones too. KafkaHeadroomAbsent is true until Prometheus's first scrape."""
    found = prometheus.query('count_over_time(ALERTS{alertname!="KafkaHeadroomAbsent"}[1h])')
    return [labels for labels, _ in found]


def read(consumer, count):
    """The values of the next records, which are then committed as applications do: the last offset + 1."""
    records = [consumer.poll(90) for _ in range(count)]
    assert not any(record is None or record.error() for record in records)
    consumer.commit(records[-1], asynchronous=False)
    return [record.value() for record in records]


def member(traffic, group, *topics, **settings):
    consumer = traffic.consumer(group, **{"enable_auto_commit": False, "auto_offset_reset": "earliest"} | settings)
    consumer.subscribe(list(topics))
    return consumer


def wait_until_seen(server, group, topic, seconds=60):
    pair = {"consumergroup": group, "topic": topic}
    eventually(lambda: server.metrics().value("last_active_timestamp_seconds", **pair), seconds, pause=0.3)
