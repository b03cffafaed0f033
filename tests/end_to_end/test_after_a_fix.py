"""An incident that is over sends nothing new: Prometheus and Alertmanager, with the shipped rules and routing."""

import time

import yaml

from kafka_headroom.text.units import parse_duration
from lab.home import ROOT
from lab.prometheus import Alertmanager, Prometheus, Webhook, shipped_rules
from lab.traffic import unique
from lab.waiting import eventually
from tests.end_to_end.watching import DAY, HOUR, serve, wait_for_scrapes, wait_until_seen
from tests.monitor.real import holding

FASTER = 60


def hurried_rules():
    groups = shipped_rules()
    for rule in (rule for group in groups for rule in group["rules"] if rule["alert"] == "KafkaLagNearRetention"):
        rule |= {key: f"{parse_duration(rule[key]) / FASTER:.0f}s" for key in ("for", "keep_firing_for")}
    return groups


def test_a_page_that_is_fixed_is_not_followed_by_its_warning(kafka, traffic):
    group, topic = unique("billing"), traffic.create(unique("orders"), {"retention.ms": DAY * 1000})
    traffic.commit(group, topic, 0)
    config = yaml.safe_load((ROOT / "deploy/alertmanager.yml").read_text())
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    with serve(kafka, topic) as server, Webhook() as hook:
        for receiver in config["receivers"]:
            receiver["webhook_configs"] = [{"url": hook.url}]
        with (
            Alertmanager(config=config) as manager,
            Prometheus({"kafka-headroom": [server.url]}, hurried_rules(), manager) as prometheus,
        ):
            with holding(traffic, group, topic):
                wait_until_seen(server, group, topic)
            traffic.produce(topic, [time.time() - 23 * HOUR] * 10)
            firing = 'ALERTS{alertname="KafkaLagNearRetention", alertstate="firing"}'
            eventually(lambda: len(prometheus.query(firing)) == 2, 90)
            eventually(lambda: hook.alerts("KafkaLagNearRetention", severity="critical"))

            traffic.alter(topic, {"retention.ms": 7 * DAY * 1000})
            eventually(lambda: hook.alerts("KafkaLagNearRetention", "resolved", severity="critical"))
            wait_for_scrapes(prometheus, server, 5)
            assert prometheus.query(firing) == []
    assert hook.alerts("KafkaLagNearRetention", severity="warning") == []
