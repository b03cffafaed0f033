"""The table of groups and the topics that they read."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kafka_headroom.model.forecast.consumer import Cause, Doubt, Risk, State
from kafka_headroom.model.forecast.snapshot import Pairs
from kafka_headroom.report.far_off import is_far_off
from kafka_headroom.report.json_text import number
from kafka_headroom.report.pages.listing import PAGE_SIZE, Json, Query, paged, searched
from kafka_headroom.report.pages.nearest import nearest

Row = Callable[[Pairs, int], Json]

_CAUSE_WORDS = {  # as in the JSON, in the settings and on the page
    Cause.TIME: "time retention.ms",
    Cause.SIZE: "size limit retention.bytes",
    Cause.TOMBSTONES: "tombstones tombstone life delete.retention.ms",
    Cause.OFFSETS: "offsets commit life expiry",
}
_NAME_COLUMNS = {"group": 0, "topic": 1}


def number_or_infinite(value: float) -> float | str | None:
    """Unlike the public JSON, the pages tell never from unknown."""
    return "infinite" if value == math.inf else number(value)


def of_owner(pairs: Pairs, indexes: Sequence[int], query: Query) -> Sequence[int]:
    owner = query.get("owner")
    return [index for index in indexes if pairs.names[index][2] == owner] if owner else indexes


def risk_counts(pairs: Pairs, indexes: Sequence[int] | None = None) -> dict[str, int]:
    chosen = pairs.riskiest_first if indexes is None else np.array(indexes, np.int64)
    counts = np.bincount(pairs.risk[chosen], minlength=len(Risk))
    return {risk.label: int(counts[risk]) for risk in Risk}


def pairs_page(
    pairs: Pairs, indexes: Sequence[int], query: Query, size: int = PAGE_SIZE, row: Row | None = None
) -> Json:
    """`indexes` come nearest deadline first, which also breaks ties."""
    if risks := [risk for risk in Risk if risk.label == query.get("risk")]:
        wanted = (pairs.risk == risks[0]).tolist()
        indexes = [index for index in indexes if wanted[index]]
    found = _searched(pairs, indexes, query)
    ordered = _sorted(pairs, found, query.get("sort", ""), descending=query.get("order") == "down")
    return paged(ordered, query.get("page"), lambda index: (row or pair_json)(pairs, index), size)


def pair_json(pairs: Pairs, index: int) -> Json:
    consumer = pairs.consumer(index)
    (code,) = nearest(pairs, np.array([index])).cause.tolist()
    cause = None if code < 0 else Cause(code)
    worst = None if cause is None else consumer.causes.get(cause)
    without_cause = math.inf if consumer.risk == Risk.OK else math.nan  # no limit, unless something is unknown
    time_to_loss = worst.time_to_loss_seconds if worst else without_cause
    return {
        "group": consumer.group,
        "topic": consumer.topic,
        "owner": consumer.owner,
        "state": consumer.state.label,
        "risk": consumer.risk.label,
        "stale": consumer.stale,
        "why_unknown": consumer.why_unknown.sentence,
        "uncommitted_partitions": consumer.uncommitted_partitions,
        "left_behind": consumer.left_behind,
        "lag_offsets": consumer.lag_offsets,
        "lag_seconds": number(consumer.lag_seconds),
        "lost_offsets": consumer.lost_offsets,
        "cause": None if cause is None else cause.label,
        "partition": worst.partition if worst else None,
        "headroom": number_or_infinite(worst.headroom_seconds if worst else without_cause),
        # A deadline keeps running while the pair cannot be seen, but "never" was true only of a pace that was seen.
        "time_to_loss": number(time_to_loss) if consumer.stale else number_or_infinite(time_to_loss),
        "far_off": bool(worst and math.isfinite(time_to_loss) and is_far_off(time_to_loss, worst.headroom_seconds)),
        "expired": consumer.why_unknown is Doubt.EXPIRED,
        "window": number(worst.window_seconds) if worst else None,
        "used_ratio": number(worst.used_ratio) if worst else None,
    }


def first_unread_ages(pairs: Pairs, indexes: Sequence[int]) -> dict[tuple[str, int], float]:
    """By group and partition, for the one partition of each pair whose age the forecast gives."""
    deadlines = pairs.deadlines
    ages = deadlines.window[Cause.TIME] - deadlines.headroom[Cause.TIME]
    return {
        (pairs.names[index][0], int(deadlines.partition[Cause.TIME, index])): float(ages[index])
        for index in indexes
        if math.isfinite(ages[index]) and not pairs.stale[index]
    }


def _searched(pairs: Pairs, indexes: Sequence[int], query: Query) -> Sequence[int]:
    if not query.get("q"):
        return indexes
    causes = dict(zip(indexes, nearest(pairs, np.array(indexes, np.int64)).cause.tolist(), strict=True))
    states, words = (
        [state.label.replace("_", " ") for state in State],
        {int(key): it for key, it in _CAUSE_WORDS.items()},
    )
    return searched(indexes, query, lambda at: [*pairs.names[at], words.get(causes[at]), states[pairs.state[at]]])


def _sorted(pairs: Pairs, indexes: Sequence[int], by: str, *, descending: bool) -> Sequence[int]:
    if by in _NAME_COLUMNS:
        column = _NAME_COLUMNS[by]
        return sorted(indexes, key=lambda index: str(pairs.names[index][column]).casefold(), reverse=descending)
    chosen = np.array(indexes, dtype=np.int64)
    if by == "lag":
        keys = np.where(pairs.stale, np.nan, pairs.lag_seconds)[chosen]
    elif by in ("headroom", "loss"):
        seconds = pairs.deadlines.headroom if by == "headroom" else pairs.deadlines.time_to_loss
        cause = nearest(pairs, chosen).cause
        unlimited = (cause < 0) & (pairs.risk[chosen] == Risk.OK)
        keys = np.where(unlimited, np.inf, np.where(cause < 0, np.nan, seconds[cause, chosen]))
    else:
        return indexes[::-1] if descending else indexes
    # NaN sorts last either way, so that what is unknown never heads a list of figures.
    return list(chosen[np.argsort(-keys if descending else keys, kind="stable")].tolist())
