"""ListOffsets, built from arrays and read into arrays."""

import struct
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from kafka.protocol.consumer import ListOffsetsRequest

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.arrays.runs import repeat_number
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.requests.remote import Parts, RemoteReads
from kafka_headroom.kafka.wire import columns
from kafka_headroom.kafka.wire.apis import LIST_OFFSETS, Error, faults_of
from kafka_headroom.kafka.wire.encoding import NO_TAGS, length
from kafka_headroom.kafka.wire.pool import Request, UnsupportedError
from kafka_headroom.kafka.wire.rows import ShapeCache
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP, Offsets

ROWS_PER_REQUEST = 100_000  # 1.7 MB out and 2.7 MB back
REMOTE_ROWS_PER_REQUEST = 4  # each takes one of the broker's threads for remote reads, of which there are 10 by default
_TOO_BUSY = (Error.UNKNOWN_SERVER_ERROR, Error.REQUEST_TIMED_OUT)
_WRONG_LEADER = (Error.NOT_LEADER_OR_FOLLOWER, Error.UNKNOWN_TOPIC_OR_PARTITION)
_ROW = np.dtype([("partition", ">i4"), ("leader_epoch", ">i4"), ("timestamp", ">i8"), ("tags", "u1")])
_CONSUMER = -1
_MAX_TIMESTAMP_FROM, _TIMEOUT_FROM = 7, 10
_REMOTE_SHARE = 0.5  # of our timeout, so that slow tiered storage costs its own rows and not the broker's

_Plan = list[tuple[int, Ints, Request[columns.Table]]]  # a leader, and the positions that the request asks about


class OffsetLookup:
    """Lists offsets for one Layout, and caches the encoded requests that every poll repeats."""

    def __init__(self, remote: RemoteReads, layout: Layout, on_wrong_leader: Callable[[], None]) -> None:
        self._pool, self._remote, self._layout, self._on_wrong_leader = remote.pool, remote, layout, on_wrong_leader
        self._repeated: dict[tuple[int, bool], tuple[Ints, _Plan]] = {}

    def ask(self, rows: Ints, times_ms: Ints | int, stable: bool) -> Offsets:
        if isinstance(times_ms, np.ndarray) or times_ms not in (EARLIEST, LATEST):
            return self._search(rows, np.broadcast_to(times_ms, len(rows)), stable)
        kept = self._repeated.get((times_ms, stable))
        if not kept or not np.array_equal(kept[0], rows):
            kept = self._repeated[times_ms, stable] = rows.copy(), self._plan_for_all(rows, times_ms, stable)
        self._send(rows, kept[1], result := Offsets.unavailable(len(rows)))
        return result

    def ends(self, rows: Ints) -> Ints:
        """Log end offsets, asked without replacing the cached requests."""
        self._send(rows, self._plan_for_all(rows, LATEST, stable=False), result := Offsets.unavailable(len(rows)))
        return result.offset

    def _search(self, rows: Ints, times: Ints, stable: bool) -> Offsets:
        result = Offsets.unavailable(len(rows))
        unsupported = (times == MAX_TIMESTAMP) & (not self._pool.all_offer(LIST_OFFSETS, _MAX_TIMESTAMP_FROM))
        result.fault[unsupported] = Fault.UNSUPPORTED
        remote = times >= 0
        remote[remote] = self._remote.tiered(self._layout, rows[remote])

        def ask(parts: Parts) -> Ints:
            return self._send(rows, self._plan(rows, times, stable, parts), result)

        ask([part for each in _distinct(rows, ~remote & ~unsupported) for part in self._parts(rows, each)])
        for each in _distinct(rows, remote):
            self._remote.send(self._layout, rows, each, REMOTE_ROWS_PER_REQUEST, ask)
        return result

    def _send(self, rows: Ints, plan: _Plan, result: Offsets) -> Ints:
        """Fills in `result`, and returns the positions that a broker was too busy for."""
        turned_away = [rows[:0]]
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
            if errors.any():
                turned_away.append(targets[np.isin(errors, _TOO_BUSY)])
                if np.isin(errors, _WRONG_LEADER).any():
                    self._on_wrong_leader()
        return np.concatenate(turned_away)

    def _plan_for_all(self, rows: Ints, time_ms: int, stable: bool) -> _Plan:
        parts = [part for each in _distinct(rows, np.ones(len(rows), np.bool_)) for part in self._parts(rows, each)]
        return self._plan(rows, np.broadcast_to(time_ms, len(rows)), stable, parts)

    def _parts(self, rows: Ints, positions: Ints) -> Parts:
        return [(node, positions[at]) for node, at in self._layout.by_leader(rows[positions], ROWS_PER_REQUEST)]

    def _plan(self, rows: Ints, times: Ints, stable: bool, parts: Parts) -> _Plan:
        timeout_ms = min(round(self._pool.timeout * _REMOTE_SHARE * 1000), 2**31 - 1)
        plan = []
        for node, positions in parts:
            body = cache(partial(encode, self._layout, rows[positions], times[positions], stable, timeout_ms))
            decode = partial(columns.offsets, ShapeCache(self._layout.topic_index))
            plan.append((node, positions, Request(LIST_OFFSETS, body, decode, pipelined=True)))
        return plan


def _distinct(rows: Ints, wanted: Flags) -> Iterator[Ints]:
    """The wanted positions, in sets without a row twice: a request may name a partition only once."""
    positions = np.flatnonzero(wanted)
    repeat = repeat_number(rows[positions])
    return (positions[repeat == number] for number in range(repeat.max(initial=-1) + 1))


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
