"""deploy/otel-collector.yml on a real OpenTelemetry Collector: `python -m benchmarks.otlp PATH`.

It scrapes `serve` with two simulated clusters, and sends OTLP to a receiver here. Exits 1 if a series differs.
"""

import argparse
import gzip
import json
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import yaml

from benchmarks.verdict import verdict
from lab.home import ROOT
from lab.product import Server
from lab.waiting import eventually

Series = tuple[str, frozenset[tuple[str, str]], float]
received: queue.Queue[Any] = queue.Queue()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        received.put(json.loads(gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def points(message: Any) -> Iterator[Series]:
    scopes = (scope for resource in message["resourceMetrics"] for scope in resource["scopeMetrics"])
    for metric in (metric for scope in scopes for metric in scope["metrics"]):
        for point in (metric.get("gauge") or metric["sum"])["dataPoints"]:
            labels = frozenset((each["key"], each["value"]["stringValue"]) for each in point.get("attributes", ()))
            yield metric["name"], labels, float(point["asDouble"])


def config(target: str, port: int) -> str:
    """Besides the addresses it changes only the interval, the encoding and the Collector's own metrics."""
    shipped = yaml.safe_load((ROOT / "deploy/otel-collector.yml").read_text())
    scrape = {"scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
    shipped["receivers"]["prometheus"]["config"]["scrape_configs"][0] |= scrape
    shipped["exporters"]["otlp_http"] |= {"endpoint": f"http://127.0.0.1:{port}", "encoding": "json"}
    shipped["service"]["telemetry"] = {"metrics": {"level": "none"}, "logs": {"level": "warn"}}
    return yaml.safe_dump(shipped)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.otlp", description=__doc__)
    parser.add_argument("collector", type=Path)
    program = parser.parse_args().collector.resolve()
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        settings, collecting = Path(folder) / "settings.yaml", Path(folder) / "collector.yaml"
        settings.write_text("clusters: {prod: {scenario: shop}, edge: {scenario: slow-consumer}}")
        with Server("serve", "--config", settings, "--interval", "1h", "--compat", "kafka-lag-exporter") as server:
            eventually(lambda: server.polls() and server.metrics().select("findings"))
            collecting.write_text(config(server.address, receiver.server_port))
            with subprocess.Popen([program, "--config", collecting]) as collector:
                try:
                    arrived = set(points(received.get(timeout=60)))
                finally:
                    collector.terminate()
            samples = server.metrics().samples
    # In Prometheus's model an empty label is an absent one.
    served = {(each.name, frozenset(pair for pair in each.labels.items() if pair[1]), each.value) for each in samples}
    sys.stdout.writelines(f"did not arrive: {series}\n" for series in served - arrived)
    return verdict({f"all {len(served)} series arrive with their labels and values": served <= arrived})


if __name__ == "__main__":
    sys.exit(main())
