"""The result of `losses` and of /api/v1/losses."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from kafka_headroom.model.forecast.loss import Loss, Recovery
from kafka_headroom.model.names import Owners
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.text.units import format_time

Entry = Mapping[str, Any]

_ROWS_IN_A_PIECE = 500
_time_text = lru_cache(256)(format_time)  # the rows of one poll share their times


class Ledger:
    """What a row needs besides itself. `addresses` has the bootstrap servers by cluster id, the watched one last."""

    def __init__(
        self,
        addresses: Mapping[str, str],
        owners: Owners | None = None,
        command_config: str | None = None,
        cluster: str | None = None,
    ) -> None:
        self._addresses, self._owner_of = addresses, cache((owners or Owners()).of_pair)
        self._named = {} if cluster is None else {"cluster": cluster}
        self._watched = next(reversed(list(addresses)), None)
        self._command_config = Path(command_config) if command_config else None

    def entries(self, losses: Iterable[Loss]) -> Iterator[Entry]:
        return map(self._entry, losses)

    def owner(self, loss: Loss) -> str | None:
        return self._owner_of(loss.group, loss.topic) or loss.owner

    def target(self, cluster_id: str | None, brokers: str = "") -> Target:
        """`brokers` stand in for an address that was never stored."""
        return Target(self._addresses.get(cluster_id or "") or brokers, self._command_config)

    def needs_rewind(self, loss: Loss) -> bool:
        """A second rewind would have the group read the records twice."""
        return loss.recovery is not Recovery.REWOUND and self._is_recoverable(loss)

    def rewind(self, loss: Loss) -> str:
        to = f"--to-offset {loss.rewind_offset}"
        return self.target(loss.cluster_id).reset(loss.group, loss.topic, [loss.partition], to)

    def _is_recoverable(self, loss: Loss) -> bool:
        """Another cluster may now answer at the old address, and a rewind there would move an innocent group."""
        in_log = loss.rewind_offset is not None and loss.recovery is not Recovery.REREAD
        return in_log and self._watched in (None, loss.cluster_id)

    def _entry(self, loss: Loss) -> Entry:
        recoverable, reread = self._is_recoverable(loss), loss.recovery is Recovery.REREAD
        first, last, at_risk = loss.first_record_time, loss.last_record_time, loss.at_risk_since
        return {
            **self._named,
            "id": loss.id,
            "cluster_id": loss.cluster_id,
            "group": loss.group,
            "topic": loss.topic,
            "owner": self.owner(loss),
            "topic_id": loss.topic_id or None,
            "partition": loss.partition,
            "start_offset": loss.start_offset,
            "end_offset": loss.end_offset,
            "certainty": loss.certainty.value,
            "cause": loss.cause and loss.cause.value,
            "status": "reread" if reread else "recoverable" if recoverable else "gone",
            "recoverable": recoverable,
            "recoverable_from": loss.rewind_offset if recoverable or reread else None,
            "rewind": self.rewind(loss) if self.needs_rewind(loss) else None,
            "first_seen": _time_text(loss.first_seen),
            "last_seen": _time_text(loss.last_seen),
            "first_record_time": None if first is None else _time_text(math.floor(first)),
            "last_record_time": None if last is None else _time_text(math.ceil(last)),
            "at_risk_since": None if at_risk is None else _time_text(at_risk),
        }


def losses_json(losses: Iterable[Loss], addresses: Mapping[str, str]) -> dict[str, Any]:
    return {"schema": SCHEMA, "losses": list(Ledger(addresses).entries(losses))}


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
