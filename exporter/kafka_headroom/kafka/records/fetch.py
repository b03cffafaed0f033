"""Small fetches: whether an offset holds a marker or an aborted record, and the first record at or after it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from kafka.protocol.consumer import FetchRequest, FetchResponse

from kafka_headroom.arrays import Codes, Ints
from kafka_headroom.kafka.records.batches import (
    NEEDS_CONFLUENT,
    OldFormatError,
    first_record,
    first_unaborted,
    has_records,
    whole_batches,
)
from kafka_headroom.kafka.records.segments import FETCH_BYTES
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.requests.remote import Parts, RemoteReads
from kafka_headroom.kafka.wire.apis import FETCH, fault_of
from kafka_headroom.kafka.wire.pool import Request
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Batch, Offsets

T = TypeVar("T")
MARKER_BYTES = 78
REPLY_BYTES = 8 << 20
ROWS_PER_REQUEST = 2000
# A partition whose first batch is over the cap returns nothing, unless it is the first with data in the request.
# So the cap grows: producers' default batch, a larger one, the broker's default limit, then one partition at a time.
_CAPS = (20 << 10, 200 << 10, 1100 << 10, REPLY_BYTES, REPLY_BYTES, REPLY_BYTES)

ReadBatches = Callable[[Any, int], T]  # one partition of a Fetch reply, and the offset that was asked for


@dataclass(frozen=True)
class _FetchAgain:
    """The reply held no record, so fetch again from this offset with a larger cap."""

    offset: int


def batches(remote: RemoteReads, layout: Layout, rows: Ints, offsets: Ints) -> Codes:
    found = np.full(len(rows), Batch.UNKNOWN, np.int8)
    for position, seen in _fetch(remote, layout, rows, offsets, MARKER_BYTES, _kind, remote.pool.deadline()).items():
        if not isinstance(seen, Fault):
            found[position] = seen
        elif seen is Fault.DENIED:
            found[position] = Batch.DENIED
    return found


def first_records(
    remote: RemoteReads, layout: Layout, rows: Ints, offsets: Ints, deadline: float
) -> tuple[Offsets, Ints]:
    """Also returns the positions whose answer lies in a batch that only confluent-kafka can read."""
    result, undecoded = Offsets.unavailable(len(rows)), []
    for position, seen in _fetch_on(remote, layout, rows, offsets.copy(), _first, deadline):
        if isinstance(seen, Fault):
            result.fault[position] = seen
        elif seen is None:
            undecoded.append(position)
        else:
            result.offset[position], result.timestamp_ms[position] = seen
            result.fault[position] = Fault.NONE
    return result, np.array(sorted(undecoded), dtype=np.int64)


def first_readable(remote: RemoteReads, layout: Layout, rows: Ints, offsets: Ints) -> tuple[Ints, Codes]:
    """An aborted stretch that is too long for one call is left at where the last reply ended, with Batch.UNKNOWN."""
    reached, found = offsets.copy(), np.full(len(rows), Batch.UNKNOWN, np.int8)
    for position, seen in _fetch_on(remote, layout, rows, reached, _readable, remote.pool.deadline(), committed=True):
        if not isinstance(seen, Fault):
            reached[position], found[position] = seen
        elif seen is Fault.DENIED:
            found[position] = Batch.DENIED
    return reached, found


def batches_from(remote: RemoteReads, layout: Layout, deadline: float, row: int, offset: int) -> bytes | Fault:
    """At least one whole batch, unless the log ends there."""
    seen = _fetch(remote, layout, np.array([row]), np.array([offset]), FETCH_BYTES, _bytes, deadline)
    return seen.get(0, Fault.UNAVAILABLE)


def _bytes(partition: Any, _offset: int) -> bytes:
    return bytes(partition.records or b"")


def _kind(partition: Any, offset: int) -> Batch:
    try:
        batch = next(whole_batches(partition.records or b""), None)
    except OldFormatError:  # older than transactions
        return Batch.READABLE
    if batch is None:  # too large for a marker, if anything is there
        return Batch.RECORDS if offset < partition.high_watermark else Batch.UNKNOWN
    return Batch.RECORDS if has_records(batch) else Batch.MARKER


def _first(partition: Any, offset: int) -> tuple[int, int] | _FetchAgain | None:
    try:
        for batch in whole_batches(partition.records or b""):
            if found := first_record(batch, offset):
                return found
            offset = max(offset, batch.next_offset)
    except NEEDS_CONFLUENT:
        return None
    return _FetchAgain(offset) if offset < partition.high_watermark else (-1, -1)


def _readable(partition: Any, offset: int) -> tuple[int, Batch] | _FetchAgain:
    aborted = [(each.producer_id, each.first_offset) for each in partition.aborted_transactions or ()]
    try:
        offset, found = first_unaborted(partition.records or b"", offset, aborted)
    except OldFormatError:
        found = True
    if found:
        return offset, Batch.READABLE
    if offset < partition.last_stable_offset:
        return _FetchAgain(offset)
    # What lies past the stable offset belongs to a transaction that may still go either way.
    return offset, Batch.RECORDS if offset < partition.high_watermark else Batch.UNKNOWN


def _fetch_on(
    remote: RemoteReads,
    layout: Layout,
    rows: Ints,
    offsets: Ints,
    read: ReadBatches[T | _FetchAgain],
    deadline: float,
    *,
    committed: bool = False,
) -> Iterator[tuple[int, T | Fault]]:
    """With ever larger caps, until `read` has an answer for each position in `rows`. `offsets` move along."""
    wanted = np.arange(len(rows))
    for cap in _CAPS:
        again = []
        for place, seen in _fetch(
            remote, layout, rows[wanted], offsets[wanted], cap, read, deadline, committed
        ).items():
            position = int(wanted[place])
            if isinstance(seen, _FetchAgain):
                offsets[position] = seen.offset
                again.append(position)
            else:
                yield position, seen
        wanted = np.array(sorted(again), dtype=np.int64)


def _fetch(
    remote: RemoteReads,
    layout: Layout,
    rows: Ints,
    offsets: Ints,
    cap: int,
    read: ReadBatches[T],
    deadline: float,
    committed: bool = False,
) -> dict[int, T | Fault]:
    """What `read` finds for each position in `rows`. A row that no broker answered for is absent or has a Fault."""
    found: dict[int, T | Fault] = {}

    def ask(parts: Parts, until: float | None = None) -> Ints:
        requests = []
        for node, positions in parts:
            asked = dict(zip(rows[positions].tolist(), offsets[positions].tolist(), strict=True))
            encode = partial(_encode, layout, rows[positions], offsets[positions], cap, committed)
            requests.append((node, Request(FETCH, encode, partial(_decode, layout, asked, read))))
        for (_, positions), answer in zip(parts, remote.pool.ask(requests, until), strict=True):
            for position, row in zip(positions.tolist(), rows[positions].tolist(), strict=True):
                found[position] = answer if isinstance(answer, Fault) else answer.get(row, Fault.UNAVAILABLE)
        return rows[:0]

    tiered = remote.tiered(layout, rows) if len(rows) > 1 else np.zeros(len(rows), np.bool_)
    local, most = np.flatnonzero(~tiered), min(ROWS_PER_REQUEST, REPLY_BYTES // cap)
    ask([(node, local[places]) for node, places in layout.by_leader(rows[local], most)], deadline)
    # One at a time, also since older brokers answer only the first remote partition of a request.
    remote.send(layout, rows, np.flatnonzero(tiered), 1, ask)
    return found


def _encode(layout: Layout, rows: Ints, offsets: Ints, cap: int, committed: bool, version: int) -> bytes:
    topic_type = FetchRequest.FetchTopic
    partitions = [
        topic_type.FetchPartition(partition=partition, fetch_offset=offset, partition_max_bytes=cap)
        for partition, offset in zip(layout.topology.partition_of_row[rows].tolist(), offsets.tolist(), strict=True)
    ]
    topics = [
        topic_type(topic=layout.topology.topics[topic], partitions=partitions[start:end])
        for topic, start, end in layout.by_topic(rows)
    ]
    # Room for one oversized first batch as well: a partition cut off by this limit would read like a large batch.
    request = FetchRequest(
        replica_id=-1,
        max_wait_ms=0,
        min_bytes=0,
        isolation_level=int(committed),
        max_bytes=6 * REPLY_BYTES,
        topics=topics,
    )
    return bytes(request.encode(version=version))


def _decode(
    layout: Layout, asked: dict[int, int], read: ReadBatches[T], data: bytes, version: int
) -> dict[int, T | Fault]:
    topology, seen = layout.topology, dict[int, T | Fault]()
    for topic in FetchResponse.decode(data, version=version).responses:
        first_row = int(topology.first_row[topology.topic_index[topic.topic]])
        for partition in topic.partitions:
            row = first_row + partition.partition_index
            if partition.error_code:
                seen[row] = fault_of(partition.error_code)
            else:
                seen[row] = read(partition, asked[row])
    return seen
