"""Paces the requests that can reach remote storage.

A broker serves them, and its consumers' remote fetches, from one small pool of threads with a short queue. When that
is full, the consumers' fetches fail. It handles a connection's requests one at a time, so the rows in one request are
all that we ever have in its pool.
"""

import time
from collections import defaultdict, deque
from collections.abc import Callable

import numpy as np

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.kafka.requests.configs import ConfigLookup
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire.pool import Pool

MOST_PIPELINED = 16
QUICK = 1 / 16  # of the timeout: after a wave that took less, the next has twice the requests
FIRST_PAUSE = 0.1  # seconds; it doubles for as long as a broker turns rows away

Parts = list[tuple[int, Ints]]  # for each request: a broker, and positions in the rows


class RemoteReads:
    def __init__(self, pool: Pool, configs: ConfigLookup) -> None:
        self.pool, self._configs = pool, configs

    def tiered(self, layout: Layout, rows: Ints) -> Flags:
        """Also true where the settings are hidden."""
        topology = layout.topology
        return self._configs.may_be_tiered(topology, topology.topic_of_row[rows])

    def send(
        self, layout: Layout, rows: Ints, positions: Ints, rows_per_request: int, ask: Callable[[Parts], Ints]
    ) -> None:
        """Calls `ask` with one wave of requests after another, until all are answered or the timeout has passed.

        `ask` returns the positions that a broker was too busy for. Those are asked again after a pause.
        """
        waiting: dict[int, deque[Ints]] = defaultdict(deque)

        def queue(wanted: Ints) -> None:
            for node, places in layout.by_leader(rows[wanted], rows_per_request):
                waiting[node].append(wanted[places])

        queue(positions)
        deadline, wave, pause = self.pool.deadline(), 1, FIRST_PAUSE
        while any(waiting.values()) and (began := time.monotonic()) < deadline and not self.pool.closed:
            parts = [
                (node, queued.popleft()) for node, queued in waiting.items() for _ in range(min(wave, len(queued)))
            ]
            if len(turned_away := ask(parts)):
                queue(np.sort(turned_away))
                self.pool.pause(min(pause, deadline - time.monotonic()))
                wave, pause = 1, 2 * pause
            else:
                quick = time.monotonic() - began < QUICK * self.pool.timeout
                wave, pause = min(2 * wave, MOST_PIPELINED) if quick else max(wave // 2, 1), FIRST_PAUSE
