"""The ledger has a row for each partition. Those that one event gave read as one incident."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import TypeVar

from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.report.losses_json import Entry
from kafka_headroom.text.units import HOUR

Row = TypeVar("Row")
# The pair with the cause and the certainty; when it was first seen, and last; and since when it was at risk.
Span = tuple[Hashable, float, float, Hashable]

_LONGEST_PAUSE = HOUR  # as long as the alert lasts
_NONE_YET = (-1, math.inf, None)


@lru_cache(256)
def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def span_of_entry(loss: Entry) -> Span:
    kind = loss.get("cluster"), loss["cluster_id"], loss["group"], loss["topic"], loss["cause"], loss["certainty"]
    return kind, seconds(loss["first_seen"]), seconds(loss["last_seen"]), loss.get("at_risk_since")


def span_of_loss(loss: Loss) -> Span:
    kind = loss.cluster_id, loss.group, loss.topic, loss.cause, loss.certainty
    return kind, int(loss.first_seen), int(loss.last_seen), loss.at_risk_since


def numbered(rows: Iterable[Row], span_of: Callable[[Row], Span]) -> Iterator[tuple[int, Row]]:
    """Each row, newest first, with its incident's number.

    Partitions lose their segments at different times, so rows of one spell at risk belong together however far apart.
    """
    latest: dict[Hashable, tuple[int, float, Hashable]] = {}
    count = 0
    for row in rows:
        kind, first_seen, last_seen, spell = span_of(row)
        number, began, spell_so_far = latest.get(kind, _NONE_YET)
        if last_seen < began - _LONGEST_PAUSE and (spell is None or spell != spell_so_far):
            number, count = count, count + 1
        latest[kind] = number, first_seen if first_seen < began else began, spell
        yield number, row


@dataclass(slots=True)
class Incident:
    """Sums of JSON rows, which it does not keep: there can be 100,000. Times in RFC 3339 sort as text."""

    cluster_id: str
    group: str
    topic: str
    owner: str | None
    certainty: str
    cause: str | None
    last_seen: str
    first_record_time: str | None
    last_record_time: str | None
    cluster: str | None = None  # its name, if it is one of several
    at_risk_since: str | None = None
    ranges: list[tuple[int, int, int]] = field(default_factory=list)  # partition, start and end
    offsets: Counter[str] = field(default_factory=Counter)  # by what became of them

    @classmethod
    def begun_by(cls, loss: Entry) -> "Incident":
        """An older `serve` gives no owner and no times."""
        names = loss["cluster_id"], loss["group"], loss["topic"], loss.get("owner"), loss["certainty"], loss["cause"]
        return cls(
            *names, loss["last_seen"], loss.get("first_record_time"), loss.get("last_record_time"), loss.get("cluster")
        )

    def add(self, loss: Entry) -> None:
        start, end = loss["start_offset"], loss["end_offset"]
        self.ranges.append((loss["partition"], start, end))
        # A bound that one row lacks is not known of the whole.
        first, last = loss.get("first_record_time"), loss.get("last_record_time")
        self.first_record_time = first and self.first_record_time and min(first, self.first_record_time)
        self.last_record_time = last and self.last_record_time and max(last, self.last_record_time)
        self.at_risk_since = min(filter(None, [self.at_risk_since, loss.get("at_risk_since")]), default=None)
        status = loss.get("status") or ("recoverable" if loss["recoverable"] else "gone")
        kept_from = loss.get("recoverable_from") or start
        self.offsets["gone"] += kept_from - start
        self.offsets["rewound" if status == "recoverable" and not loss["rewind"] else status] += end - kept_from

    @property
    def status(self) -> str:
        """Such as `gone`, or `500 recoverable, 20 gone`."""
        parts = {name: count for name in ("recoverable", "rewound", "reread", "gone") if (count := self.offsets[name])}
        return ", ".join(f"{count:,} {name}" if len(parts) > 1 else name for name, count in parts.items())
