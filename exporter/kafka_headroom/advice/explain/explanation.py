"""All that `explain` has to say about a topic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.explain.lifetimes import Lifetime, lifetimes
from kafka_headroom.advice.explain.reason import Reason
from kafka_headroom.advice.explain.reasons import (
    active_segment,
    cleaner_stalled,
    dirty_ratio,
    future_timestamp,
    keyless_records,
    min_compaction_lag,
    no_retention_limit,
    not_compacted,
    open_transaction,
    tombstones_retained,
    unique_keys,
)
from kafka_headroom.advice.subject import Subject
from kafka_headroom.model.audit.live import LiveTopic
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS
from kafka_headroom.model.cluster.topic_config import Source

_FINDERS = (  # in the order in which they are worth fixing
    not_compacted.find,
    no_retention_limit.find,
    cleaner_stalled.find,
    future_timestamp.find,
    keyless_records.find,
    unique_keys.find,
    open_transaction.find,
    min_compaction_lag.find,
    dirty_ratio.find,
    active_segment.find,
    tombstones_retained.find,
)
_RETENTION = ("retention.ms", "retention.bytes")
_TIERING = ("remote.storage.enable", "local.retention.ms", "local.retention.bytes")
_COMPACTION = ("min.cleanable.dirty.ratio", "min.compaction.lag.ms", "max.compaction.lag.ms", "delete.retention.ms")
_ALWAYS = ("segment.ms", "segment.bytes", "message.timestamp.type")


@dataclass(frozen=True)
class SettingInForce:
    name: str
    value: str
    source: Source
    applies: bool  # False for one that the topic sets and its policy ignores


@dataclass(frozen=True)
class Explanation:
    topic: LiveTopic
    settings: Sequence[SettingInForce]
    lifetimes: Sequence[Lifetime]
    reasons: Sequence[Reason]
    records_read: int
    partitions_read: int
    unseen: Sequence[str]

    @property
    def all_clear(self) -> str | None:
        """The line that stands in for the reasons, if none of them is a fault."""
        if not all(reason.by_design for reason in self.reasons):
            return None
        held = "retention, and compaction is off" if self.reasons else "compaction"
        verdict = "In what could be seen," if self.unseen else "Cleanup is healthy:"
        return f"{verdict} nothing holds back {held}. For its readers, see `status`."


def explain(subject: Subject) -> Explanation:
    evidence = Evidence.gather(subject)
    reasons = [reason for find in _FINDERS if (reason := find(evidence))]
    if any(reason.name == cleaner_stalled.NAME for reason in reasons):  # then closing a segment would not help
        reasons = [reason for reason in reasons if reason.name != "active-segment"]
    return Explanation(
        topic=subject.topic,
        settings=list(_settings(subject)),
        lifetimes=list(lifetimes(subject, {reason.name for reason in reasons})),
        reasons=reasons,
        records_read=evidence.records_read,
        partitions_read=sum(bool(partition.samples) for partition in evidence.examined),
        unseen=list(evidence.unseen()),
    )


def _settings(subject: Subject) -> Iterator[SettingInForce]:
    limits, config = subject.limits, subject.config
    tiered = limits.tiered and _TIERING[0] in subject.values  # a vendor's tiering has other settings
    kinds = ((_RETENTION, limits.deletes), (_TIERING, tiered), (_COMPACTION, limits.compacts), (_ALWAYS, True))
    applying = {"cleanup.policy": True} | {key: applies for keys, applies in kinds for key in keys}
    for key, applies in applying.items():
        if applies or key in config.overrides:
            yield SettingInForce(key, subject.text(key), _source(subject, key), applies)


def _source(subject: Subject, key: str) -> Source:
    if key not in subject.config.values:
        return Source.ASSUMED
    source = subject.config.sources.get(key, Source.DEFAULT)
    # Kafka labels a value that comes from the broker's `.hours` or `.minutes` as its own default.
    from_broker = key in ("retention.ms", "segment.ms") and subject.text(key) != DEFAULTS[key]
    return Source.BROKER if source is Source.DEFAULT and from_broker else source
