"""The Cluster protocol: everything that the product may ask of Kafka. Nothing here writes.

Each call is one step: one batched request to each broker, sent to all at once, under the deadline that the cluster
was built with. A broker that misses a deadline is skipped until the next `topology()`. Only `topology()` raises;
every other failure comes back as a Fault beside the rows that it concerns.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Codes, Ints
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import GroupListing, Membership
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.segments import SegmentSpan
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter

# The special times of ListOffsets.
LATEST = -1
EARLIEST = -2
MAX_TIMESTAMP = -3


@dataclass(frozen=True)
class Offsets:
    """One entry for each row asked about, in that order. Without a fault, -1 is the broker's own "no match"."""

    offset: Ints
    timestamp_ms: Ints
    fault: Codes
    epoch: Ints  # the leader's, where a log's end was asked for and the broker tells it

    @classmethod
    def unavailable(cls, count: int) -> "Offsets":
        offset, timestamp_ms, epoch = np.full((3, count), -1, np.int64)
        return cls(offset, timestamp_ms, np.full(count, Fault.UNAVAILABLE, np.int8), epoch)

    @property
    def answered(self) -> Ints:
        """The offsets, with -1 for a fault."""
        return np.where(self.fault == Fault.NONE, self.offset, -1)


@dataclass(frozen=True)
class Commits:
    """One entry for each commit, sorted by group and then row. Partitions outside the topology are left out."""

    group: Ints  # an index into the names asked about
    row: Ints
    offset: Ints
    epoch: Ints  # the leader epoch that was committed with it; -1 from Kafka's tools and from some clients
    group_fault: Codes  # for each name; a group with a fault has no entries

    @classmethod
    def none(cls) -> "Commits":
        nothing = np.zeros(0, np.int64)
        return cls(nothing, nothing, nothing, nothing, np.zeros(0, np.int8))


@dataclass(frozen=True)
class LogDir:
    """One of a broker's directories. The total and the usable bytes are its whole volume's, or -1 if not told."""

    broker: int
    path: str
    total_bytes: int
    usable_bytes: int
    log_bytes: int  # of every replica in it, watched or not
    rows: NDArray[np.int32]  # the partitions with a replica in it; narrow, since each snapshot keeps them


@dataclass(frozen=True)
class Sizes:
    """Bytes on local disk for each row of the topology; -1 where unknown."""

    leader: Ints
    smallest_in_sync: Ints
    largest_in_sync: Ints
    largest_broker: Ints  # which holds the largest
    fault: Codes  # why the leader's size is unknown
    log_dirs: Sequence[LogDir] = ()  # of the brokers that answered


class Batch(IntEnum):
    """What lies at an offset."""

    UNKNOWN = 0
    DENIED = 1
    MARKER = 2
    RECORDS = 3  # which may have been aborted
    READABLE = 4  # records that were seen not to be aborted


class Cluster(Protocol):
    def now(self) -> float:
        """Seconds since the epoch, on the clock that retention runs on."""

    def topology(self, topics: NameFilter) -> Topology:
        """Begin a poll. Rows in later calls refer to this topology. Raises ClusterError if no broker answers."""

    def missing_topics(self, topics: Sequence[str]) -> Mapping[str, Fault]:
        """Why Metadata leaves these out: Fault.NONE for one that does not exist, DENIED for one that it hides."""

    def configs(self, topics: Sequence[str]) -> Mapping[str, TopicConfig | Fault]: ...

    def broker_configs(self) -> Mapping[int, Mapping[str, str] | Fault]:
        """Each broker's settings in force, under their broker names, sensitive ones left out."""

    def offsets(self, rows: Ints, times_ms: Ints | int, *, stable: bool = False) -> Offsets:
        """ListOffsets. Rows are ascending, and each repeat costs a request. `stable` reads as read_committed."""

    def epoch_ends(self, rows: Ints, epochs: Ints) -> Offsets:
        """Where each leader epoch ends in the log as it is now, or -1. Rows are ascending and distinct."""

    def groups(self) -> GroupListing: ...

    def commits(self, groups: Sequence[str]) -> Commits:
        """Also for groups that the listing omits. One that does not exist has no entries and no fault."""

    def memberships(self, groups: Sequence[str]) -> Mapping[str, Membership]:
        """A group that could not be described is absent."""

    def sizes(self) -> Sizes: ...

    def batches(self, rows: Ints, offsets: Ints) -> Codes:
        """A Batch for each row, cheaply. Rows are ascending and distinct; offsets lie in the log. Needs Read."""

    def first_records(self, rows: Ints, offsets: Ints) -> Offsets:
        """The first record at or after each offset, at the cost of a whole batch. Rows as for `batches`."""

    def first_readable(self, rows: Ints, offsets: Ints) -> tuple[Ints, Codes]:
        """Each offset moved over markers and aborted records, and the Batch there. Costs as `first_records` does."""

    def sample(self, row: int, start_offset: int, end_offset: int, max_records: int) -> RecordSample | Fault:
        """Count what the first `max_records` records of [start_offset, end_offset) hold. Needs Read."""

    def segments(self, row: int, start_offset: int, end_offset: int, max_bytes: int) -> Sequence[SegmentSpan] | Fault:
        """The whole segments of [start_offset, end_offset), oldest first, for about `max_bytes`. Needs Read."""

    def requests_sent(self) -> Mapping[str, int]:
        """Running totals by API name, such as ListOffsets."""

    def close(self) -> None:
        """Safe from another thread, where it makes a call in progress return or raise ClusterError at once."""
