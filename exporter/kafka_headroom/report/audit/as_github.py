"""Workflow commands, which GitHub Actions shows on the lines of a pull request."""

from collections.abc import Sequence

from kafka_headroom.model.audit.definition import Location
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.report.audit.audit_report import AuditReport, in_full, repository_path
from kafka_headroom.text.printable import printable

_COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.INFO: "notice"}
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def audit_github(report: AuditReport) -> str:
    lines = [_annotation("error", "unreadable", entry.location, [entry.message]) for entry in report.result.unreadable]
    lines += [_annotation(_COMMANDS[each.level], each.check, each.location, in_full(each)) for each in report.listed]
    lines += [f"Not judged: {printable(f'{file.location.path}: {file.reason}')}." for file in report.unread]
    return "".join(f"{line}\n" for line in [*lines, report.tally(), *map(printable, report.coverage())])


def _annotation(command: str, title: str, location: Location | None, lines: Sequence[str]) -> str:
    properties = {}
    if location and location.path != "-":
        properties = {"file": repository_path(location.path), "line": str(location.line)}
    properties["title"] = title
    spelled = ",".join(f"{key}={printable(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{command} {spelled}::" + "%0A".join(printable(line).replace("%", "%25") for line in lines)
