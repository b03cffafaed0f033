"""The result of `losses` and of /api/v1/losses."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from kafka_headroom.model.forecast.loss import Loss, Recovery
from kafka_headroom.model.names import Owners
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.text.printable import shell_word
from kafka_headroom.text.units import format_time

Entry = Mapping[str, Any]

_ROWS_IN_A_PIECE = 500
_time_text = lru_cache(256)(format_time)  # the rows of one poll share their times


def losses_json(losses: Iterable[Loss], addresses: Mapping[str, str]) -> dict[str, Any]:
    return {"schema": SCHEMA, "losses": list(loss_entries(losses, addresses))}


def loss_entries(losses: Iterable[Loss], addresses: Mapping[str, str], owners: Owners | None = None) -> Iterator[Entry]:
    """`addresses` has the bootstrap servers by cluster id, and ends with the cluster that is watched now."""
    owner_of = cache((owners or Owners()).of_pair)
    return (_loss(loss, addresses, owner_of(loss.group, loss.topic) or loss.owner) for loss in losses)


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
    in_log = loss.rewind_offset is not None and loss.recovery is not Recovery.REREAD
    return in_log and loss.cluster_id == next(reversed(list(addresses)), loss.cluster_id)


def needs_rewind(loss: Loss, addresses: Mapping[str, str]) -> bool:
    """A second rewind would have the group read the records twice."""
    return loss.recovery is not Recovery.REWOUND and is_recoverable(loss, addresses)


def _loss(loss: Loss, addresses: Mapping[str, str], owner: str | None) -> Entry:
    recoverable, reread = is_recoverable(loss, addresses), loss.recovery is Recovery.REREAD
    first, last, at_risk = loss.first_record_time, loss.last_record_time, loss.at_risk_since
    return {
        "id": loss.id,
        "cluster_id": loss.cluster_id,
        "group": loss.group,
        "topic": loss.topic,
        "owner": owner,
        "topic_id": loss.topic_id or None,
        "partition": loss.partition,
        "start_offset": loss.start_offset,
        "end_offset": loss.end_offset,
        "certainty": loss.certainty.value,
        "cause": loss.cause and loss.cause.value,
        "status": "reread" if reread else "recoverable" if recoverable else "gone",
        "recoverable": recoverable,
        "recoverable_from": loss.rewind_offset if recoverable or reread else None,
        "rewind": _rewind(loss, addresses.get(loss.cluster_id)) if needs_rewind(loss, addresses) else None,
        "first_seen": _time_text(loss.first_seen),
        "last_seen": _time_text(loss.last_seen),
        "first_record_time": None if first is None else _time_text(math.floor(first)),
        "last_record_time": None if last is None else _time_text(math.ceil(last)),
        "at_risk_since": None if at_risk is None else _time_text(at_risk),
    }


def _rewind(loss: Loss, address: str | None) -> str:
    server = shell_word(address) if address else '"$BOOTSTRAP"'
    return (
        f"kafka-consumer-groups --bootstrap-server {server} --group {shell_word(loss.group)}"
        f" --topic {shell_word(f'{loss.topic}:{loss.partition}')}"
        f" --reset-offsets --to-offset {loss.rewind_offset} --execute"
    )
