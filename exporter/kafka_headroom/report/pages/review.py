"""The page of `review`."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from kafka_headroom.advice.review import Review, Verdict
from kafka_headroom.model.audit.outage import room_left
from kafka_headroom.report.json_text import number
from kafka_headroom.report.pages.listing import Json, Query, paged, searched
from kafka_headroom.report.review_json import topic_json


def review_page(review: Review, query: Query) -> Json:
    """The disk is that of every topic reviewed, whatever the search and the verdict leave of them."""
    found = searched(review.topics, query, lambda topic: (topic.name, topic.owner, topic.survival.group))
    chosen = (
        [topic for topic in found if topic.verdict == query["verdict"]] if query.get("verdict") in [*Verdict] else found
    )
    counts = Counter(topic.verdict for topic in found)
    return {
        "downtime_seconds": review.downtime,
        "verdicts": {verdict.value: counts[verdict] for verdict in Verdict},
        "held": {
            each.value: _total([topic.size_bytes for topic in found if topic.verdict is each]) for each in Verdict
        },
        "extra_disk": _total([topic.extra_disk_bytes for topic in review.topics]),
        "room": room_left(review.disks),
        "would_fill": any(disk.would_fill for disk in review.disks),
        "notes": list(review.notes),
        "topics": paged(chosen, query.get("page"), topic_json),
    }


def _total(counts: Sequence[float]) -> dict[str, Any]:
    known = [count for count in counts if not math.isnan(count)]
    return {"bytes": number(sum(known), 0), "whole": len(known) == len(counts)}
