"""What `explain` and `plan` say, for a topic's page."""

from dataclasses import replace

from kafka_headroom.advice.explain.explanation import Explanation
from kafka_headroom.advice.plan.plan import Plan
from kafka_headroom.report.pages.findings import findings_listing
from kafka_headroom.report.pages.listing import Json
from kafka_headroom.report.plan import change_lines, impact_lines
from kafka_headroom.report.plan_commands import Target

_GROUPS_NAMED = 20


def explanation_page(explanation: Explanation) -> Json:
    reasons = [
        {key: getattr(reason, key) for key in ("name", "certainty", "evidence", "remedy")} | {"fix": dict(reason.fix)}
        for reason in explanation.reasons
        if not reason.by_design
    ]
    return {
        "reasons": reasons,
        "all_clear": explanation.all_clear,
        "unseen": list(explanation.unseen),
    }


def plan_page(plan: Plan, target: Target | None) -> Json:
    """The findings are about a change that has not been made, so they offer no fix to apply."""
    findings = findings_listing([replace(finding, fix={}) for finding in plan.findings], None)
    return {
        "change": list(change_lines(plan)),
        "impact": list(impact_lines(plan.impact, _GROUPS_NAMED, complete=not plan.missing)),
        "missing": list(plan.missing),
        "notes": [*plan.notes, *plan.steps],
        "findings": findings["rows"],
        "apply": target and target.alter(plan.topic, plan.changes),
        "undo": target and target.alter(plan.topic, plan.undoing),
    }
