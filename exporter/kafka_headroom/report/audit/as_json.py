"""The result of `audit` and of /api/v1/findings."""

from typing import Any

from kafka_headroom.model.audit.definition import Location, Setting, TopicDefinition
from kafka_headroom.model.audit.finding import AuditResult, Finding
from kafka_headroom.model.cluster.kafka_settings import parse_integer
from kafka_headroom.report.json_text import SCHEMA


def audit_json(result: AuditResult) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "topics": [_topic(topic) for topic in result.topics],
        "findings": [finding_json(finding) for finding in result.findings],
        "suppressed": result.suppressed,
        "skipped": [{"check": skip.check, "count": skip.count, "reason": skip.reason} for skip in result.skipped],
        "unread": [
            {"path": file.location.path, "reason": file.reason, "changed": file.digest is not None}
            for file in result.unread
        ],
    }


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.check,
        "level": finding.level.value,
        "topic": finding.topic,
        "cluster": finding.cluster,
        "owner": finding.owner,
        "message": finding.message,
        "fix": dict(finding.fix),
        "location": _location(finding.location),
        "fingerprint": finding.fingerprint,
    }


def _topic(topic: TopicDefinition) -> dict[str, Any]:
    return {
        "name": topic.name,
        "cluster": topic.cluster,
        "partitions": _count(topic.partitions),
        "replication_factor": _count(topic.replication_factor),
        "configs": None if topic.configs_opaque else {key: setting.value for key, setting in topic.configs.items()},
        "location": _location(topic.location),
    }


def _count(setting: Setting | None) -> int | None:
    """-1 asks for the broker's default, which is not known."""
    count = parse_integer(setting.value or "") if setting else None
    return None if count is None or count < 0 else count


def _location(location: Location | None) -> dict[str, Any] | None:
    return {"path": location.path, "line": location.line} if location else None
