"""One group's page: the result of `group`, a screenful at a time."""

from collections.abc import Sequence

from kafka_headroom.advice.group.look import pairs_of
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.group_table import steps, without_advice
from kafka_headroom.report.losses_json import Ledger
from kafka_headroom.report.pages.listing import Json, Query, paged
from kafka_headroom.report.pages.losses import incidents_page
from kafka_headroom.report.pages.pairs import pairs_page
from kafka_headroom.report.status_table import caught_up_in

_PARTITIONS = 20
_INCIDENTS = 5


def group_page(
    group: Json, snapshot: Snapshot, losses: Sequence[Loss], ledger: Ledger, query: Query, now: float
) -> Json:
    pairs = pairs_page(snapshot.pairs, pairs_of(group["group"], snapshot), query)
    by_topic = {each["topic"]: each for each in group["consumers"]}
    for row in pairs["rows"]:
        own = by_topic[row["topic"]]
        row["speed"] = {"read": own["read_rate"], "written": own["write_rate"], "caught_up_in": caught_up_in(own)}
    partitions = group["partitions"]
    return {
        **{key: group[key] for key in ("owner", "contact", "error")},
        "pairs": pairs,
        "steps": list(steps(group["advice"])),
        "verdict": None if group["advice"] else without_advice(group),
        "partitions": None if partitions is None else paged(partitions, query.get("from"), dict, _PARTITIONS),
        "losses": incidents_page(losses, losses, ledger, None, now, _INCIDENTS),
    }
