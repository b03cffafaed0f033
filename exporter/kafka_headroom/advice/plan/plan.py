"""All that `plan` has to say about a change."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.plan import migration
from kafka_headroom.advice.plan.changes import check_against_cluster
from kafka_headroom.advice.plan.downtime import Cover
from kafka_headroom.advice.plan.traffic import extra_disk_bytes
from kafka_headroom.advice.subject import Subject
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.audit.engine.subjects.values import POLICY, canonical
from kafka_headroom.collect.impact import impact_of
from kafka_headroom.model.audit.finding import Finding
from kafka_headroom.model.audit.live import Impact
from kafka_headroom.model.cluster.topic_config import Limits, Source, TopicConfig
from kafka_headroom.model.poll.observation import UnknownKind
from kafka_headroom.text.units import plural

READ_BYTES = 256 << 20  # at most this much of the log is read to settle a cut by size


@dataclass(frozen=True)
class Plan:
    topic: str
    before: TopicConfig
    changes: Mapping[str, str]
    impact: Impact | None
    findings: Sequence[Finding]
    cover: Cover | None
    recommended: Mapping[str, str]
    extra_disk_bytes: float
    notes: Sequence[str]
    steps: Sequence[str]  # a safer way than changing the topic in place
    missing: Sequence[str]  # why the plan is incomplete

    @property
    def undoing(self) -> dict[str, str | None]:
        """None removes an override that did not exist."""
        restored = (Source.TOPIC, Source.ASSUMED)
        return {
            key: self.before.values[key] if self.before.sources.get(key) in restored else None for key in self.changes
        }


def plan(subject: Subject, asked: Mapping[str, str], downtime: float | None, auditor: Auditor) -> Plan:
    check_against_cluster(subject, asked)
    name, values = subject.topic.name, {**subject.values, **asked}
    cover = Cover.of(subject, downtime) if downtime is not None else None
    recommended = cover.recommended(values) if cover else {}
    raised = {key: value for key, value in recommended.items() if value != canonical(key, values[key])}
    changes = raised | dict(asked)  # what was asked for is planned as asked, even if it falls short
    values |= changes
    limits = Limits.of(values)

    measure = cache(partial(impact_of, subject.cluster, subject.logs, read_bytes=READ_BYTES))
    drops_remote_data = subject.limits.tiered and not limits.tiered
    impact = None if drops_remote_data else measure(name, limits)
    notes = list(_impact_notes(subject, limits, impact, partial(measure, name)))
    if cover:
        notes += [
            f"{key}={asked[key]} does not cover that outage; {raised[key]} does." for key in raised if key in asked
        ]
        notes += cover.cautions(subject, limits)
    if Source.ASSUMED in subject.config.sources.values():
        notes.append("Some of today's settings come from `assume`, not from the cluster; check them before you undo.")
    steps = []
    if limits.compacts and not subject.limits.compacts:
        evidence = Evidence.gather(subject)
        notes += migration.key_check(evidence)
        steps = migration.safe_steps(subject, values[POLICY]) if evidence.examined else []
    return Plan(
        topic=name,
        before=subject.config,
        changes=changes,
        impact=impact,
        findings=auditor.proposal(replace(subject.live, impact=measure), name, changes),
        cover=cover,
        recommended=recommended,
        extra_disk_bytes=extra_disk_bytes(subject, values),
        notes=notes,
        steps=steps,
        missing=list(_missing(subject, limits, impact, cover)),
    )


def _impact_notes(
    subject: Subject, limits: Limits, impact: Impact | None, measure: Callable[[Limits], Impact | None]
) -> Iterator[str]:
    if impact is None:
        return
    if impact.estimated:
        yield (
            "The cut by size is an estimate from the average record, not a bound: more goes if older records are"
            " smaller than newer ones."
        )
    if impact.deleted_offsets and (today := measure(subject.limits)) and today.deleted_offsets:
        overdue = min(today.deleted_offsets, impact.deleted_offsets)
        yield f"Today's limits already let the broker delete {plural(overdue, 'offset')} of these, a segment at a time."
    if impact.deleted_offsets and subject.limits.compacts:
        yield "Compaction has left gaps, so there may be far fewer records than offsets."
    if limits.compacts and math.isfinite(limits.retention_seconds) and limits != subject.limits:
        yield "If timestamps are out of order, the cleaner can remove a record that shields older ones, and more goes."


def _missing(subject: Subject, limits: Limits, impact: Impact | None, cover: Cover | None) -> Iterator[str]:
    kinds = (UnknownKind.PARTITION, UnknownKind.GROUP)
    reasons = [each.reason for each in subject.snapshot.unknown if each.kind in kinds and each.count]
    yield from dict.fromkeys(reasons)
    if subject.limits.tiered:
        unsized = "brokers show only the local size of a tiered topic"
    else:
        unsized = "sizes are not shown, which needs Describe on the cluster"
    if impact is None:
        if subject.limits.tiered and not limits.tiered:
            yield "turning tiering off deletes all that is only in remote storage, which was not counted"
        elif math.isfinite(limits.retention_bytes) and subject.topic.size_bytes is None:
            yield f"the cut by size was not measured, since {unsized}"
        else:
            yield "not every partition answered, so the cut was not measured"
    if cover and math.isfinite(limits.retention_bytes) and cover.busiest_bytes_per_second is None:
        yield f"retention.bytes was not sized, since {unsized}"
