"""An audit's result with what its readers need around it, and the wording that the formats share."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.audit import NOT_ASKED
from kafka_headroom.audit.engine.check import Needs
from kafka_headroom.model.audit.definition import Location, TopicDefinition
from kafka_headroom.model.audit.finding import AuditResult, Finding, Level
from kafka_headroom.text.units import plural


@dataclass(frozen=True)
class AuditReport:
    result: AuditResult
    texts: Mapping[str, str] = field(default_factory=dict)  # of the files that were read, by path
    files_skipped: int = 0
    show_info: bool = False
    fail_on: str = "error"

    @property
    def listed(self) -> list[Finding]:
        return [finding for finding in self.result.findings if self.show_info or finding.level is not Level.INFO]

    def tally(self) -> str:
        counts = Counter(finding.level for finding in self.result.findings)
        parts = [plural(counts[level], level.value) for level in (Level.ERROR, Level.WARNING)]
        if counts[Level.INFO]:
            parts.append(f"{counts[Level.INFO]:,} info" + ("" if self.show_info else " (--show-info lists them)"))
        if self.result.suppressed:
            parts.append(f"{self.result.suppressed:,} suppressed")
        return ", ".join(parts) + "."

    def coverage(self) -> list[str]:
        """What was read, and what could not be checked."""
        result = self.result
        read = f"Read {plural(len(result.topics), 'topic')}"
        if self.texts or self.files_skipped or result.unreadable:
            broken = len({entry.location.path for entry in result.unreadable})
            read += f" in {plural(len(self.texts), 'file')}"
            read += f"; {plural(broken, 'file')} could not be read" if broken else ""
            read += f"; skipped {plural(self.files_skipped, 'other file')}" if self.files_skipped else ""
        unknown = sum(map(_has_unknowns, result.topics))
        lines = [f"{read}; {plural(unknown, 'topic')} with unknown values." if unknown else f"{read}."]

        by_reason: dict[str, Counter[str]] = {}
        for skip in result.skipped:
            by_reason.setdefault(skip.reason, Counter())[skip.check] += skip.count
        for reason, checks in sorted(by_reason.items()):
            which = ", ".join(checks) if len(checks) <= 2 else f"{len(checks)} checks"
            counts = set(checks.values())
            extent = "" if reason in NOT_ASKED else f" on {'up to ' * (len(counts) > 1)}{plural(max(counts), 'topic')}"
            lines.append(f"Skipped {which}{extent}: {reason}.")
        return lines


def _has_unknowns(topic: TopicDefinition) -> bool:
    settings = (topic.partitions, topic.replication_factor, *topic.configs.values())
    return topic.name is None or not topic.configs_complete or any(each and each.value is None for each in settings)


def grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Those that share a level, a check and a fix; the worst first."""
    groups: dict[object, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.level.rank):
        groups.setdefault((finding.level, finding.check, *finding.fix.items()), []).append(finding)
    return list(groups.values())


def place(location: Location | None) -> str:
    return f"{location.path}:{location.line}" if location else ""


def headline(finding: Finding) -> str:
    return finding.message if finding.label is None else f"{finding.label}: {finding.message}"


def prose(markdown: str) -> str:
    """A check's explanation for plain text."""
    return markdown.replace("`", "").replace("[role](#roles)", "role")


def settings_to_apply(finding: Finding) -> str:
    return ", ".join(f"remove {key}" if value is None else f"set {key}={value}" for key, value in finding.fix.items())


def fix_words(finding: Finding) -> str:
    advice = prose(CHECKS[finding.check].fix)
    said = all(f"{key}={value}" in advice for key, value in finding.fix.items())
    return advice if said else f"{advice} Here: {settings_to_apply(finding)}."


def approval(finding: Finding) -> str | None:
    """The entry for `approve` in the settings file that accepts this change and no other."""
    if CHECKS[finding.check].needs is not Needs.CHANGE or finding.level is not Level.ERROR or finding.label is None:
        return None
    values = {"topic": finding.label, "cluster": finding.cluster, "change": finding.subject, "reason": ""}
    fields = "".join(f", {key}: {json.dumps(value)}" for key, value in values.items() if value is not None)
    return f"{{check: {finding.check}{fields}}}"


def in_full(finding: Finding) -> list[str]:
    """For the formats that show each finding alone."""
    lines = [headline(finding), f"Why: {prose(CHECKS[finding.check].why)}", f"Fix: {fix_words(finding)}"]
    if entry := approval(finding):
        lines.append(f"If it is meant, add to approve in the settings file, with a reason: {entry}")
    return lines
