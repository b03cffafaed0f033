"""Scrapes during a poll beside idle ones, 20 at once: `python -m benchmarks.scrapes`. Exits 1 past three times."""

import argparse
import random
import re
import selectors
import socket
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks.cost.contenders import Span, serve
from benchmarks.cost.stage import Stage, add_size_flags, staged
from benchmarks.verdict import verdict

SCRAPERS = 20
INTERVAL = 4  # seconds; long enough for traffic to flow between polls
POLLS = 10
MEAN_PAUSE = 0.025  # between volleys
_REQUEST = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: gzip\r\n\r\n"
_HEAD = re.compile(rb"HTTP/1.1 200 .*?Content-Length: (\d+)\r\n\r\n", re.DOTALL)


@dataclass(frozen=True)
class Volley:
    began: float
    seconds: list[float]  # of each scrape


def volley(connections: Sequence[socket.socket]) -> Volley:
    """One thread does it all, so that the scrapers do not wait for each other's interpreter."""
    began, seconds = time.time(), []
    with selectors.DefaultSelector() as waiting:
        for connection in connections:
            connection.sendall(_REQUEST)
            waiting.register(connection, selectors.EVENT_READ, (time.perf_counter(), bytearray()))
        while waiting.get_map():
            for key, _ in waiting.select():
                sent, reply = key.data
                if not (data := key.fileobj.recv(1 << 20)):  # type: ignore[union-attr]
                    raise RuntimeError(f"a scrape was cut short: {reply[:200]}")
                reply += data
                if (head := _HEAD.match(reply)) and len(reply) == head.end() + int(head[1]):
                    seconds.append(time.perf_counter() - sent)
                    waiting.unregister(key.fileobj)
    return Volley(began, seconds)


def volleys_for(seconds: float, address: str, rng: random.Random) -> Iterator[Volley]:
    host, port = address.split(":")
    until = time.time() + seconds
    with ExitStack() as stack:
        connections = [stack.enter_context(socket.create_connection((host, int(port)))) for _ in range(SCRAPERS)]
        volley(connections)  # Prometheus keeps its connection open, so setting one up is not timed
        while time.time() < until:
            time.sleep(rng.uniform(0, 2 * MEAN_PAUSE))
            yield volley(connections)


def measure(stage: Stage) -> tuple[list[Volley], list[Span]]:
    """The scrapers go on from shortly before each poll until well after it."""
    rng, volleys = random.Random(0), list[Volley]()
    with serve(stage.bootstrap, INTERVAL, stage.ca_file) as ours:
        ours.refresh()
        for _ in range(POLLS):
            stage.flow.advance(ours.polls()[-1].ended)
            time.sleep((ours.last_poll.began - 0.4 - time.time()) % INTERVAL)
            volleys += volleys_for(1.5, ours.address, rng)
        return volleys, ours.polls()


def compare(volleys: Sequence[Volley], polls: Sequence[Span]) -> int:
    idle, busy = list[float](), list[float]()
    for each in volleys:
        (busy if any(poll.began <= each.began <= poll.ended for poll in polls) else idle).extend(each.seconds)
    print("| | Scrapes | Median, ms | Mean, ms | 99th percentile, ms |\n|---|---|---|---|---|")
    for title, seconds in (("Idle", idle), ("During a poll", busy)):
        figures = statistics.median(seconds), statistics.fmean(seconds), statistics.quantiles(seconds, n=100)[-1]
        print(f"| {title} | {len(seconds):,} | " + " | ".join(f"{1000 * each:.1f}" for each in figures) + " |")
    ratio = statistics.fmean(busy) / statistics.fmean(idle)
    return verdict({f"a scrape during a poll takes at most three times as long ({ratio:.2f})": ratio <= 3})


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scrapes", description=__doc__)
    add_size_flags(parser)
    flags = parser.parse_args()
    with staged(flags.topics, flags.groups) as stage:
        return compare(*measure(stage))


if __name__ == "__main__":
    sys.exit(main())
