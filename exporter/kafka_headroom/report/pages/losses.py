"""The ledger, latest first."""

from collections.abc import Mapping, Sequence

from kafka_headroom.model.forecast.loss import Certainty, Loss
from kafka_headroom.report.losses_json import is_recoverable, loss_entries, needs_rewind
from kafka_headroom.report.losses_table import CHECK_FIRST
from kafka_headroom.report.pages.listing import Json, Query, paged, searched


def losses_page(losses: Sequence[Loss], addresses: Mapping[str, str], query: Query, now: float) -> Json:
    def row(loss: Loss) -> Json:
        left = loss.end_offset - (loss.rewind_offset or 0) if is_recoverable(loss, addresses) else 0
        own, first = loss_entries(
            [loss, earliest.get(_place(loss), loss) if needs_rewind(loss, addresses) else loss], addresses
        )
        return {
            **own,
            "rewind": first["rewind"],
            "offsets_left": left,
            "age_seconds": max(0, round(now - loss.last_seen)),
        }

    found = searched(losses, query, lambda loss: [loss.group, loss.topic, loss.cause, loss.certainty])
    offsets = {
        certainty.value: sum(loss.end_offset - loss.start_offset for loss in found if loss.certainty is certainty)
        for certainty in Certainty
    }
    page = paged(found, query.get("page"), lambda loss: {"loss": loss})
    shown = [each["loss"] for each in page["rows"]]
    earliest = _earliest_rewinds(losses, shown, addresses)
    return {"losses": page | {"rows": list(map(row, shown))}, "offsets": offsets, "check_first": CHECK_FIRST}


def _earliest_rewinds(
    losses: Sequence[Loss], shown: Sequence[Loss], addresses: Mapping[str, str]
) -> dict[tuple[str, str, str, int], Loss]:
    """Run after an earlier range's command, a later one's would skip that range again: all get the earliest."""
    places = {_place(loss) for loss in shown}
    recoverable = (loss for loss in losses if needs_rewind(loss, addresses) and _place(loss) in places)
    return {_place(loss): loss for loss in sorted(recoverable, key=lambda loss: -loss.start_offset)}


def _place(loss: Loss) -> tuple[str, str, str, int]:
    return loss.cluster_id, loss.group, loss.topic, loss.partition
