"""The findings, worst first, each with the command that applies its fix."""

from collections.abc import Sequence
from dataclasses import asdict

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.model.audit.finding import AuditResult, Finding, Level
from kafka_headroom.report.audit.as_json import finding_json
from kafka_headroom.report.pages.listing import Json, Query, paged, searched
from kafka_headroom.report.plan_commands import Target


def level_counts(audit: AuditResult) -> dict[str, int]:
    return {level.value: sum(finding.level is level for finding in audit.findings) for level in Level}


def findings_page(audit: AuditResult, target: Target | None, query: Query) -> Json:
    findings = [finding for finding in audit.findings if query.get("level", finding.level) == finding.level]
    findings = [finding for finding in findings if query.get("owner", finding.owner) == finding.owner]
    found = searched(findings, query, lambda each: [each.label, each.check, each.owner, each.message])
    return {
        "findings": findings_listing(found, target, query.get("page")),
        "owners": sorted({finding.owner for finding in audit.findings if finding.owner}),
        "suppressed": audit.suppressed,
        "skipped": list(map(asdict, audit.skipped)),
    }


def findings_listing(findings: Sequence[Finding], target: Target | None, page: str | None = None) -> Json:
    def row(finding: Finding) -> Json:
        # A finding with a location is about a file, and the fix belongs there.
        command = target and finding.topic and not finding.location and target.alter(finding.topic, finding.fix)
        check = CHECKS.get(finding.check)
        advice = {"why": check and check.why, "advice": check and check.fix}
        return {**finding_json(finding), **advice, "command": command or None}

    return paged(sorted(findings, key=lambda finding: finding.level.rank), page, row)
