"""kafka-lag-exporter's own dashboard against `--compat`: `python -m benchmarks.lag_dashboard DASHBOARD.json`.

A real Prometheus scrapes `serve` on a real broker. The variables are filled in as Grafana would, and every
panel's query is run. Exits 1 if one fails, or if one that is about Kafka finds nothing.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.verdict import verdict
from lab.kafka import Kafka
from lab.product import Server
from lab.prometheus import Prometheus
from lab.traffic import Traffic
from lab.waiting import eventually


def expressions(part: Any) -> Iterator[str]:
    if isinstance(part, dict):
        yield from [part["expr"]] if "expr" in part else expressions(list(part.values()))
    elif isinstance(part, list):
        for item in part:
            yield from expressions(item)


def filled(query: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$(\w+)", lambda found: variables[found[1]], query)


def variables_of(dashboard: dict[str, Any], prometheus: Prometheus) -> dict[str, str]:
    """Each with all of its values chosen."""
    variables: dict[str, str] = {}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            query = filled(variable["query"].removeprefix("query_result"), variables)
            rows = [",".join(f'{k}="{v}"' for k, v in labels.items()) for labels, _ in prometheus.query(query)]
            found = {value for row in rows for value in re.findall(variable["regex"].strip("/"), row)}
            variables[variable["name"]] = "|".join(sorted(found))
    return variables


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lag_dashboard", description=__doc__)
    parser.add_argument("dashboard", type=Path)
    dashboard, targets = json.loads(parser.parse_args().dashboard.read_bytes()), {}
    with Kafka() as kafka:
        traffic = Traffic(kafka.bootstrap)
        topic = traffic.create("orders", partitions=2)
        for partition, age in enumerate((3600, 600)):
            traffic.produce(topic, [time.time() - age] * 10, partition)
        traffic.commit("billing", topic, {0: 2, 1: 7})
        traffic.commit("mailer", topic, {0: 10, 1: 10})
        with (
            Server("serve", "-b", kafka.bootstrap, "--compat", "kafka-lag-exporter", "--cluster", "prod") as server,
            Prometheus({"kafka-headroom": [server.url]}, labels={"namespace": "kafka"}) as prometheus,
        ):
            eventually(lambda: prometheus.query("kafka_headroom_up == 1"))
            variables = variables_of(dashboard, prometheus)
            targets[f"every variable has a value: {variables}"] = all(variables.values())
            for query in expressions(dashboard):
                values = sorted(round(value) for _, value in prometheus.query(filled(query, variables)))
                title = " ".join(re.sub(r"\{.*?\}", "", query).split())
                if "jvm_" in query:
                    print(f"not about Kafka: {title} gives {values}")
                else:
                    targets[f"{title} gives {values}"] = bool(values)
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
