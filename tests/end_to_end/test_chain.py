"""A broker, a consumer, `serve`, Prometheus with the shipped rules, Alertmanager and a webhook."""

import time
from contextlib import closing

from lab.prometheus import Alertmanager, Webhook
from lab.traffic import unique
from lab.waiting import eventually
from tests.end_to_end.watching import member, prometheus_of, read, serve, wait_for_scrapes, wait_until_seen

RETENTION = 180
LEFT = 75  # of it when the records are written; the page is due with 45 to go


def test_the_page_comes_before_anything_is_deleted_and_the_loss_alert_after(kafka, traffic):
    group, topic = unique("billing"), traffic.create(unique("orders"), {"retention.ms": RETENTION * 1000})
    traffic.commit(group, topic, 0)
    with (
        serve(kafka, topic) as server,
        Webhook() as hook,
        Alertmanager(hook) as manager,
        prometheus_of(server, manager) as prometheus,
    ):
        with closing(member(traffic, group, topic)) as consumer:
            eventually(lambda: consumer.poll(0.1) or consumer.assignment())
            wait_until_seen(server, group, topic)
            wait_for_scrapes(prometheus, server, 3)
            assert not hook.alerts(consumergroup=group)
            deletable = time.time() + LEFT
            traffic.produce(topic, [deletable - RETENTION] * 100)
            read(consumer, 40)

        page, *_ = eventually(lambda: hook.alerts("KafkaLagNearRetention", severity="critical"), LEFT)
        assert traffic.start(topic) == 0
        assert not hook.alerts("KafkaRecordsLost")
        assert {"consumergroup": group, "topic": topic, "cause": "time"}.items() <= page["labels"].items()
        assert "Raise retention.ms" in page["annotations"]["description"]

        loss, *_ = eventually(lambda: hook.alerts("KafkaRecordsLost"), LEFT + 60)
        assert traffic.start(topic) == 100
        assert page["received"] < deletable < loss["received"]
        assert {"consumergroup": group, "severity": "critical"}.items() <= loss["labels"].items()
        (row,) = server.json("/api/v1/losses")["losses"]
        assert (row["start_offset"], row["end_offset"], row["certainty"], row["cause"]) == (40, 100, "proven", "time")
