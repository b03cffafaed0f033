"""Markdown for a job summary or a comment on a pull request."""

import re
from collections.abc import Sequence

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.model.audit.finding import Touched
from kafka_headroom.report.audit.audit_report import AuditReport, approval, by_reason, grouped, place, settings_to_apply
from kafka_headroom.text.printable import printable

_REPEATS = 50  # GitHub cuts comments and summaries short
_MOST_TOUCHED = 2000  # which keeps a job summary under GitHub's limit of 1 MiB
_COMMAND = re.compile(
    r"((?<![`\\])`(?:kafka-|terra|helm|kustomize|--|moved|removed|mappings|paths|var_files)[\w .:|/-]*`(?!`))"
)
_MARKUP = re.compile(r"[\\`*_\[\]|~#$!]|(?<=www)\.|:(?=\S)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})  # the last would mention someone


def audit_markdown(report: AuditReport) -> str:
    lines = ["## Kafka topic audit", "", f"**{report.tally()}**", ""]
    if report.result.unreadable:
        lines += ["### Could not be read", ""]
        lines += [f"- {_text(place(entry.location))}: {_text(entry.message)}" for entry in report.result.unreadable]
        lines.append("")
    for group in grouped(report.listed):
        first, check = group[0], CHECKS[group[0].check]
        lines += [f"### {first.level.value}: {check.name}", "", "| Topic | Where | Finding |", "|---|---|---|"]
        for finding in group[:_REPEATS]:
            where = place(finding.location) or finding.cluster or ""
            lines.append(f"| {_text(finding.label or '')} | {_text(where)} | {_prose(finding.message)} |")
        if len(group) > _REPEATS:
            lines.append(f"| and {len(group) - _REPEATS:,} more | | |")
        here = f" Here: {_text(settings_to_apply(first))}." if first.fix else ""
        lines += ["", check.why, "", f"**Fix:** {check.fix}{here}", ""]
        if entries := [f"- {_text(entry)}" for entry in map(approval, group[:_REPEATS]) if entry]:
            lines += ["If it is meant, add to `approve` in the settings file, with a reason:", "", *entries, ""]
    if report.result.touched is not None:
        lines += _touched(report.result.touched)
    if report.unread:
        lines += ["### Not judged", ""]
        for reason, paths in list(by_reason(report.unread).items())[:_REPEATS]:
            more = f" and {len(paths) - _REPEATS:,} more" if len(paths) > _REPEATS else ""
            lines.append(f"- {', '.join(map(_text, paths[:_REPEATS]))}{more}: {_prose(reason)}.")
        lines.append("")
    return "\n".join([*lines, " ".join(map(_text, report.coverage())), ""])


def _touched(topics: Sequence[Touched]) -> list[str]:
    if not topics:
        return ["No topic that could be read is changed.", ""]
    lines = ["### Topics in this change", "", "| Topic | Where | Change | Before | After |", "|---|---|---|---|---|"]
    for each in topics[:_MOST_TOUCHED]:
        topic = each.after or each.before
        assert topic
        name = topic.name or topic.identity or "(unknown)"
        if each.before and each.before.name not in (None, topic.name):
            name = f"{each.before.name}, now {name}"
        where = place(topic.location) + (f" with {topic.variant}" if topic.variant else "")
        before, after = (
            "<br>".join(_text(f"{key}: {sides[side]}") for key, sides in each.values.items() if sides[side])
            for side in (0, 1)
        )
        cluster = f" on {topic.cluster}" if topic.cluster else ""
        lines.append(f"| {_text(name + cluster)} | {_text(where)} | {each.note or 'altered'} | {before} | {after} |")
    if len(topics) > _MOST_TOUCHED:
        lines.append(f"| and {len(topics) - _MOST_TOUCHED:,} more | | | | |")
    return [*lines, ""]


def _prose(text: str) -> str:
    """Like `_text`, but a command in backticks is shown as code."""
    parts = _COMMAND.split(text)
    return "".join(part.replace("|", "\\|") if index % 2 else _text(part) for index, part in enumerate(parts))


def _text(text: str) -> str:
    """Shown as it is, never as markup, a link or a mention."""

    def escaped(found: re.Match[str]) -> str:
        before, after = found.string[found.start() - 1 : found.start()], found.string[found.end() : found.end() + 1]
        inert = (found[0] == "_" and before.isalnum() and after.isalnum()) or (found[0] == ":" and after.isdigit())
        return found[0] if inert else f"\\{found[0]}"

    return _MARKUP.sub(escaped, printable(text)).translate(_ENTITIES)
