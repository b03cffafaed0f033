"""Everything that one poll saw, and what it could not. Offsets are -1 where unknown, and times NaN."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats, Ints
from kafka_headroom.arrays.table import ReadOnly
from kafka_headroom.model.cluster.group import Membership
from kafka_headroom.model.cluster.protocol import Commits, Sizes
from kafka_headroom.model.cluster.topic_config import Limits, TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.index import CommitIndex

UNDESCRIBED = -1
_UNKNOWN_LIMITS = Limits(False, False, False, math.nan, math.nan, math.nan)


class UnknownKind(StrEnum):
    PARTITION = "partition"
    GROUP = "group"
    CONFIG = "config"
    AGE = "age"
    SIZE = "size"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Unknown:
    kind: UnknownKind
    count: int
    reason: str
    withheld: bool = True  # the cluster could not be reached, refused, or took too long

    @classmethod
    def of_commits(
        cls, kind: UnknownKind, index: CommitIndex, lines: Flags, reason: str, *, withheld: bool
    ) -> list["Unknown"]:
        """Counts the commits, their groups or their pairs, as the kind has it, and names the first."""
        if not len(pairs := index.pair[lines]):
            return []
        counted = index.pairs.group_of_pair[pairs] if kind is UnknownKind.GROUP else pairs
        count = len(pairs) if kind is UnknownKind.PARTITION else len(np.unique(counted))
        group, topic, _ = index.pairs.names[pairs[0]]
        return [cls(kind, count, f"{reason}, such as for group {group} on {topic}", withheld)]


@dataclass(frozen=True)
class Logs(ReadOnly):
    """The cluster as the brokers gave it. Arrays have one entry for each row of the topology."""

    topology: Topology
    configs: Sequence[TopicConfig | None]  # for each topic; the same object for as long as none changes
    start: Ints
    end: Ints
    size_bytes: Ints  # local bytes only on a tiered topic; may be as old as the configs
    offsets_per_second: Floats  # written
    oldest_timestamp: Floats  # of the first record; may be as old as the configs
    groups: Sequence[str]  # those that `commits` refers to
    commits: Commits
    truncated_to: Ints  # where a log that has lost its tail since the last poll was cut
    without_commits: Sequence[tuple[str, str]] = ()  # the groups whose members hold a topic without any commit on it
    members: Mapping[str, int] = field(default_factory=dict)  # for every listed group, with `count_members`


@dataclass(frozen=True)
class Survey(ReadOnly):
    """What is looked up only every few minutes, as last seen. Arrays have one entry for each row unless they say so."""

    oldest: Floats  # the timestamps of the first record and of the newest
    newest: Floats
    advancing: Floats  # 1 or 0: whether the end moved between the last two surveys
    expired_early: Flags  # in that time, records came and were deleted by time although that was too soon
    stable: Ints  # the last stable offset
    stable_since: Floats  # NaN unless it is below the end
    last_end: Ints
    bytes_per_offset: Floats  # over the whole log
    replica_sizes: Sizes | None
    broker_configs: Mapping[int, Mapping[str, str]]
    commit_retention: float  # as in the Observation
    config_shown: Flags  # for each topic: by the cluster, and not only assumed
    config_reads: int  # how many times all configs have been read
    start_at_configs: Ints  # the log starts when they last were, before this poll


@dataclass(frozen=True)
class RecordSizes(ReadOnly):
    """For each row."""

    log_bytes: Ints  # -1 unless it goes with this poll's log start
    average: Floats  # bytes for each offset, over the whole log
    latest: Floats  # and in the last few polls


@dataclass(frozen=True)
class LimitColumns(ReadOnly):
    """Retention settings as arrays. Infinity where a limit does not apply, NaN where it is unknown."""

    seconds: Floats
    bytes: Floats
    tombstone_seconds: Floats
    compacts: Flags
    deletes: Flags
    tiered: Flags
    repartition: Flags  # Streams deletes these up to its own commits

    @classmethod
    def of(cls, topics: Sequence[str], configs: Sequence[TopicConfig | None]) -> "LimitColumns":
        """One entry for each topic, and a last one for index -1, a topic outside the topology."""
        limits = [*(config.limits if config else _UNKNOWN_LIMITS for config in configs), _UNKNOWN_LIMITS]
        return cls(
            seconds=np.array([each.retention_seconds for each in limits]),
            bytes=np.array([each.retention_bytes for each in limits]),
            tombstone_seconds=np.array([each.tombstone_seconds for each in limits]),
            compacts=np.array([each.compacts for each in limits]),
            deletes=np.array([each.deletes for each in limits]),
            tiered=np.array([each.tiered for each in limits]),
            repartition=np.array([*(topic.endswith("-repartition") for topic in topics), False]),
        )

    def take(self, topics: Ints) -> "LimitColumns":
        return LimitColumns(*(getattr(self, each.name)[topics] for each in fields(self)))

    @cached_property
    def known(self) -> Flags:
        return ~np.isnan(self.seconds) & ~np.isnan(self.tombstone_seconds)

    @cached_property
    def age_window(self) -> Floats:
        """The shortest limit that is counted in record time."""
        return np.maximum(np.fmin(np.fmin(self.seconds, self.tombstone_seconds), np.inf), 1)


class Basis(IntEnum):
    """What stands for a group's position on a partition."""

    COMMIT = 0
    FORMER_COMMIT = 1  # the last one known
    EXPECTED = 2  # it never had one: 0 on a partition that was added, else the log's end when first seen
    HELD = 3  # the same, but the pair has no commit at all and may never make one, so nothing counts as unread


@dataclass(frozen=True)
class CommitOffsets(ReadOnly):
    """For each line of the index. Its log's start was read before its commit, and the end after it."""

    index: CommitIndex
    row: Ints  # in the topology; -1 outside it
    offset: Ints
    basis: Codes
    epoch: Ints  # the leader epoch in the commit
    cut_off: Ints  # the commit, if it lies in a tail that its log has lost; `offset` is then where that was cut
    start: Ints
    end: Ints
    end_epoch: Ints
    known: Flags  # all three offsets were read, and the commit is not past the end
    absent: Flags  # the coordinator answered, and has nothing of the pair any more
    truncated_to: Ints  # where its log was cut, if it has lost its tail since this line was last known
    afresh: Flags  # nothing that was known of this line holds any more
    past_markers: Ints  # the commit, moved over the markers and aborted records that were seen to follow it
    batch: Codes  # what lies at `past_markers`
    probably_read: Flags  # one last offset is left, which is probably a marker or the last record that was read


@dataclass(frozen=True)
class Members(ReadOnly):
    """For each pair."""

    in_group: Flags  # its group has members
    assigned: Codes  # 1 if one of them holds a partition of the topic, else 0 or UNDESCRIBED
    just_left: Flags  # its group had members on the last poll, and has none now
    classic: Flags  # the kind of group
    share: Flags
    drains: Flags  # a Connect sink or a Streams application, which by default resets to the log's start
    external: Flags  # one of the `readers`, which keeps its position outside Kafka
    all_listed_before: bool  # the last poll saw every group, so a pair that appears now is new

    @property
    def on_topic(self) -> Flags:
        """A group that could not be described gets the benefit of the doubt."""
        may_be_assigned: Flags = self.assigned != 0
        return self.in_group & may_be_assigned


@dataclass(frozen=True)
class Ages(ReadOnly):
    """The timestamp of each commit's first unread record; with nothing unread, the time of the poll."""

    safe: Floats  # never later than the truth, and close to it wherever that matters
    latest: Floats  # never earlier than the truth; NaN with nothing unread
    likely: Floats  # within the tolerance, or an estimate for a young record
    proven: Flags  # `safe` is close to the truth
    unread: Flags  # there is such a record
    young: Floats  # for each pair: ages under this many seconds are rough


@dataclass(frozen=True)
class EdgeTimes(ReadOnly):
    """For each row: what is known of the timestamps at its start and end, if they are in order."""

    first: Floats  # of the record at the start
    below_start: Floats  # no deleted record is newer
    below_end: Floats  # no record at all is newer


@dataclass(frozen=True)
class Observation(ReadOnly):
    error: str | None  # why nothing at all was seen
    now: float  # on the cluster's clock, like record timestamps
    time: float  # the same moment on the wall clock
    logs: Logs
    survey: Survey
    sizes: RecordSizes
    limits: LimitColumns  # for each topic
    commit_retention: float  # offsets.retention.minutes, in seconds
    topic_of_pair: Ints  # -1 outside the topology
    commits: CommitOffsets
    members: Members
    described: Mapping[str, Membership]  # in this poll, by group
    ages: Ages
    edges: EdgeTimes
    unknown: Sequence[Unknown]
    all_configs_read: bool
    checkpoint: bool  # this poll's periodic task is to save the history


def hidden_groups(unknown: Sequence[Unknown]) -> list[str]:
    """Why some groups or readers could not be read. They may read any topic."""
    return [each.reason for each in unknown if each.kind is UnknownKind.GROUP and each.count and each.withheld]
