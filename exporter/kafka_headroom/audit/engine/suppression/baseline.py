"""Findings that a team has accepted for now. An entry holds no line, so it survives edits and moves."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kafka_headroom.audit.engine.path_rules import plain_path
from kafka_headroom.model.audit.finding import AuditResult, Finding

VERSION = 1


class Entry(NamedTuple):
    check: str
    topic: str | None
    cluster: str | None
    subject: str
    path: str | None

    @classmethod
    def of(cls, finding: Finding) -> "Entry":
        path = plain_path(finding.location.path) if finding.location else None
        return cls(
            check=finding.check, topic=finding.label, cluster=finding.cluster, subject=finding.subject, path=path
        )

    def anywhere(self) -> "Entry":
        return self._replace(path=None)


def baseline_text(findings: Sequence[Finding]) -> str:
    """One entry to a line, sorted, so that a diff shows what was accepted."""
    lines = sorted(json.dumps(Entry.of(finding)._asdict()) for finding in findings)
    body = ",".join(f"\n  {line}" for line in lines)
    return f'{{"version": {VERSION}, "findings": [{body}\n]}}\n'


def parse_baseline(text: str) -> list[Entry]:
    """Raises ValueError with the cause."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply to be a baseline") from None
    if not isinstance(document, dict) or "version" not in document or not isinstance(document.get("findings"), list):
        raise ValueError('it is not a baseline, which has a "version" and a list of "findings"')
    if str(document["version"]) != str(VERSION):
        raise ValueError(f"it has version {document['version']!r}, and this release reads version {VERSION}")
    entries = []
    for number, entry in enumerate(document["findings"], 1):
        if not isinstance(entry, dict) or not all(isinstance(entry.get(key, 0), str | None) for key in Entry._fields):
            raise ValueError(f"finding {number} needs a text or null for each of {', '.join(Entry._fields)}")
        entries.append(Entry(*(entry[key] for key in Entry._fields)))
    return entries


def without_baseline(result: AuditResult, entries: Sequence[Entry]) -> AuditResult:
    """Each entry covers one finding: in its own file if it is still there, else wherever it moved to."""
    in_place = Counter(entries)
    elsewhere = [finding for finding in result.findings if not _take(in_place, Entry.of(finding))]
    moved = Counter(entry.anywhere() for entry in in_place.elements())
    new = [finding for finding in elsewhere if not _take(moved, Entry.of(finding).anywhere())]
    return replace(result, findings=new, suppressed=result.suppressed + len(result.findings) - len(new))


def _take(entries: Counter[Entry], entry: Entry) -> bool:
    if not entries[entry]:
        return False
    entries[entry] -= 1
    return True
