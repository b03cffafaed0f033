"""The ledger as incidents, latest first."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from kafka_headroom.model.forecast.loss import CHECK_FIRST, Certainty, Loss
from kafka_headroom.report.incidents import Incident, numbered, span_of_loss
from kafka_headroom.report.losses_json import Ledger
from kafka_headroom.report.pages.listing import PAGE_SIZE, Json, Query, paged, searched
from kafka_headroom.text.partitions import partitions_text
from kafka_headroom.text.units import parse_duration

_MOST_RANGES = 100
_MOST_CHOICES = 500
_RANGE_FIELDS = ("partition", "start_offset", "end_offset", "first_record_time", "last_record_time")


def losses_page(losses: Sequence[Loss], ledger: Ledger, query: Query, now: float) -> Json:
    found = filtered(losses, ledger, query, now)
    offsets = {
        certainty.value: sum(loss.end_offset - loss.start_offset for loss in found if loss.certainty is certainty)
        for certainty in Certainty
    }
    owned = {(loss.group, loss.topic, loss.owner): loss for loss in losses}.values()
    names = {
        "group": (loss.group for loss in owned),
        "topic": (loss.topic for loss in owned),
        "owner": filter(None, map(ledger.owner, owned)),
    }
    return {
        "losses": incidents_page(found, losses, ledger, query.get("page"), now),
        "offsets": offsets,
        "choices": {key: sorted(islice(dict.fromkeys(each), _MOST_CHOICES)) for key, each in names.items()},
        "check_first": CHECK_FIRST,
    }


def filtered(losses: Sequence[Loss], ledger: Ledger, query: Query, now: float) -> Sequence[Loss]:
    """`group`, `topic` and `owner` are whole names; `q` is a search."""
    since = -math.inf
    with suppress(ValueError):
        since = now - parse_duration(query.get("since", ""))

    @cache
    def chosen(group: str, topic: str, owner: str | None) -> bool:
        names = {"group": group, "topic": topic, "owner": owner}
        return all(name == query[key] for key, name in names.items() if query.get(key))

    found = losses
    if any(map(query.get, ("since", "group", "topic", "owner"))):
        found = [it for it in losses if it.last_seen >= since and chosen(it.group, it.topic, ledger.owner(it))]
    return searched(found, query, lambda loss: [loss.group, loss.topic, loss.cause, loss.certainty, ledger.owner(loss)])


def incidents_page(
    found: Sequence[Loss], every: Sequence[Loss], ledger: Ledger, page: str | None, now: float, size: int = PAGE_SIZE
) -> Json:
    incidents: dict[int, list[Loss]] = defaultdict(list)
    for number, loss in numbered(found, span_of_loss):
        incidents[number].append(loss)
    # Run after an earlier range's command, a later one's would skip that range again: all get the earliest.
    in_log = (loss for loss in every if loss.rewind_offset is not None)
    to_rewind = sorted(filter(ledger.needs_rewind, in_log), key=lambda loss: -loss.start_offset)
    earliest = {_place(loss): loss for loss in to_rewind}

    def row(losses: Sequence[Loss]) -> Json:
        places = sorted({_place(loss) for loss in losses if ledger.needs_rewind(loss)})
        return _incident(losses, ledger, now) | {"rewinds": [ledger.rewind(earliest[place]) for place in places]}

    return paged(list(incidents.values()), page, row, size)


def _incident(losses: Sequence[Loss], ledger: Ledger, now: float) -> Json:
    entries = list(ledger.entries(losses))
    incident = Incident.begun_by(entries[0])
    for entry in entries:
        incident.add(entry)
    entries.sort(key=lambda entry: (entry["partition"], entry["start_offset"]))
    shared = ("cluster_id", "group", "topic", "owner", "certainty", "cause", "status", "last_seen", "at_risk_since")
    return {
        **{key: getattr(incident, key) for key in (*shared, "first_record_time", "last_record_time")},
        "id": entries[0]["id"],
        "partitions": partitions_text(loss.partition for loss in losses),
        "offsets": incident.offsets.total(),
        "age_seconds": max(0, round(now - losses[0].last_seen)),
        "range_count": len(entries),
        "ranges": [{key: entry[key] for key in _RANGE_FIELDS} for entry in entries[:_MOST_RANGES]],
    }


def _place(loss: Loss) -> tuple[str, str, str, int]:
    return loss.cluster_id, loss.group, loss.topic, loss.partition
