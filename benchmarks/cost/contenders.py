"""The three exporters, each as the process that its users run, bound to loopback."""

import gzip
import json
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPConnection
from pathlib import Path

from lab.daemon import Daemon
from lab.product import Server

OURS, KMINION, KAFKA_EXPORTER = "kafka-headroom", "kminion", "kafka_exporter"
PATIENCE = 600  # seconds


@dataclass(frozen=True)
class Refresh:
    seconds: float
    text: str


@dataclass(frozen=True)
class Span:
    """On the wall clock."""

    began: float
    ended: float


def scrape(address: str, timeout: float = PATIENCE) -> Refresh:
    """Gzipped, as Prometheus asks for it."""
    with closing(HTTPConnection(address, timeout=timeout)) as connection:
        began = time.perf_counter()
        connection.request("GET", "/metrics", headers={"Accept-Encoding": "gzip"})
        body = connection.getresponse().read()
        return Refresh(time.perf_counter() - began, gzip.decompress(body).decode())


@dataclass(frozen=True)
class Peer:
    """Asks the brokers whenever it is scraped."""

    pid: int
    address: str
    lag_series: str

    def refresh(self, pairs: int, timeout: float = PATIENCE) -> Refresh:
        """A peer that gave up part of the way would look cheap, so it must export the lag of all `pairs`."""
        refresh = scrape(self.address, timeout)
        if (found := refresh.text.count(f"\n{self.lag_series}{{")) < pairs - 1:  # kafka_exporter often drops one series
            raise RuntimeError(f"{self.lag_series} has {found} series, not {pairs}")
        return refresh


@contextmanager
def kminion(program: Path, bootstrap: str, ca_file: Path | None) -> Iterator[Peer]:
    daemon = Daemon(KMINION, program)
    host, port = daemon.address.split(":")
    daemon.ready_path = "/ready"
    daemon.options["env"] = {
        "KAFKA_BROKERS": bootstrap,
        "EXPORTER_HOST": host,
        "EXPORTER_PORT": port,
        "MINION_CONSUMERGROUPS_GRANULARITY": "topic",
        "MINION_TOPICS_GRANULARITY": "topic",
        **({"KAFKA_TLS_ENABLED": "true", "KAFKA_TLS_CAFILEPATH": str(ca_file)} if ca_file else {}),
    }
    with daemon:
        yield Peer(daemon.process.pid, daemon.address, "kminion_kafka_consumer_group_topic_lag")


@contextmanager
def kafka_exporter(program: Path, bootstrap: str, ca_file: Path | None) -> Iterator[Peer]:
    daemon = Daemon(KAFKA_EXPORTER, program)
    daemon.ready_path = "/healthz"
    daemon.arguments = [
        f"--kafka.server={bootstrap}",
        f"--web.listen-address={daemon.address}",
        "--kafka.version=3.6.0",
        *(["--tls.enabled", f"--tls.ca-file={ca_file}"] if ca_file else []),
    ]
    with daemon:
        yield Peer(daemon.process.pid, daemon.address, "kafka_consumergroup_lag_sum")


class Serve:
    """Polls by its own clock. Its log tells when a poll is published, so that no scrape is spent on asking."""

    def __init__(self, server: Server, interval: float) -> None:
        self.pid: int = server.process.pid
        self.address: str = server.address
        self._server, self._interval = server, interval
        self._refreshes = 0
        self._first_began: float | None = None
        self.last_poll = Span(0, 0)

    def polls(self) -> list[Span]:
        """Each from its start until it was published, which is after the text was rendered and gzipped."""
        events = [json.loads(line) for line in self._server.log.splitlines(keepends=True) if line.endswith("\n")]
        if trouble := [event for event in events if event["level"] == "error"]:
            raise RuntimeError(f"serve logged {trouble[0]}")
        finished = [event for event in events if event["msg"] == "poll finished"]
        ends = [datetime.fromisoformat(event["time"]).timestamp() for event in finished]
        return [Span(ended - event["seconds"], ended) for event, ended in zip(finished, ends, strict=True)]

    def wait_until_due(self) -> None:
        """A poll that has begun already is passed over. Its CPU is then charged to the next."""
        if self._first_began is None:
            return
        while (left := self._first_began + self._refreshes * self._interval - time.time() - 0.05) < 0:
            self._refreshes += 1
            print(f"poll {self._refreshes} overlapped another's turn; choose a longer --interval", file=sys.stderr)
        time.sleep(left)

    def refresh(self) -> Refresh:
        """The next poll, and one scrape."""
        while len(polls := self.polls()) <= self._refreshes:
            if self._server.process.poll() is not None:
                raise RuntimeError(f"serve ended: {self._server.log}")
            time.sleep(0.02)
        self.last_poll, self._first_began = polls[self._refreshes], polls[0].began
        self._refreshes += 1
        scraped = scrape(self.address)
        return Refresh(self.last_poll.ended - self.last_poll.began + scraped.seconds, scraped.text)


@contextmanager
def serve(bootstrap: str, interval: float, ca_file: Path | None, *more: str) -> Iterator[Serve]:
    flags = ["--log-level", "debug", "--log-format", "json", *more]
    if ca_file:
        properties = ca_file.with_name("client.properties")
        properties.write_text(f"security.protocol=SSL\nssl.ca.location={ca_file}\n")
        flags += ["--client-config", str(properties)]
    with Server("serve", "-b", bootstrap, "--interval", f"{interval}s", *flags) as server:
        yield Serve(server, interval)
