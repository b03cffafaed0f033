"""Markdown for a job summary or a comment on a pull request."""

import re

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.report.audit.audit_report import AuditReport, approval, grouped, place, settings_to_apply
from kafka_headroom.text.printable import printable

_REPEATS = 50  # GitHub cuts comments and summaries short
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
            lines.append(f"| {_text(finding.label or '')} | {_text(where)} | {_text(finding.message)} |")
        if len(group) > _REPEATS:
            lines.append(f"| and {len(group) - _REPEATS:,} more | | |")
        here = f" Here: {_text(settings_to_apply(first))}." if first.fix else ""
        lines += ["", check.why, "", f"**Fix:** {check.fix}{here}", ""]
        if entries := [f"- {_text(entry)}" for entry in map(approval, group[:_REPEATS]) if entry]:
            lines += ["If it is meant, add to `approve` in the settings file, with a reason:", "", *entries, ""]
    return "\n".join([*lines, " ".join(map(_text, report.coverage())), ""])


def _text(text: str) -> str:
    """Shown as it is, never as markup, a link or a mention."""

    def escaped(found: re.Match[str]) -> str:
        before, after = found.string[found.start() - 1 : found.start()], found.string[found.end() : found.end() + 1]
        inert = (found[0] == "_" and before.isalnum() and after.isalnum()) or (found[0] == ":" and after.isdigit())
        return found[0] if inert else f"\\{found[0]}"

    return _MARKUP.sub(escaped, printable(text)).translate(_ENTITIES)
