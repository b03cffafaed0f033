"""Every topic against one outage: what its readers survive, what would cover the outage, and the disk for that."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from kafka_headroom.arrays import Flags, Floats, Ints, as_floats
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.audit.outage.survival import Survival
from kafka_headroom.audit.outage.traffic import peak_rates
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.outage import Disk
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.names import NameFilter, Owners
from kafka_headroom.model.poll.observation import Unknown, hidden_groups
from kafka_headroom.text.units import DAY, MINUTE

DEFAULT_DOWNTIME = 3 * DAY
_IDLE_WITHOUT_LIMIT = 7 * DAY  # the window of a topic without retention.ms
_RATE_SPAN = 15 * MINUTE
_KAFKAS_OWN = {"__consumer_offsets", "__transaction_state", "__share_group_state", "__remote_log_metadata"}
_HIDDEN_GROUPS = "Some groups cannot be read now, and may be among its readers."
_SILENT_PARTITION = "Not every partition answered."
_OLD_COMMITS = "A stopped group's commits may be as old as the newest record, and expire during the outage."


class Verdict(StrEnum):
    """Worst first."""

    TOO_SHORT = "too-short"
    UNKNOWN = "unknown"
    OK = "ok"
    UNREAD = "unread"
    IDLE = "idle"


@dataclass(frozen=True)
class Question:
    downtime: float = DEFAULT_DOWNTIME
    topics: NameFilter = field(default_factory=NameFilter)
    owner: str | None = None
    owners: Owners = field(default_factory=Owners)

    @classmethod
    def of(cls, settings: Settings) -> "Question":
        if settings.downtime == 0:
            raise UserError("--downtime must be longer than 0, such as 36h")
        topics = NameFilter(settings.topics, settings.exclude_topics)
        return cls(settings.downtime or DEFAULT_DOWNTIME, topics, settings.known_owner(), settings.owner_map())


@dataclass(frozen=True)
class ReviewedTopic:
    name: str
    owner: str | None
    size_bytes: float  # of one replica; NaN if unknown
    survival: Survival
    verdict: Verdict
    doubt: str | None  # why the outage survived may be shorter
    recommended: Mapping[str, str]  # as `plan` gives it; empty if no limit falls short
    extra_disk_bytes: float


@dataclass(frozen=True)
class Review:
    downtime: float
    topics: Sequence[ReviewedTopic]  # by owner, then worst first
    disks: Sequence[Disk]
    notes: Sequence[str]
    unknown: Sequence[Unknown]


def rates_of_read_topics(cluster: Cluster, snapshot: Snapshot) -> Floats | None:
    """The peak rates that a review needs: no limit is sized for a topic without readers."""
    if not (logs := snapshot.logs):
        return None
    read = np.zeros(len(logs.topology.topics), np.bool_)
    read[logs.topology.topic_of_row[logs.commits.row]] = True
    rows: Ints = np.flatnonzero(read[logs.topology.topic_of_row])
    return peak_rates(cluster, logs, rows, snapshot.now)


def review(outages: Outages, question: Question) -> Review:
    downtime, logs, partitions = question.downtime, outages.logs, outages.partitions
    sizes = np.where(outages.limits.tiered[:-1], np.nan, partitions.total(as_floats(logs.size_bytes))).tolist()
    idle, doubts = _idle(outages).tolist(), _doubts(outages, downtime)
    rows, changes = [], {}
    for index, name in enumerate(outages.topology.topics):
        if name in _KAFKAS_OWN or not question.topics.allows(name):
            continue
        if question.owner not in (None, owner := question.owners.of_topic(name)):
            continue
        survival = outages.survival(name)
        doubt = survival.doubt or doubts[index]
        verdict, recommended = _verdict(survival, doubt, idle[index], downtime), {}
        if survival.readers and verdict is not Verdict.IDLE:
            cover, values = outages.cover(name, downtime), outages.values(name)
            if raised := cover.raised(values):
                changes[name], recommended = raised, cover.recommended(values)
        rows.append(
            (name, owner, sizes[index], survival, verdict, None if verdict is Verdict.IDLE else doubt, recommended)
        )
    cost = outages.cost(changes)
    topics = sorted((ReviewedTopic(*row, cost.extra_bytes.get(row[0], 0)) for row in rows), key=_place)
    notes = [*outages.commit_cautions(downtime), *cost.cautions, *_notes(topics)]
    return Review(downtime, topics, cost.disks, notes, [each for each in outages.snapshot.unknown if each.count])


def _verdict(survival: Survival, doubt: str | None, idle: bool, downtime: float) -> Verdict:
    if idle:
        return Verdict.IDLE
    if survival.seconds < downtime:
        return Verdict.TOO_SHORT
    if doubt:
        return Verdict.UNKNOWN
    return Verdict.OK if survival.readers else Verdict.UNREAD


def _idle(outages: Outages) -> Flags:
    """For each topic: nothing was written for a whole window, and no reader has anything left to lose."""
    logs, limits, readers, topic = outages.logs, outages.limits, outages.readers, outages.topology.topic_of_row
    expires = np.isfinite(limits.seconds)[topic]
    window = np.where(expires, limits.seconds[topic], _IDLE_WITHOUT_LIMIT)
    # Without a time limit, only a client empties a log, as Streams does all the time.
    empty = (logs.start == logs.end) & (logs.start >= 0) & (expires | (logs.end == 0))
    old = (outages.snapshot.now - outages.survey.newest > window) & (logs.start >= 0) & (logs.end > logs.start)
    written = (logs.offsets_per_second > 0) & ~(empty & (window < _RATE_SPAN))
    waiting = readers.by_topic.any(~(readers.pairs.lag_offsets[readers.pair] == 0) | readers.pairs.stale[readers.pair])
    return outages.partitions.all((empty | old) & ~written) & ~waiting & limits.known[:-1]


def _doubts(outages: Outages, downtime: float) -> list[str | None]:
    """For each topic, what no reader's own deadline shows."""
    logs, readers, snapshot = outages.logs, outages.readers, outages.snapshot
    hidden = hidden_groups(snapshot.unknown)
    silent = outages.partitions.any((logs.start < 0) | (logs.end < 0))
    quiet_for = snapshot.now - outages.partitions.greatest_known(outages.survey.newest)
    never_seen = readers.stopped & ~readers.commits_timed & np.isnan(readers.pairs.last_active[readers.pair])
    old_commits = readers.by_topic.any(never_seen) & (quiet_for + downtime > outages.commit_retention)
    old_commits &= downtime <= outages.commit_retention
    return [
        _SILENT_PARTITION if is_silent else _HIDDEN_GROUPS if hidden else _OLD_COMMITS if is_old else None
        for is_silent, is_old in zip(silent.tolist(), old_commits.tolist(), strict=True)
    ]


def _notes(topics: Sequence[ReviewedTopic]) -> Iterator[str]:
    if any(topic.verdict is Verdict.TOO_SHORT and topic.survival.cause is Cause.OFFSETS for topic in topics):
        yield "Where commits expire first, no topic setting helps: start the group, or raise offsets.retention.minutes."
    if any(not topic.survival.readers and topic.verdict is not Verdict.UNKNOWN for topic in topics):
        yield (
            "A topic without a known reader may still be needed. Schema registries, Connect and Streams read their"
            " own state without committing, and so do some other tools."
        )
    if names := [topic.name for topic in topics if math.isnan(topic.extra_disk_bytes)]:
        more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
        yield f"The extra disk of {names[0]}{more} is unknown, since the brokers show no size or only the local one."


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}


def _place(topic: ReviewedTopic) -> tuple[object, ...]:
    """Topics without readers go by size, since that is what removing them frees."""
    size = 0 if math.isnan(topic.size_bytes) else topic.size_bytes
    seconds = math.inf if topic.verdict is Verdict.IDLE else topic.survival.seconds
    return topic.owner is None, topic.owner or "", _RANKS[topic.verdict], seconds, -size, topic.name
