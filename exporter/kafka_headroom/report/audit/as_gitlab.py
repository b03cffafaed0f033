"""GitLab's Code Quality report, which a merge request shows on its lines."""

from hashlib import blake2b
from typing import Any

from kafka_headroom.model.audit.definition import Location
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.report.audit.audit_report import AuditReport, in_full, nominal_location, repository_path
from kafka_headroom.text.printable import printable

_SEVERITIES = {Level.ERROR: "critical", Level.WARNING: "minor", Level.INFO: "info"}


def audit_gitlab(report: AuditReport) -> list[dict[str, Any]]:
    issues = [_issue("unreadable", "blocker", entry.message, entry.location) for entry in report.result.unreadable]
    for each in report.listed:
        location = each.location or nominal_location(each)
        issues.append(_issue(each.check, _SEVERITIES[each.level], " ".join(in_full(each)), location, each.fingerprint))
    return issues + [_issue("unread", "info", f"Not judged: {file.reason}.", file.location) for file in report.unread]


def _issue(check: str, severity: str, text: str, location: Location, fingerprint: str = "") -> dict[str, Any]:
    path = repository_path(location.path)
    return {
        "description": printable(text),
        "check_name": check,
        "fingerprint": fingerprint or blake2b(repr((check, path, text)).encode(), digest_size=8).hexdigest(),
        "severity": severity,
        "location": {"path": path, "lines": {"begin": max(1, location.line)}},
    }
