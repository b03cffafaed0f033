"""Partition sizes, and the room on each broker's volumes, from DescribeLogDirs."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from kafka.protocol.admin.cluster import DescribeLogDirsRequest

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire import columns
from kafka_headroom.kafka.wire.apis import DESCRIBE_LOG_DIRS, fault_of
from kafka_headroom.kafka.wire.pool import Pool, Request
from kafka_headroom.kafka.wire.rows import ShapeCache
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LogDir, Sizes

# Some services never answer this request, and each try costs a timeout and the rest of that broker's poll.
MISSES_BEFORE_PAUSE, PAUSE_POLLS = 2, 20
_UPLOADED = "remote://"  # Redpanda lists what it has uploaded a second time, as a directory of this name


class SizeLookup:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._missed: Counter[int] = Counter()  # by broker: polls in a row in which this was its first request to fail

    def ask(self, layout: Layout) -> Sizes:
        count, leaders = layout.topology.row_count, layout.topology.leader
        leader, smallest, largest, holder = (np.full(count, -1, np.int64) for _ in range(4))
        fault = np.full(count, Fault.UNAVAILABLE, np.int8)
        log_dirs: list[LogDir] = []
        for node, answer in self._describe(layout).items():
            if isinstance(answer, Fault):
                fault[leaders == node] = answer
                continue
            if not len(answer["size"]) and not any(error for _, error in answer.sections):
                fault[leaders == node] = Fault.DENIED  # Redpanda refuses by showing empty directories
                continue
            rows, size_of_row = layout.rows_in(answer), np.full(count, -1, np.int64)
            current = (rows >= 0) & (answer["future"] == 0)  # a future replica is a copy on its way to another disk
            current &= ~np.array([name.startswith(_UPLOADED) for name, _ in answer.sections])[answer["section"]]
            size_of_row[rows[current]] = answer["size"][current]
            log_dirs += _log_dirs(node, answer, rows, current)
            led = (leaders == node) & (size_of_row >= 0)
            leader[led], fault[led] = size_of_row[led], Fault.NONE

            rows = layout.in_sync_row[layout.in_sync_broker == node]
            rows = rows[size_of_row[rows] >= 0]
            size = size_of_row[rows]
            smallest[rows] = np.where(smallest[rows] < 0, size, np.minimum(smallest[rows], size))
            holder[rows[size > largest[rows]]] = node
            largest[rows] = np.maximum(largest[rows], size)
        return Sizes(leader, smallest, largest, holder, fault, log_dirs)

    def _describe(self, layout: Layout) -> dict[int, columns.Table | Fault]:
        answering = self._pool.answering
        nodes = [
            node
            for node in answering
            if self._missed[node] < MISSES_BEFORE_PAUSE or self._missed[node] % PAUSE_POLLS == 0
        ]
        requests = [
            (node, Request(DESCRIBE_LOG_DIRS, _everything, partial(_decode, layout.shapes(DESCRIBE_LOG_DIRS, node))))
            for node in nodes
        ]
        answers = dict(zip(nodes, self._pool.ask(requests), strict=True))
        missed = [node for node in answering if node not in nodes or node in self._pool.silent]
        self._missed = Counter({node: self._missed[node] + 1 for node in missed})
        return dict(sorted(answers.items()))


def _log_dirs(node: int, answer: columns.Table, rows: Ints, current: Flags) -> Iterator[LogDir]:
    bounds = np.searchsorted(answer["section"], np.arange(len(answer.sections) + 1))
    for at, ((path, error), (total, usable)) in enumerate(zip(answer.sections, answer.volumes, strict=True)):
        if not path.startswith(_UPLOADED):
            own = slice(bounds[at], bounds[at + 1])
            room = (total, usable) if not error and total > 0 and usable >= 0 else (-1, -1)
            yield LogDir(node, path, *room, int(answer["size"][own].sum()), rows[own][current[own]].astype(np.int32))


@cache
def _everything(version: int) -> bytes:
    return bytes(DescribeLogDirsRequest(topics=None).encode(version=version))


def _decode(shapes: ShapeCache, data: bytes, version: int) -> columns.Table | Fault:
    table = columns.replicas(shapes, data, version)
    if table.error:
        return fault_of(table.error)
    if not table.sections:  # every broker has a directory, and before version 3 this is how it refuses
        return Fault.DENIED if version < 3 else Fault.UNSUPPORTED
    return table
