"""ListOffsets, built from arrays and read into arrays."""

import struct
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from kafka.protocol.consumer import ListOffsetsRequest

from kafka_headroom.arrays import Ints
from kafka_headroom.arrays.runs import repeat_number
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire import columns
from kafka_headroom.kafka.wire.apis import LIST_OFFSETS, Error, faults_of
from kafka_headroom.kafka.wire.encoding import NO_TAGS, length
from kafka_headroom.kafka.wire.pool import Pool, Request, UnsupportedError
from kafka_headroom.kafka.wire.rows import ShapeCache
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST, MAX_TIMESTAMP, Offsets

ROWS_PER_REQUEST = 100_000  # 1.7 MB out and 2.7 MB back
_ROW = np.dtype([("partition", ">i4"), ("leader_epoch", ">i4"), ("timestamp", ">i8"), ("tags", "u1")])
_CONSUMER = -1
_MAX_TIMESTAMP_FROM, _TIMEOUT_FROM = 7, 10
_REMOTE_SHARE = 0.5  # of our timeout, so that slow tiered storage costs its own rows and not the broker's

_Plan = list[tuple[int, Ints, Request[columns.Table]]]  # a leader, and the positions that the request asks about


class OffsetLookup:
    """Lists offsets for one Layout, and caches the encoded requests that every poll repeats."""

    def __init__(self, pool: Pool, layout: Layout, on_wrong_leader: Callable[[], None]) -> None:
        self._pool, self._layout, self._on_wrong_leader = pool, layout, on_wrong_leader
        self._repeated: dict[tuple[int, bool], tuple[Ints, _Plan]] = {}

    def ask(self, rows: Ints, times_ms: Ints | int, stable: bool) -> Offsets:
        return self._send(rows, self._plan(rows, times_ms, stable))

    def ends(self, rows: Ints) -> Ints:
        """Log end offsets, asked without replacing the cached requests."""
        return self._send(rows, self._new_plan(rows, LATEST, stable=False)).offset

    def _send(self, rows: Ints, plan: _Plan) -> Offsets:
        result = Offsets.unavailable(len(rows))
        answers = self._pool.ask([(node, request) for node, _, request in plan])
        for (_, positions, _), answer in zip(plan, answers, strict=True):
            if isinstance(answer, Fault):
                result.fault[positions] = answer
                continue
            asked, answered = rows[positions], self._layout.rows_in(answer)
            places = np.minimum(np.searchsorted(asked, answered), len(asked) - 1)
            ours = asked[places] == answered
            targets, errors = positions[places[ours]], answer["error"][ours]
            result.fault[targets] = faults_of(errors)
            result.offset[targets] = np.where(errors == 0, answer["offset"][ours], -1)
            result.timestamp_ms[targets] = np.where(errors == 0, answer["timestamp"][ours], -1)
            result.epoch[targets] = np.where(errors == 0, answer["epoch"][ours], -1)
            if ((errors == Error.NOT_LEADER_OR_FOLLOWER) | (errors == Error.UNKNOWN_TOPIC_OR_PARTITION)).any():
                self._on_wrong_leader()
        return result

    def _plan(self, rows: Ints, times_ms: Ints | int, stable: bool) -> _Plan:
        if isinstance(times_ms, np.ndarray) or times_ms >= 0:
            return self._new_plan(rows, times_ms, stable)
        kept = self._repeated.get((times_ms, stable))
        if not kept or not np.array_equal(kept[0], rows):
            kept = self._repeated[times_ms, stable] = rows.copy(), self._new_plan(rows, times_ms, stable)
        return kept[1]

    def _new_plan(self, rows: Ints, times_ms: Ints | int, stable: bool) -> _Plan:
        times = np.broadcast_to(times_ms, len(rows))
        timeout_ms = min(round(self._pool.timeout * _REMOTE_SHARE * 1000), 2**31 - 1)
        plan, repeat = [], repeat_number(rows)
        # A request may name a partition only once.
        for number in range(repeat.max(initial=0) + 1):
            distinct = np.flatnonzero(repeat == number)
            for node, places in self._layout.by_leader(rows[distinct], ROWS_PER_REQUEST):
                positions = distinct[places]
                body = cache(partial(encode, self._layout, rows[positions], times[positions], stable, timeout_ms))
                decode = partial(columns.offsets, ShapeCache(self._layout.topic_index))
                plan.append((node, positions, Request(LIST_OFFSETS, body, decode, pipelined=bool(repeat.any()))))
        return plan


def encode(layout: Layout, rows: Ints, times_ms: Ints, stable: bool, timeout_ms: int, version: int) -> bytes:
    if version < _MAX_TIMESTAMP_FROM and (times_ms == MAX_TIMESTAMP).any():
        raise UnsupportedError(LIST_OFFSETS)
    if version < LIST_OFFSETS.flexible_from:
        return encode_with_library(layout, rows, times_ms, stable, timeout_ms, version)
    table = np.zeros(len(rows), _ROW)
    table["partition"], table["leader_epoch"], table["timestamp"] = layout.topology.partition_of_row[rows], -1, times_ms
    packed, width, names, topics = table.tobytes(), _ROW.itemsize, layout.encoded_topics, layout.by_topic(rows)
    counted = cache(length)
    parts = [struct.pack(">ib", _CONSUMER, stable), length(len(topics))]
    for topic, start, end in topics:
        parts += names[topic], counted(end - start), packed[start * width : end * width], NO_TAGS
    if version >= _TIMEOUT_FROM:
        parts.append(struct.pack(">i", timeout_ms))
    return b"".join([*parts, NO_TAGS])


def encode_with_library(
    layout: Layout, rows: Ints, times_ms: Ints, stable: bool, timeout_ms: int, version: int
) -> bytes:
    topic_type = ListOffsetsRequest.ListOffsetsTopic
    partitions = [
        topic_type.ListOffsetsPartition(partition_index=partition, timestamp=time)
        for partition, time in zip(layout.topology.partition_of_row[rows].tolist(), times_ms.tolist(), strict=True)
    ]
    topics = [
        topic_type(name=layout.topology.topics[topic], partitions=partitions[start:end])
        for topic, start, end in layout.by_topic(rows)
    ]
    request = ListOffsetsRequest(
        replica_id=_CONSUMER, isolation_level=int(stable), topics=topics, timeout_ms=timeout_ms
    )
    return bytes(request.encode(version=version))
