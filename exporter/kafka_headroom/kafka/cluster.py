"""The Cluster protocol on real brokers."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from kafka_headroom.arrays import Codes, Ints
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.probe.address import explain_failure
from kafka_headroom.kafka.records import fetch
from kafka_headroom.kafka.records.reader import RecordReader
from kafka_headroom.kafka.records.segments import walk_segments
from kafka_headroom.kafka.requests import members
from kafka_headroom.kafka.requests.commits import CommitLookup
from kafka_headroom.kafka.requests.configs import ConfigLookup
from kafka_headroom.kafka.requests.epochs import epoch_ends
from kafka_headroom.kafka.requests.groups import GroupLookup
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.requests.metadata import MetadataLookup
from kafka_headroom.kafka.requests.offsets import OffsetLookup
from kafka_headroom.kafka.requests.remote import RemoteReads
from kafka_headroom.kafka.requests.sizes import SizeLookup
from kafka_headroom.kafka.wire.connection import Connection
from kafka_headroom.kafka.wire.pool import Link, Pool
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import GroupListing, Membership
from kafka_headroom.model.cluster.protocol import Commits, Offsets, Sizes
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.segments import SegmentSpan
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter


class BrokerCluster:
    """Connects in the first `topology()`. Tests and benchmarks pass `connect` to replace the sockets."""

    _metadata: MetadataLookup
    _layout: Layout
    _offsets: OffsetLookup
    _commits: CommitLookup

    def __init__(
        self,
        bootstrap: Sequence[str],
        timeout: float,
        security: Security,
        *,
        connect: Callable[[str, Mapping[str, Any]], Link] = Connection,
    ) -> None:
        self._security = security
        own = {"cluster_id": lambda: self._metadata.cluster_id}
        self._pool = Pool(lambda address: connect(address, security.kafka_python() | own), timeout)
        self._metadata = MetadataLookup(
            self._pool, bootstrap, lambda addresses, seconds: explain_failure(addresses, security.profile, seconds)
        )
        self._group_lookup = GroupLookup(self._pool, self._metadata)
        self._configs = ConfigLookup(self._pool)
        self._remote = RemoteReads(self._pool, self._configs)
        self._records = RecordReader(self._remote, self._group_lookup, security)
        self._sizes = SizeLookup(self._pool)

    def now(self) -> float:
        return time.time()

    def topology(self, topics: NameFilter) -> Topology:
        if self._security.reload():
            self._pool.reconnect()
        self._security.renew()
        layout = self._metadata.refresh(topics)
        if layout is not getattr(self, "_layout", None):
            self._layout, self._offsets = layout, OffsetLookup(self._remote, layout, self._metadata.switch_broker)
            self._commits = CommitLookup(self._pool, layout, self._group_lookup, self._offsets.ends)
            self._configs.keep_only(layout.topology)
        return layout.topology

    def missing_topics(self, topics: Sequence[str]) -> Mapping[str, Fault]:
        return self._metadata.missing(topics)

    def configs(self, topics: Sequence[str]) -> Mapping[str, TopicConfig | Fault]:
        return self._configs.of_topics(self._layout.topology, topics)

    def broker_configs(self) -> Mapping[int, Mapping[str, str] | Fault]:
        return self._configs.of_brokers()

    def offsets(self, rows: Ints, times_ms: Ints | int, *, stable: bool = False) -> Offsets:
        return self._offsets.ask(rows, times_ms, stable)

    def epoch_ends(self, rows: Ints, epochs: Ints) -> Offsets:
        return epoch_ends(self._pool, self._layout, rows, epochs)

    def groups(self) -> GroupListing:
        return self._group_lookup.listing()

    def commits(self, groups: Sequence[str]) -> Commits:
        return self._commits.ask(groups)

    def memberships(self, groups: Sequence[str]) -> Mapping[str, Membership]:
        return members.memberships(self._pool, self._group_lookup, groups)

    def sizes(self) -> Sizes:
        return self._sizes.ask(self._layout)

    def batches(self, rows: Ints, offsets: Ints) -> Codes:
        return fetch.batches(self._remote, self._layout, rows, offsets)

    def first_records(self, rows: Ints, offsets: Ints) -> Offsets:
        return self._records.first_records(self._layout, rows, offsets)

    def first_readable(self, rows: Ints, offsets: Ints) -> tuple[Ints, Codes]:
        return fetch.first_readable(self._remote, self._layout, rows, offsets)

    def sample(self, row: int, start_offset: int, end_offset: int, max_records: int) -> RecordSample | Fault:
        return self._records.sample(self._layout, row, start_offset, end_offset, max_records)

    def segments(self, row: int, start_offset: int, end_offset: int, max_bytes: int) -> Sequence[SegmentSpan] | Fault:
        read = partial(fetch.batches_from, self._remote, self._layout, self._pool.deadline(), row)
        return walk_segments(read, start_offset, end_offset, max_bytes)

    def requests_sent(self) -> Mapping[str, int]:
        return self._pool.requests_sent()

    def close(self) -> None:
        self._pool.close()
