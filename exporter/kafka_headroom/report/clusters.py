"""The results of several clusters as one."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from operator import itemgetter
from typing import Any

from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.report.json_text import SCHEMA

Json = Mapping[str, Any]

_RANKS = {risk.label: int(risk) for risk in Risk}


def without_a_poll(error: str) -> Json:
    """Stands for the status of a cluster that has none."""
    return {"cluster_id": None, "time": None, "error": error, "consumers": [], "unknown": []}


def joint_status(statuses: Mapping[str, Json]) -> dict[str, Any]:
    """`error` is set if any cluster failed, so that a reader who knows only of one cannot miss it."""
    clusters = [
        {"cluster": name, **{key: each[key] for key in ("cluster_id", "time", "error")}}
        for name, each in statuses.items()
    ]
    return {
        "schema": SCHEMA,
        "cluster_id": None,
        "time": min((each["time"] for each in clusters if each["time"]), default=None),
        "error": "; ".join(f"{each['cluster']}: {each['error']}" for each in clusters if each["error"]) or None,
        "clusters": clusters,
        "consumers": list(heapq.merge(*(each["consumers"] for each in statuses.values()), key=_riskiest_first)),
        "unknown": [unknown for each in statuses.values() for unknown in each["unknown"]],
    }


def joint_losses(ledgers: Iterable[Iterable[Json]], limit: int | None) -> Iterator[Json]:
    """Newest first, as each ledger is. Times in RFC 3339 sort as text."""
    rows = heapq.merge(*ledgers, key=itemgetter("last_seen"), reverse=True)
    return islice(rows, limit and min(limit, 2**62))


def _riskiest_first(consumer: Json) -> tuple[int, bool, float, float]:
    """As within one cluster. Null is never or unknown, and only a pair without a pace goes by its headroom."""

    def least(key: str) -> float:
        return min((each[key] for each in consumer["causes"].values() if each[key] is not None), default=math.inf)

    soonest, headroom = least("time_to_loss_seconds"), least("headroom_seconds")
    deadline = headroom if soonest == math.inf and consumer["state"] == "active" else soonest
    return _RANKS[consumer["risk"]], consumer["last_active"] is None, deadline, headroom
