"""Sends a dashboard's queries to Prometheus as Grafana would, since Grafana itself is not run.

`View.table` follows what the packages @grafana/data and @grafana/ui 12.4 did with the same results.
"""

import json
import math
import re
import time
import urllib.parse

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


def transformation(panel, name):
    return next(each["options"] for each in panel["transformations"] if each["id"] == name)


def _shown(mappings, value):
    """The text of the first mapping that fits, else the value. Other text that looks like a number is read as one."""
    spelling = "Infinity" if value == math.inf else str(value).removesuffix(".0").replace("e+18", "0" * 18)
    for kind, options in ((mapping["type"], mapping["options"]) for mapping in mappings):
        if kind == "regex" and isinstance(value, str) and (found := re.fullmatch(options["pattern"], value)):
            return options["result"]["text"].replace("$1", found[1])
        if kind == "value" and spelling in options:
            return options[spelling]["text"]
    return float(value) if isinstance(value, str) and re.fullmatch(r"\d+(e\d+)?", value) else value


def _link(url, row):
    def cell(found):
        text = str(row.get(found[1]))
        return urllib.parse.quote(text, safe="") if found[2] == "percentencode" else text

    return re.sub(r"\$\{__data\.fields\.(\w+):(raw|percentencode)\}", cell, url)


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
        return [self.run(target) for target in self._find(title, kind)["targets"]]

    def table(self, title):
        """Its rows as they are shown, each with its `links`. An empty cell is None, and sorts below every number."""
        panel, merged = self._find(title, "table"), {}
        titles = transformation(panel, "organize")["renameByName"]
        for target in panel["targets"]:
            field = f"Value #{target['refId']}" if len(panel["targets"]) > 1 else "Value"
            for labels, (value,) in self.run(target):
                key = frozenset((name, text) for name, text in labels.items() if name not in ("url", "partition"))
                merged.setdefault(key, {}).update(labels | {field: value})
        rows = [{title: row.get(name) for name, title in titles.items()} for row in merged.values()]
        (order,) = panel["options"]["sortBy"]
        rows.sort(key=lambda row: -math.inf if row[order["displayName"]] is None else row[order["displayName"]])
        mappings, links = map(panel["fieldConfig"]["defaults"].get, ("mappings", "links"))
        shown = [{column: _shown(mappings, value) for column, value in row.items()} for row in rows]
        return [row | {"links": [_link(link["url"], row) for link in links]} for row in shown]

    def _find(self, title, kind):
        (panel,) = (each for each in panels(self.dashboard) if (each["title"], each["type"]) == (title, kind))
        return panel
