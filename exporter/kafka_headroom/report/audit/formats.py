"""Prints an audit's report in the format that was asked for."""

import sys
from collections.abc import Callable
from typing import Any

from kafka_headroom.report.audit.as_github import audit_github
from kafka_headroom.report.audit.as_gitlab import audit_gitlab
from kafka_headroom.report.audit.as_json import audit_json
from kafka_headroom.report.audit.as_junit import audit_junit
from kafka_headroom.report.audit.as_markdown import audit_markdown
from kafka_headroom.report.audit.as_sarif import audit_sarif
from kafka_headroom.report.audit.as_table import print_audit
from kafka_headroom.report.audit.audit_report import AuditReport
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.terminal import console

_TEXTS = {"github": audit_github, "junit": audit_junit, "markdown": audit_markdown}
_DOCUMENTS: dict[str, Callable[[AuditReport], Any]] = {
    "json": lambda report: audit_json(report.result),
    "sarif": audit_sarif,
    "gitlab": audit_gitlab,
}
_MOST_INDENTED = 1000  # indenting takes the slow encoder, and nobody reads more


def print_report(report: AuditReport, form: str) -> None:
    if form == "table":
        print_audit(console(), report)
    elif form in _TEXTS:
        sys.stdout.write(_TEXTS[form](report))
    else:
        document = _DOCUMENTS[form](report)
        sys.stdout.write(to_json(document, indent=2 if len(report.result.topics) <= _MOST_INDENTED else None))
