"""All that `plan` has to say about a change."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from kafka_headroom.advice.explain.evidence import Evidence
from kafka_headroom.advice.plan import migration
from kafka_headroom.advice.plan.changes import check_against_cluster
from kafka_headroom.advice.plan.squeeze import squeezed, unseen_readers
from kafka_headroom.advice.subject import Subject
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.audit.engine.subjects.values import POLICY
from kafka_headroom.audit.outage import traffic
from kafka_headroom.audit.outage.cover import Cover
from kafka_headroom.collect.impact import impact_of
from kafka_headroom.model.audit.finding import Finding
from kafka_headroom.model.audit.live import Impact
from kafka_headroom.model.audit.outage import Disk, Outcome, fullest
from kafka_headroom.model.cluster.topic_config import Limits, Source, TopicConfig
from kafka_headroom.model.poll.observation import UnknownKind
from kafka_headroom.text.units import YEAR, format_bytes, plural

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
    disks: Sequence[Disk]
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
    name, values, outages = subject.topic.name, {**subject.values, **asked}, subject.outages
    cover = outages.cover(name, downtime) if downtime is not None else None
    recommended, raised = (cover.recommended(values), cover.raised(values)) if cover else ({}, {})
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
        if math.isfinite(limits.retention_bytes) and cover.load.bytes_per_second == 0:
            notes.append(
                "Nothing has been written lately, so retention.bytes was not sized; plan again under normal traffic."
            )
        notes += outages.commit_cautions(cover.downtime)
    cost = outages.cost({name: changes})
    if cost.extra_bytes[name]:
        notes += [*cost.cautions, *_growth_to_come(subject, cost.disks)]
    near, untold = squeezed(subject, limits)
    losing = impact.unread_by_group if impact else {}  # these have a finding already
    outcome = Outcome(
        [each for each in near if each.group not in losing], cost.disks, outages.cost({name: changes}, YEAR).disks
    )
    missing = list(_missing(subject, limits, impact, cover))
    if (unseen := unseen_readers(subject)) and impact and impact.deleted_offsets:
        missing.append(f"group {unseen[0]} reads the topic, but has no commit there now")
    if untold and not missing:
        missing.append(f"how far group {untold[0]} is behind is not known, so the change may make it critical")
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
        findings=auditor.proposal(replace(subject.live, impact=measure), name, changes, outcome),
        cover=cover,
        recommended=recommended,
        extra_disk_bytes=cost.extra_bytes[name],
        disks=cost.disks,
        notes=notes,
        steps=steps,
        missing=missing,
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


def _growth_to_come(subject: Subject, disks: Sequence[Disk]) -> Iterator[str]:
    """The extra disk counts from today's limits being full, which on a young topic they are not."""
    logs, rows, disk = subject.logs, subject.rows, fullest(disks)
    full = traffic.kept(traffic.on_disk(subject.values), subject.outages.byte_rates[rows])
    to_come = float(np.fmax(full - logs.size_bytes[rows], 0) @ logs.topology.replicas[rows])
    if disk and disk.usable_bytes / 100 < to_come < math.inf and to_come > (subject.topic.size_bytes or 0):
        yield f"The topic has yet to grow into today's limits, which takes about {format_bytes(to_come)} on top."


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
    if cover and math.isfinite(limits.retention_bytes) and math.isnan(cover.load.bytes_per_second):
        yield f"retention.bytes was not sized, since {unsized}"
