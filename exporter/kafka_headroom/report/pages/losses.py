"""The ledger, latest first."""

from collections.abc import Mapping, Sequence

from kafka_headroom.model.forecast.loss import Certainty, Loss
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.report.losses_table import CHECK_FIRST
from kafka_headroom.report.pages.listing import Json, Query, paged, searched


def losses_page(losses: Sequence[Loss], addresses: Mapping[str, str], query: Query, now: float) -> Json:
    # Run after an earlier range's command, a later one's would skip that range again: all get the earliest.
    recoverable = (loss for loss in losses if loss.rewind_offset is not None)
    earliest = {_place(loss): loss for loss in sorted(recoverable, key=lambda loss: -loss.start_offset)}

    def row(loss: Loss) -> Json:
        rewound = loss if loss.rewind_offset is None else earliest[_place(loss)]
        own, first = losses_json([loss, rewound], addresses)["losses"]
        return {
            **own,
            "rewind": first["rewind"],
            "offsets_left": 0 if loss.rewind_offset is None else loss.end_offset - loss.rewind_offset,
            "age_seconds": max(0, round(now - loss.last_seen)),
        }

    found = searched(losses, query, lambda loss: [loss.group, loss.topic, loss.cause, loss.certainty])
    offsets = {
        certainty.value: sum(loss.end_offset - loss.start_offset for loss in found if loss.certainty is certainty)
        for certainty in Certainty
    }
    return {"losses": paged(found, query.get("page"), row), "offsets": offsets, "check_first": CHECK_FIRST}


def _place(loss: Loss) -> tuple[str, str, str, int]:
    return loss.cluster_id, loss.group, loss.topic, loss.partition
