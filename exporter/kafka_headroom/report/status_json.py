"""The result of `status` and of /api/v1/status."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.model.forecast.consumer import Cause, Doubt, Risk, State
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.report.json_text import SCHEMA, number
from kafka_headroom.text.units import format_time

_AMOUNTS = (
    "lag_offsets",
    "lag_seconds",
    "lost_offsets",
    "uncommitted_partitions",
    "read_rate",
    "write_rate",
    "catch_up_seconds",
)
_NO_DEADLINE = dict.fromkeys(("partition", "headroom_seconds", "time_to_loss_seconds", "used_ratio"))


def status_json(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "cluster_id": snapshot.cluster_id,
        "time": format_time(snapshot.time),
        "error": snapshot.error,
        "consumers": consumers_json(snapshot, snapshot.pairs.riskiest_first),
        "unknown": [
            {
                **_named(snapshot),
                "kind": each.kind.value,
                "count": each.count,
                "reason": each.reason,
                "withheld": each.withheld,
            }
            for each in snapshot.unknown
        ],
    }


def _named(snapshot: Snapshot) -> dict[str, str]:
    return {} if snapshot.cluster is None else {"cluster": snapshot.cluster}


def consumers_json(snapshot: Snapshot, chosen: Ints | Sequence[int]) -> list[dict[str, Any]]:
    """From whole columns, which is several times faster than a Consumer for each pair."""
    pairs, order, named = snapshot.pairs, np.asarray(chosen, np.int64), _named(snapshot)
    states, risks = [state.label for state in State], [risk.label for risk in Risk]
    cause_names, doubts = {int(cause): cause.label for cause in Cause}, [doubt.sentence for doubt in Doubt]
    columns = (pairs.state, pairs.risk, pairs.stale, pairs.last_active, pairs.cause, pairs.why_unknown)
    # The columns of a stale pair hold its last amounts, which the metrics go on serving. They are not known now.
    amounts = np.where(pairs.stale, np.nan, [getattr(pairs, name) for name in _AMOUNTS])
    consumers = []
    for index, causes, state, risk, stale, last_active, worst, doubt, *figures in zip(
        order.tolist(),
        _causes(pairs, order),
        *(column[order].tolist() for column in (*columns, *amounts)),
        strict=True,
    ):
        group, topic, owner = pairs.names[index]
        consumers.append(
            {
                **named,
                "group": group,
                "topic": topic,
                "owner": owner,
                "state": states[state],
                "risk": risks[risk],
                "stale": stale,
                "why_unknown": doubts[doubt],
                "last_active": None if math.isnan(last_active) else format_time(last_active),
                **dict(zip(_AMOUNTS, map(number, figures), strict=True)),
                "cause": cause_names.get(worst),
                **causes.get(cause_names.get(worst), _NO_DEADLINE),
                "causes": causes,
            }
        )
    return consumers


def _causes(pairs: Pairs, order: Ints) -> list[dict[str, Any]]:
    deadlines = pairs.deadlines
    tables = (deadlines.partition, deadlines.headroom, deadlines.time_to_loss, deadlines.used_ratio)
    causes: list[dict[str, Any]] = [{} for _ in order]
    for cause in Cause:
        (places,) = deadlines.applies[cause, order].nonzero()
        label, columns = cause.label, [table[cause, order[places]].tolist() for table in tables]
        for place, partition, headroom, time_to_loss, used_ratio in zip(places.tolist(), *columns, strict=True):
            causes[place][label] = {
                "partition": None if partition < 0 else partition,
                "headroom_seconds": number(headroom),
                "time_to_loss_seconds": number(time_to_loss),
                "used_ratio": number(used_ratio, 6),
            }
    return causes
