"""A poisoned partition under a live consumer, worked from the alert alone with the commands that are printed."""

import json
import re
import time
import urllib.request
from contextlib import closing, contextmanager

from confluent_kafka import TopicPartition
from playwright.sync_api import expect

from lab.product import Server
from lab.prometheus import Alertmanager, Webhook
from lab.terminal import Terminal
from lab.traffic import unique
from lab.waiting import eventually
from lab.workload import repeatedly, writing
from tests.end_to_end.watching import member, prometheus_of
from tests.server.pages.conftest import browser, errors, page  # noqa: F401

RETENTION = 120
POISON_AGE = 75  # the page is due at 90
POISONED, OFFSET = 1, 5


@contextmanager
def application(traffic, group, topic, handled):
    """It commits what it has handled, and holds a partition at a record that it cannot handle."""
    with closing(member(traffic, group, topic, client_id="billing-7")) as consumer:
        stuck = set()

        def step():
            positions = {}
            for record in consumer.consume(500, 0.5):
                if record.value() == b"poison":
                    stuck.add(record.partition())
                    consumer.pause([TopicPartition(topic, record.partition())])
                elif record.partition() not in stuck and not record.error():
                    handled.add((record.partition(), record.offset()))
                    positions[record.partition()] = record.offset() + 1
            if positions:
                consumer.commit(
                    offsets=[TopicPartition(topic, *each) for each in positions.items()], asynchronous=False
                )

        with repeatedly(step, 0):
            yield


def test_from_the_page_to_the_fix(kafka, traffic, page, tmp_path):  # noqa: F811
    group, handled, terminal = unique("bob's billing"), set(), Terminal(kafka, tmp_path)
    topic = traffic.create(unique("orders"), {"retention.ms": RETENTION * 1000}, partitions=3)
    (properties := tmp_path / "my client.properties").write_text("security.protocol=PLAINTEXT\n")
    owners = {"payments": {"topics": topic, "contact": "#payments-oncall"}}
    (config := tmp_path / "settings.yaml").write_text(json.dumps({"owners": owners, "client_config": str(properties)}))
    with (
        Server("serve", "-b", kafka.bootstrap, "--topics", topic, "--interval", "1s", "--config", config) as server,
        Webhook() as hook,
        Alertmanager(hook) as manager,
        prometheus_of(server, manager),
    ):
        traffic.produce(topic, [then := time.time() - POISON_AGE] * OFFSET, POISONED)
        traffic.produce(topic, [then], POISONED, value=b"poison")
        with writing(kafka.bootstrap, [topic]):
            with application(traffic, group, topic, handled):
                alert, *_ = eventually(lambda: hook.alerts("KafkaLagNearRetention", severity="critical"), 90)
                told = alert["annotations"]
                assert f"The worst is partition {POISONED}." in told["description"]
                assert told["description"].endswith("Contact: #payments-oncall")
                with urllib.request.urlopen(told["runbook_url"], timeout=30) as runbook:
                    assert b"<h1>KafkaLagNearRetention</h1>" in runbook.read()

                ask = re.search("`(.*)`", told["description"])[1]
                answer = terminal.type(ask)
                assert re.search(
                    rf"Partition {POISONED} is stuck at offset {OFFSET}, .* billing-7 on 127\.0\.0\.1", answer
                )
                buy_time, skip = re.findall(r"^ +(kafka-.*)", answer, re.MULTILINE)
                assert all("--command-config" in command for command in (buy_time, skip))
                page.goto(told["group_url"])
                expect(page.locator(".partitions tbody tr").first).to_contain_text(re.compile("stalled.*billing-7"))
                expect(page.locator(".command code").last).to_have_text(skip)
                terminal.type(buy_time)
                expect(page.locator("article h3")).to_have_text([f"1. Unstick {topic}"])
            terminal.type(skip)
            with application(traffic, group, topic, handled):
                expect(page.get_by_text("Nothing to do")).to_be_visible()
                page.goto("about:blank")
                eventually(lambda: "Nothing to do" in terminal.type(ask))
    offsets = {offset for partition, offset in handled if partition == POISONED}
    assert set(range(max(offsets))) - offsets == {OFFSET}
