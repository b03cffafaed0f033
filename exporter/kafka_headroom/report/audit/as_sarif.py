"""SARIF 2.1.0, which code scanning services read."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from kafka_headroom import __version__
from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.check import Check
from kafka_headroom.model.audit.definition import Location
from kafka_headroom.model.audit.finding import Finding, Level
from kafka_headroom.report.audit.audit_report import (
    AuditReport,
    approval,
    fix_words,
    headline,
    nominal_location,
    prose,
    repository_path,
)
from kafka_headroom.text.printable import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Level.ERROR: "error", Level.WARNING: "warning", Level.INFO: "note"}
# In a message, brackets make a link and braces a placeholder.
_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})
_INDEX = {name: index for index, name in enumerate(CHECKS)}


def audit_sarif(report: AuditReport) -> dict[str, Any]:
    notifications = [
        {"level": "error", "message": _message(entry.message), "locations": [_physical(entry.location)]}
        for entry in report.result.unreadable
    ]
    complete = not notifications and not any(CHECKS[finding.check].on_unread for finding in report.listed)
    notifications += [
        {"level": "note", "message": _message(f"Not judged: {file.reason}."), "locations": [_physical(file.location)]}
        for file in report.unread
    ]
    run = {
        "tool": {"driver": {"name": "kafka-headroom", "version": __version__, "rules": [*map(_rule, CHECKS.values())]}},
        "invocations": [{"executionSuccessful": complete, "toolExecutionNotifications": notifications}],
        "results": [_result(finding) for finding in report.listed],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(check: Check) -> dict[str, Any]:
    return {
        "id": check.name,
        "shortDescription": {"text": check.name.replace("-", " ").capitalize()},
        "fullDescription": {"text": prose(check.what)},
        "help": {"text": prose(f"{check.why} {check.fix}"), "markdown": f"{check.why}\n\n**Fix:** {check.fix}"},
        "defaultConfiguration": {"enabled": check.on_by_default, "level": _LEVELS[check.level]},
    }


def _result(finding: Finding) -> dict[str, Any]:
    location = _physical(finding.location or nominal_location(finding))
    if finding.label is not None:
        location["logicalLocations"] = [{"name": finding.label, "kind": "resource"}]
    entry = approval(finding)
    return {
        "ruleId": finding.check,
        "ruleIndex": _INDEX[finding.check],
        "level": _LEVELS[finding.level],
        "message": _message(f"{headline(finding)} {fix_words(finding)}" + (f" Or approve: {entry}" if entry else "")),
        "locations": [location],
        "partialFingerprints": {
            "primaryLocationLineHash": finding.fingerprint,
            "kafkaHeadroom/v1": finding.fingerprint,
        },
    }


def _message(text: str) -> dict[str, str]:
    return {"text": printable(text).translate(_ESCAPES)}


def _physical(location: Location) -> dict[str, Any]:
    path = repository_path(location.path)
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": max(1, location.line)}}}
