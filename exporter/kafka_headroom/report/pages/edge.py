"""Where in a log retention's limit lies. For drawing only: no deadline is taken from it."""

import math
from collections.abc import Iterable
from itertools import pairwise

from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.report.pages.listing import Json


def retention_edge(
    limits: Limits, start: int, end: int, size_bytes: int, ages: Iterable[tuple[int, float]]
) -> Json | None:
    """The offset before which records are past a limit, from the ages in seconds that are known at some offsets.

    It lies before `start` while the log has room to grow. None without a limit, or without the facts to place it.
    """
    if not 0 <= start < end:
        return None
    edges = {"time": _by_time(limits.retention_seconds, start, end, ages), "size": math.nan}
    if size_bytes > 0 and not limits.tiered:
        edges["size"] = end - (end - start) * limits.retention_bytes / size_bytes
    placed = [(offset, cause) for cause, offset in edges.items() if math.isfinite(offset)]
    if not placed:
        return None
    offset, cause = max(placed)
    return {"offset": round(offset), "cause": cause}


def _by_time(retention: float, start: int, end: int, ages: Iterable[tuple[int, float]]) -> float:
    known = sorted((offset, age) for offset, age in ages if start <= offset < end and math.isfinite(age))
    if not known:
        return math.nan
    first, oldest = known[0]
    if oldest <= retention:
        return end - (end - first) * retention / oldest if oldest > 0 else math.nan
    for (older, older_age), (newer, newer_age) in pairwise([*known, (end, 0.0)]):
        if newer_age <= retention:
            return older + (newer - older) * (older_age - retention) / (older_age - newer_age)
    return math.nan
