"""An audit's result with what its readers need around it, and the wording that the formats share."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.audit import NOT_ASKED
from kafka_headroom.audit.engine.check import Needs
from kafka_headroom.audit.engine.path_rules import plain_path
from kafka_headroom.model.audit.definition import Location, TopicDefinition
from kafka_headroom.model.audit.finding import AuditResult, Finding, Level, Unread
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

    @property
    def unread(self) -> list[Unread]:
        """The files that were not judged, apart from those that a finding or an error names."""
        named = {each.location for each in self.result.unreadable}
        named |= {each.location for each in self.result.findings if each.location and CHECKS[each.check].on_unread}
        return [file for file in self.result.unread if file.location not in named]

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
            read += f"; {plural(unread, 'file')} not judged" if (unread := len(result.unread) - broken) > 0 else ""
            read += f"; skipped {plural(self.files_skipped, 'other file')}" if self.files_skipped else ""
        unknown = sum(map(_has_unknowns, result.topics))
        lines = [f"{read}; {plural(unknown, 'topic')} with unknown values." if unknown else f"{read}."]

        skips: dict[str, Counter[str]] = {}
        for skip in result.skipped:
            skips.setdefault(skip.reason, Counter())[skip.check] += skip.count
        for reason, checks in sorted(skips.items()):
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


def repository_path(path: str) -> str:
    """From the root of the repository, as code hosts want it; as it is, outside one."""
    file = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would follow links)
    root = _repository_of(file.parent)
    return file.relative_to(root).as_posix() if root and path != "-" else plain_path(path)


@cache
def _repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)  # noqa: PTH110


def nominal_location(finding: Finding) -> Location:
    """Code hosts refuse a result without a file, so one about a cluster gets a path that names its topic."""
    parts = ("kafka", finding.cluster, finding.label or finding.check)
    return Location("/".join(re.sub(r"[^\w.-]|^\.", "_", part) for part in parts if part), 1)


def by_reason(files: Sequence[Unread]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for file in files:
        paths.setdefault(file.reason, []).append(file.location.path)
    return paths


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
    if CHECKS[finding.check].needs is not Needs.CHANGE or finding.level is not Level.ERROR:
        return None
    file = plain_path(finding.location.path) if finding.location and finding.label is None else None
    if finding.label is None and file is None:
        return None
    values = {
        "topic": finding.label,
        "files": file,
        "cluster": finding.cluster,
        "change": finding.subject,
        "reason": "",
    }
    fields = "".join(f", {key}: {json.dumps(value)}" for key, value in values.items() if value is not None)
    return f"{{check: {finding.check}{fields}}}"


def in_full(finding: Finding) -> list[str]:
    """For the formats that show each finding alone."""
    lines = [headline(finding), f"Why: {prose(CHECKS[finding.check].why)}", f"Fix: {fix_words(finding)}"]
    if entry := approval(finding):
        lines.append(f"If it is meant, add to approve in the settings file, with a reason: {entry}")
    return lines
