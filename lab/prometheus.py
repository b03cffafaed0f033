"""A real Prometheus, a real Alertmanager and a webhook, all on loopback.

with Webhook() as hook, Alertmanager(hook) as manager:
    with Prometheus({"kafka-headroom": [address]}, rules=shipped_rules(wait="2s"), alertmanager=manager) as server:
        eventually(lambda: server.query("kafka_headroom_up == 1"))
        eventually(lambda: hook.alerts("KafkaLagNearRetention", severity="critical"))
"""

import json
import subprocess
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from lab.daemon import Daemon
from lab.home import ROOT
from lab.programs import program


def promtool(*arguments, stdin=None, cwd=None):
    """Its output; fails the test if promtool does."""
    command = [program("promtool"), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def shipped_rules(name="kafka-headroom", wait=None):
    """The groups of rules/<name>.yml. `wait` replaces every `for`, and leaves the logic alone."""
    groups = yaml.safe_load((ROOT / "rules" / f"{name}.yml").read_text())["groups"]
    for group in groups:
        for rule in group["rules"]:
            if wait and "for" in rule:
                rule["for"] = wait
    return groups


class Prometheus(Daemon):
    """`jobs` maps a job's name to its targets, as HOST:PORT or URLs. Each target gets `labels`."""

    def __init__(self, jobs, rules=(), alertmanager=None, interval="1s", labels=None, honor_labels=False):
        super().__init__("prometheus")
        labels = {"kafka_cluster": "lab"} if labels is None else labels
        scrapes = [
            {
                "job_name": job,
                "honor_labels": honor_labels,
                "static_configs": [{"targets": list(map(_address, targets)), "labels": labels}],
            }
            for job, targets in jobs.items()
        ]
        config = {
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "scrape_configs": scrapes,
            "rule_files": [str(self.write("rules.yml", {"groups": list(rules)}))],
        }
        if alertmanager:
            config["alerting"] = {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]}
        self.arguments = [
            f"--config.file={self.write('prometheus.yml', config)}",
            f"--storage.tsdb.path={self.dir / 'data'}",
            f"--web.listen-address={self.address}",
            "--rules.alert.resend-delay=1s",
        ]

    def api(self, path, **parameters):
        try:
            query = urllib.parse.urlencode(parameters, doseq=True)
            with urllib.request.urlopen(f"{self.url}/api/v1/{path}?{query}", timeout=30) as reply:
                return json.load(reply)["data"]
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{parameters}: {error.read().decode()}") from None

    def query(self, expression):
        """A list of (labels, value)."""
        return [(row["metric"], float(row["value"][1])) for row in self.api("query", query=expression)["result"]]


class Alertmanager(Daemon):
    """Sends every alert to `webhook` at once, unless `config` says otherwise."""

    def __init__(self, webhook=None, config=None):
        super().__init__("alertmanager")
        config = config or {
            "route": {"receiver": "hook", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"},
            "receivers": [{"name": "hook", "webhook_configs": [{"url": webhook.url}]}],
        }
        self.arguments = [
            f"--config.file={self.write('alertmanager.yml', config)}",
            f"--storage.path={self.dir / 'data'}",
            f"--web.listen-address={self.address}",
            "--cluster.listen-address=",
        ]


class Webhook:
    """Keeps each alert as Alertmanager sent it, with the `receiver` and the time it was `received`."""

    def __init__(self):
        received = self.received = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                extra = {"receiver": message["receiver"], "received": time.time()}
                received.extend(alert | extra for alert in message["alerts"])
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"

    def alerts(self, name=None, status="firing", **labels):
        wanted = (labels | {"alertname": name} if name else labels).items()
        return [alert for alert in self.received if alert["status"] == status and wanted <= alert["labels"].items()]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def _address(target):
    return target.removeprefix("http://").rstrip("/")
