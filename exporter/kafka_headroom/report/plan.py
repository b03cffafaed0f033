"""The result of `plan`, for programs and for people."""

import math
from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.text import Text

from kafka_headroom.advice.plan.plan import Plan
from kafka_headroom.audit.checks.change.impact_words import unsure_words
from kafka_headroom.audit.engine.subjects.values import spelled
from kafka_headroom.audit.outage.cover import MARGIN, Cover
from kafka_headroom.model.audit.live import Impact
from kafka_headroom.model.audit.outage import room_left
from kafka_headroom.report.audit.as_json import finding_json
from kafka_headroom.report.audit.as_table import print_findings
from kafka_headroom.report.disks import disks_json
from kafka_headroom.report.json_text import SCHEMA, number
from kafka_headroom.report.paragraphs import command_line, heading, paragraph
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.report.table import rows_that_fit
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import format_bytes, format_duration, plural

_STYLES = {"critical": "bold red", "unknown": "yellow", "ok": "green"}


def plan_json(plan: Plan, target: Target) -> dict[str, Any]:
    impact = plan.impact
    return {
        "schema": SCHEMA,
        "topic": plan.topic,
        "deleted_offsets": impact.deleted_offsets if impact else None,
        "estimated": bool(impact and impact.estimated),
        "groups": _groups_json(impact) if impact else None,
        "findings": [finding_json(finding) for finding in plan.findings],
        "recommended": dict(plan.recommended) if plan.cover else None,
        "extra_disk_bytes": number(plan.extra_disk_bytes, 0),
        "disks": disks_json(plan.disks),
        "apply": target.alter(plan.topic, plan.changes),
        "undo": target.alter(plan.topic, plan.undoing),
        "notes": [*plan.notes, *plan.steps],
    }


def _groups_json(impact: Impact) -> list[dict[str, Any]]:
    counts: dict[str, int | None] = dict(_losers(impact)) | dict.fromkeys(impact.unsure_groups)
    return [{"group": group, "unread_offsets_deleted": count} for group, count in counts.items()]


def print_plan(out: Console, plan: Plan, target: Target) -> None:
    out.print(Text.assemble((printable(plan.topic), "bold"), "  Nothing has been changed."), soft_wrap=True)
    if plan.cover:
        _print_cover(out, plan, plan.cover)
    if plan.changes:
        heading(out, "The change")
        for line in change_lines(plan):
            paragraph(out, line)
        heading(out, "What retention could then delete at once")
        most = rows_that_fit(out, len(plan.impact.unread_by_group) if plan.impact else 0)
        for line, risk in impact_lines(plan.impact, most, complete=not plan.missing):
            paragraph(out, line, style=_STYLES.get(risk, ""))
    if plan.notes:
        heading(out, "Notes")
        for note in plan.notes:
            paragraph(out, note, "  - ")
    if plan.steps:
        heading(out, "The safe way, instead of changing this topic")
        for index, step in enumerate(plan.steps, 1):
            paragraph(out, step, f"  {index}. ")
    out.print()
    print_findings(out, plan.findings, approvals=False)
    apply, undo = target.alter(plan.topic, plan.changes), target.alter(plan.topic, plan.undoing)
    if apply and undo:
        out.print(Text("To apply it", style="bold"))
        command_line(out, apply)
        heading(out, "To undo it (deleted records do not come back)")
        command_line(out, undo)


def _print_cover(out: Console, plan: Plan, cover: Cover) -> None:
    heading(out, f"An outage of {format_duration(cover.downtime)} needs {format_duration(cover.seconds)} of records")
    lag = f", {format_duration(cover.lag)} of lag that a group has already" if cover.lag >= 1 else ""
    paragraph(out, f"That is the outage, {format_duration(cover.catch_up)} to catch up{lag}, and {MARGIN:.0%} more.")
    if cover.partition_bytes:
        rate = format_bytes(cover.load.bytes_per_second)
        paragraph(out, f"On the busiest partition, at {rate}/s, that is {format_bytes(cover.partition_bytes)}.")
    for key, value in plan.recommended.items():
        enough = ", which it is now" if value == plan.before.values.get(key) else ""
        paragraph(out, f"Recommended: {key}={spelled(key, value)}{enough}", style="green")
    if not plan.recommended and not plan.missing:
        paragraph(out, "No limit needs raising.", style="green")


def impact_lines(impact: Impact | None, most_groups: int, *, complete: bool) -> Iterator[tuple[str, str]]:
    """Each sentence with the risk that it tells of, or an empty one."""
    if impact is None:
        yield "That could not be measured.", "unknown"
        return
    if not impact.deleted_offsets:
        yield "Nothing is past the limits.", ""
        return
    how_many = "about" if impact.estimated else "up to"
    size = f", about {format_bytes(impact.deleted_bytes)}" if impact.deleted_bytes else ""
    yield f"{how_many.capitalize()} {plural(impact.deleted_offsets, 'offset')}{size}.", ""
    losers = _losers(impact)
    for group, count in losers[:most_groups]:
        yield f"{group} has not read {how_many} {count:,} of them.", "critical"
    if most_groups < len(losers):
        yield f"And {plural(len(losers) - most_groups, 'more group')}; `plan --format json` lists them all.", ""
    if unsure := impact.unsure_groups:
        yield unsure_words(unsure), "unknown"
    elif not losers:
        yield "No group that could be seen has any of them unread.", "ok" if complete else "unknown"


def change_lines(plan: Plan) -> Iterator[str]:
    for key, value in plan.changes.items():
        before = plan.before.values.get(key)
        yield f"{key}: {'not set' if before is None else spelled(key, before)} -> {spelled(key, value)}"
    yield f"Extra disk: {_disk(plan.extra_disk_bytes)}."
    yield room_left(plan.disks)


def _losers(impact: Impact) -> list[tuple[str, int]]:
    return sorted(impact.unread_by_group.items(), key=lambda item: (-item[1], item[0]))


def _disk(count: float) -> str:
    if math.isnan(count):
        return "unknown"
    if math.isinf(count):
        return "it grows without limit"
    return f"about {format_bytes(count)} on all replicas together, once the limits are full" if count else "none"
