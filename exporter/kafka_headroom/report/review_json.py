"""The result of `review` and of /api/v1/review, and the same as CSV."""

from collections.abc import Iterator, Mapping
from typing import Any

from kafka_headroom.advice.review import Review, ReviewedTopic, Verdict
from kafka_headroom.audit.engine.subjects.values import RETENTION, RETENTION_BYTES, TOMBSTONES
from kafka_headroom.report.csv_text import csv_lines
from kafka_headroom.report.disks import disks_json
from kafka_headroom.report.json_text import SCHEMA, number

_FIRST_COLUMNS = ("topic", "owner", "size_bytes", "readers", "survives_seconds", "limited_by", "verdict")
_LIMITS = (RETENTION, RETENTION_BYTES, TOMBSTONES)
_LAST_COLUMNS = ("extra_disk_bytes", "group", "why_unknown")


def review_json(review: Review) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "downtime_seconds": number(review.downtime),
        "extra_disk_bytes": number(sum(topic.extra_disk_bytes for topic in review.topics), 0),
        "topics": [topic_json(topic) for topic in review.topics],
        "disks": disks_json(review.disks),
        "notes": list(review.notes),
        "unknown": [
            {"kind": each.kind.value, "count": each.count, "reason": each.reason, "withheld": each.withheld}
            for each in review.unknown
        ],
    }


def topic_json(topic: ReviewedTopic) -> dict[str, Any]:
    survival, known = topic.survival, topic.verdict is not Verdict.UNKNOWN
    return {
        "topic": topic.name,
        "owner": topic.owner,
        "size_bytes": number(topic.size_bytes, 0),
        "readers": survival.readers,
        "survives_seconds": number(survival.seconds, 0) if known else None,
        "limited_by": survival.cause.label if known and survival.cause is not None else None,
        "group": survival.group if known else None,
        "verdict": topic.verdict.value,
        "why_unknown": topic.doubt,
        "recommended": dict(topic.recommended),
        "extra_disk_bytes": number(topic.extra_disk_bytes, 0),
    }


def review_csv(review: Mapping[str, Any]) -> Iterator[str]:
    """From the JSON, with a column for each limit that may be recommended."""
    rows = (
        [
            *(topic[name] for name in _FIRST_COLUMNS),
            *(int(topic["recommended"][key]) if key in topic["recommended"] else None for key in _LIMITS),
            *(topic[name] for name in _LAST_COLUMNS),
        ]
        for topic in review["topics"]
    )
    return csv_lines([*_FIRST_COLUMNS, *(f"recommended.{key}" for key in _LIMITS), *_LAST_COLUMNS], rows)
