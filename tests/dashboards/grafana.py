"""Sends a dashboard's queries to Prometheus as Grafana would, since Grafana itself is not run."""

import json
import re
import time

from lab.home import ROOT

DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "dashboards").glob("*.json"))}
BUILT_IN = {"__range": "300s", "__range_s": "300", "__rate_interval": "10s", "__interval_ms": "1000"}
REPLICA_LABELS = {"instance", "pod"}


def panels(dashboard):
    return [panel for panel in dashboard["panels"] if panel["type"] != "row"]


def is_about_the_cleaner(panel):
    return "kafka_log_" in panel["targets"][0]["expr"]


def legend(target, labels):
    return re.sub(r"\{\{(\w+)\}\}", lambda found: labels.get(found[1], ""), target["legendFormat"])


class View:
    """A dashboard with its variables set: as `chosen` says, else to All, else to every value on offer."""

    def __init__(self, prometheus, dashboard, **chosen):
        self.prometheus, self.dashboard = prometheus, dashboard
        self.values, self.offered = dict(BUILT_IN), {}
        for variable in dashboard["templating"]["list"]:
            if variable["type"] == "query":
                name = variable["name"]
                series, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
                self.offered[name] = prometheus.api(f"label/{label}/values", **{"match[]": self.fill(series)})
                if name not in chosen and variable.get("includeAll"):
                    self.values[name] = variable["allValue"]
                else:
                    picked = [chosen[name]] if name in chosen else self.offered[name]
                    self.values[name] = json.dumps("|".join(map(re.escape, picked)))[1:-1]

    def fill(self, text):
        return re.sub(r"\$(\w+)", lambda found: self.values[found[1]], text)

    def run(self, target):
        """A list of (labels, values)."""
        expression = self.fill(target["expr"])
        if target.get("instant"):
            return [(labels, [value]) for labels, value in self.prometheus.query(expression)]
        now = time.time()
        found = self.prometheus.api("query_range", query=expression, start=now - 300, end=now, step=1)["result"]
        return [(row["metric"], [float(value) for _, value in row["values"]]) for row in found]

    def panel(self, title, kind):
        """The results of each of its queries."""
        (panel,) = (each for each in panels(self.dashboard) if (each["title"], each["type"]) == (title, kind))
        return [self.run(target) for target in panel["targets"]]
