"""deploy/alertmanager.yml, on a real Alertmanager."""

import json
import urllib.request

import yaml

from lab.home import ROOT
from lab.prometheus import Alertmanager, Webhook
from lab.waiting import eventually
from tests.rules.story import PAIR, alert

OWNED = PAIR | {"owner": "payments"}
# None: inhibited.
ROUTES = [
    (alert("KafkaLagNearRetention", "critical", cause="time", **OWNED), "payments-pager"),
    (alert("KafkaLagNearRetention", "warning", cause="time", **OWNED), None),
    (alert("KafkaLagWithoutMargin", "warning", cause="time", **OWNED), None),
    (alert("KafkaLagNearRetention", "warning", cause="tombstones", **OWNED), "payments"),
    (alert("KafkaLagNearRetention", "warning", cause="time", **OWNED, kafka_cluster="other"), "payments"),
    (alert("KafkaRecordsLost", "critical", **PAIR, owner="unrouted"), "kafka-pager"),
    (alert("KafkaRecordsLost", "warning", **PAIR, owner="unrouted"), "kafka-team"),
    (alert("KafkaDormantGroupsAtRisk", "warning"), "kafka-team"),
    (alert("KafkaHeadroomDown", "critical"), "kafka-pager"),
    (alert("KafkaHeadroomBlind", "warning", kind="group"), None),
    (alert("KafkaLogCleanerDead", "critical"), "kafka-pager"),
    (alert("KafkaLogCleanerStalled", "warning"), None),
]


def test_alerts_reach_their_owner_and_pages_inhibit_their_warnings():
    config = yaml.safe_load((ROOT / "deploy/alertmanager.yml").read_text())
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    with Webhook() as hook:
        for receiver in config["receivers"]:
            receiver["webhook_configs"] = [{"url": hook.url}]
        with Alertmanager(config=config) as manager:
            body = json.dumps([{"labels": labels} for labels, _ in ROUTES]).encode()
            request = urllib.request.Request(f"{manager.url}/api/v2/alerts", body, {"Content-Type": "application/json"})
            urllib.request.urlopen(request, timeout=10).close()

            def outcome(labels):
                inhibited = json.loads(manager.get("/api/v2/alerts?active=false"))
                if any(entry["labels"] == labels for entry in inhibited):
                    return {None}
                return {sent["receiver"] for sent in hook.received if sent["labels"] == labels}

            for labels, receiver in ROUTES:
                assert eventually(lambda labels=labels: outcome(labels)) == {receiver}, labels
