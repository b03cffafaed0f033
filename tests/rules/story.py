"""Writes a promtool unit test for the shipped rules, and runs it. Series have one sample a minute."""

import json
from urllib.parse import urlencode

import yaml

from lab.home import ROOT
from lab.prometheus import promtool

RULE_FILES = sorted((ROOT / "rules").glob("*.yml"))
CLUSTER = {"job": "headroom", "namespace": "kafka", "kafka_cluster": "main"}
PAIR = {"consumergroup": "billing", "topic": "orders"}
HOUR, DAY, WEEK = 3600, 86400, 7 * 86400
MINUTES = 130


def selector(name, labels):
    return name + "{" + ", ".join(f"{key}={json.dumps(value)}" for key, value in labels.items()) + "}"


def alert(name, severity, **labels):
    return {"alertname": name, "severity": severity, **CLUSTER, **labels}


def _values(value):
    """A number holds for the whole story; text is in promtool's notation."""
    return value if isinstance(value, str) else " ".join([str(value)] * MINUTES)


class Story:
    def __init__(self, folder):
        self._folder = folder
        self._series, self._checks, self._texts = [], [], []

    def series(self, name, value, replica="a", **labels):
        labels = {**CLUSTER, "instance": f"{replica}:9797", "pod": replica, **labels}
        self._series.append({"series": selector(name, labels), "values": _values(value)})

    def metric(self, name, value, **labels):
        self.series(f"kafka_headroom_{name}", value, **labels)

    def exporter(self, up=1, last_success=f"0+60x{MINUTES}", **labels):
        self.metric("up", up, **labels)
        if last_success is not None:
            self.metric("last_success_timestamp_seconds", last_success, **labels)

    def deadline(self, time_to_loss, window=WEEK, used=0.4, cause="time", **labels):
        for name, value in {"time_to_loss_seconds": time_to_loss, "window_seconds": window, "used_ratio": used}.items():
            if value is not None:
                self.metric(name, value, cause=cause, **PAIR | labels)

    def seen(self, value=0, **labels):
        self.metric("last_active_timestamp_seconds", value, **PAIR | labels)

    def fires(self, minute, *alerts):
        """These alerts fire then, with exactly these labels, and no others."""
        samples = [{"labels": selector("ALERTS", labels | {"alertstate": "firing"}), "value": 1} for labels in alerts]
        self._checks.append({"expr": 'ALERTS{alertstate="firing"}', "eval_time": f"{minute}m", "exp_samples": samples})

    def says(self, minute, *alerts, exporter="http://a:9797"):
        """Each of `alerts` is its labels, its summary and its description."""
        name = alerts[0][0]["alertname"]
        links = {"runbook_url": f"{exporter}/runbooks/{name}.md"}
        if "consumergroup" in (labels := alerts[0][0]):
            links["group_url"] = (
                f"{exporter}/#/group?{urlencode({'name': labels['consumergroup'], 'cluster': labels['kafka_cluster']})}"
            )
        expected = [
            {"exp_labels": labels, "exp_annotations": {"summary": summary, "description": text, **links}}
            for labels, summary, text in alerts
        ]
        self._texts.append({"alertname": name, "eval_time": f"{minute}m", "exp_alerts": expected})

    def check(self):
        assert self._checks or self._texts
        case = {"input_series": self._series, "promql_expr_test": self._checks, "alert_rule_test": self._texts}
        document = {"rule_files": list(map(str, RULE_FILES)), "tests": [{"interval": "1m", **case}]}
        (self._folder / "story.yml").write_text(yaml.safe_dump(document))
        promtool("test", "rules", self._folder / "story.yml")
