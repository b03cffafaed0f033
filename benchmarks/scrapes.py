"""Scrapes during a poll beside idle ones, 20 at once: `python -m benchmarks.scrapes`. Exits 1 past three times."""

import argparse
import random
import re
import selectors
import socket
import statistics
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks.cost.contenders import Span, serve
from benchmarks.cost.stage import Stage, add_size_flags, staged
from benchmarks.verdict import verdict

SCRAPERS = 20
INTERVAL = 4  # seconds; long enough for traffic to flow between polls
POLLS = 20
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


def measure(stage: Stage) -> tuple[list[Volley], list[Span]]:
    """The scrapers go on from shortly before each poll until well after it."""
    rng, volleys = random.Random(0), []
    with serve(stage.bootstrap, INTERVAL) as ours, ExitStack() as stack:
        ours.refresh()
        host, port = ours.address.split(":")
        connections = [stack.enter_context(socket.create_connection((host, int(port)))) for _ in range(SCRAPERS)]
        first = ours.last_poll.began
        for _ in range(POLLS):
            stage.flow.advance(ours.polls()[-1].ended)
            time.sleep((first - 0.3 - time.time()) % INTERVAL)
            until = time.time() + 1
            while time.time() < until:
                volleys.append(volley(connections))
                time.sleep(rng.uniform(0, 2 * MEAN_PAUSE))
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
