"""The result of `losses` and of /api/v1/losses."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.text.printable import shell_word
from kafka_headroom.text.units import format_time

Entry = Mapping[str, Any]

_ROWS_IN_A_PIECE = 500
_time_text = lru_cache(256)(format_time)  # the rows of one poll share their times


def losses_json(losses: Iterable[Loss], addresses: Mapping[str, str]) -> dict[str, Any]:
    return {"schema": SCHEMA, "losses": list(loss_entries(losses, addresses))}


def loss_entries(losses: Iterable[Loss], addresses: Mapping[str, str]) -> Iterator[Entry]:
    """`addresses` has the bootstrap servers by cluster id, and ends with the cluster that is watched now."""
    return (_loss(loss, addresses) for loss in losses)


def losses_text(entries: Iterable[Entry], *, indented: bool = False) -> Iterator[str]:
    """What `to_json` makes of the whole result, in pieces. An entry is flat, so the fast encoder can indent it."""
    top, row, field, colon = ("\n  ", "\n    ", "\n      ", ": ") if indented else ("", "", "", ":")
    encode = json.JSONEncoder(separators=("," + field, colon), allow_nan=False).encode
    texts, comma = (f"{row}{{{field}{encode(entry)[1:-1]}{row}}}" for entry in entries), ""
    yield f'{{{top}"schema"{colon}{SCHEMA},{top}"losses"{colon}['
    while piece := ",".join(islice(texts, _ROWS_IN_A_PIECE)):
        yield comma + piece
        comma = ","
    yield f"{top if comma else ''}]{top[:1]}}}\n"


def is_recoverable(loss: Loss, addresses: Mapping[str, str]) -> bool:
    """Another cluster may now answer at the old address, and a rewind there would move an innocent group."""
    return loss.rewind_offset is not None and loss.cluster_id == next(reversed(list(addresses)), loss.cluster_id)


def _loss(loss: Loss, addresses: Mapping[str, str]) -> Entry:
    recoverable = is_recoverable(loss, addresses)
    return {
        "id": loss.id,
        "cluster_id": loss.cluster_id,
        "group": loss.group,
        "topic": loss.topic,
        "topic_id": loss.topic_id or None,
        "partition": loss.partition,
        "start_offset": loss.start_offset,
        "end_offset": loss.end_offset,
        "certainty": loss.certainty.value,
        "cause": loss.cause and loss.cause.value,
        "recoverable": recoverable,
        "rewind": _rewind(loss, addresses.get(loss.cluster_id)) if recoverable else None,
        "first_seen": _time_text(loss.first_seen),
        "last_seen": _time_text(loss.last_seen),
    }


def _rewind(loss: Loss, address: str | None) -> str:
    server = shell_word(address) if address else '"$BOOTSTRAP"'
    return (
        f"kafka-consumer-groups --bootstrap-server {server} --group {shell_word(loss.group)}"
        f" --topic {shell_word(f'{loss.topic}:{loss.partition}')}"
        f" --reset-offsets --to-offset {loss.rewind_offset} --execute"
    )
