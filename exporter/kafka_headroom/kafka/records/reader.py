"""Reads records with our own fetches, and with confluent-kafka where a codec needs it."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from kafka_headroom.arrays import Ints
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.records import fetch
from kafka_headroom.kafka.records.confluent import read_first_records, sample_records
from kafka_headroom.kafka.records.sample import sample_fetched
from kafka_headroom.kafka.requests.groups import GroupLookup
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.requests.remote import RemoteReads
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Offsets
from kafka_headroom.model.cluster.sample import RecordSample

T = TypeVar("T")
_SHUTDOWN_SECONDS = 2.0


class RecordReader:
    def __init__(self, remote: RemoteReads, group_lookup: GroupLookup, security: Security) -> None:
        self._pool, self._remote, self._group_lookup, self._security = remote.pool, remote, group_lookup, security

    def first_records(self, layout: Layout, rows: Ints, offsets: Ints) -> Offsets:
        deadline = self._pool.deadline()
        result, undecoded = fetch.first_records(self._remote, layout, rows, offsets, deadline)

        def in_time() -> bool:
            return time.monotonic() < deadline and not self._pool.closed

        tiered = self._remote.tiered(layout, rows[undecoded])
        for together in (undecoded[~tiered], *undecoded[tiered, None]):
            if not len(together) or not in_time():
                continue
            starts = {layout.partition(rows[position]): int(offsets[position]) for position in together}
            read = partial(read_first_records, security=self._security, starts=starts, keep_going=in_time)
            found = self._with_confluent(read, deadline) or {}
            for position, partition in zip(together, starts, strict=True):
                if partition in found:
                    result.offset[position], result.timestamp_ms[position] = found[partition]
                    result.fault[position] = Fault.NONE
        return result

    def sample(self, layout: Layout, row: int, start: int, end: int, max_records: int) -> RecordSample | Fault:
        deadline = self._pool.deadline()
        sample = sample_fetched(
            partial(fetch.batches_from, self._remote, layout, deadline, row), start, end, max_records
        )

        def read(brokers: Sequence[str]) -> RecordSample | Fault:
            seconds = deadline - time.monotonic()
            return sample_records(brokers, self._security, *layout.partition(row), start, end, max_records, seconds)

        if sample is None:
            sample = self._with_confluent(read, deadline)
        return Fault.UNAVAILABLE if sample is None else sample

    def _with_confluent(self, read: Callable[[Sequence[str]], T], deadline: float) -> T | None:
        if (login := self._security.profile.login) and login.tickets:
            return None  # its wheel has no Kerberos, so that extra brings the codecs for kafka-python
        if self._group_lookup.lacks_offsets_topic(deadline):
            return None
        brokers = [self._pool.brokers[node] for node in self._pool.answering]  # the bootstrap ones may be long gone
        return self._pool.run(partial(read, brokers), deadline - time.monotonic() + _SHUTDOWN_SECONDS)
