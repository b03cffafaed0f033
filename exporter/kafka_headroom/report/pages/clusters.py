"""The first page of an exporter with `clusters`: the pairs of all of them in one table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from kafka_headroom.model.forecast.snapshot import Deadlines, Pairs, Snapshot
from kafka_headroom.report.pages.groups import page_of_pairs
from kafka_headroom.report.pages.listing import Json, Query
from kafka_headroom.report.pages.pairs import pair_json


def joint_summary(summaries: Mapping[str, Json]) -> Json:
    """Each cluster has its own age, which its rows carry."""
    each = summaries.values()
    totals: dict[str, Counter[str]] = {"risks": Counter(), "levels": Counter()}
    for key, total in totals.items():
        for summary in each:
            total.update(summary.get(key) or {})
    return {
        "version": next(iter(each))["version"],
        "interval": min(summary["interval"] for summary in each),
        "polls": sum(summary["polls"] for summary in each),
        "up": all(summary["up"] for summary in each),
        "unknown": [unknown for summary in each for unknown in summary.get("unknown", ())],
        "losses": sum(summary.get("losses", 0) for summary in each),
        **{key: total or None for key, total in totals.items()},
        "clusters": [{"name": name} | summary for name, summary in summaries.items()],
    }


def joint_groups(snapshots: Sequence[Snapshot], query: Query, now: float) -> Json:
    pairs = _joined([each.pairs for each in snapshots])
    source = np.repeat(np.arange(len(snapshots)), [len(each.pairs.names) for each in snapshots])
    ages = np.array([max(0, now - each.time) for each in snapshots])[source]
    # Their polls are not at the same time, so each deadline is counted from now.
    from_now = replace(pairs.deadlines, time_to_loss=np.maximum(pairs.deadlines.time_to_loss - ages, 0))

    def row(pairs: Pairs, index: int) -> Json:
        return pair_json(pairs, index) | {"cluster": snapshots[source[index]].cluster, "age": float(ages[index])}

    return page_of_pairs(replace(pairs, deadlines=from_now), query, row)


def _joined(parts: Sequence[Pairs]) -> Pairs:
    """One after the other, so `riskiest_first` is in order only within each."""
    firsts = np.cumsum([0, *(len(part.names) for part in parts)])
    columns: dict[str, Any] = {
        "names": [name for part in parts for name in part.names],
        "deadlines": Deadlines(*(_column([part.deadlines for part in parts], each.name) for each in fields(Deadlines))),
    }
    for name in ("riskiest_first", "departed"):
        columns[name] = np.concatenate(
            [getattr(part, name) + first for part, first in zip(parts, firsts, strict=False)]
        )
    return Pairs(
        **columns, **{each.name: _column(parts, each.name) for each in fields(Pairs) if each.name not in columns}
    )


def _column(parts: Sequence[object], name: str) -> Any:
    return np.concatenate([getattr(part, name) for part in parts], axis=-1)
