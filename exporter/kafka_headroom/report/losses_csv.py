"""The ledger for a spreadsheet: a line for each range, with the fields of the JSON."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from kafka_headroom.report.csv_text import Cell, csv_lines
from kafka_headroom.report.losses_json import Entry

_TIMES = ("first_record_time", "last_record_time", "at_risk_since", "first_seen", "last_seen")
_HEADER = (
    *("group", "topic", "owner", "partition", "start_offset", "end_offset", "offsets", "certainty", "cause", "status"),
    *_TIMES,
    *("recoverable_from", "rewind", "cluster_id", "topic_id", "id"),
)


def losses_csv(losses: Iterable[Entry]) -> Iterator[str]:
    rows = iter(losses)
    first = list(islice(rows, 1))
    header = ("cluster", *_HEADER) if first and "cluster" in first[0] else _HEADER
    return csv_lines(header, (_line(loss, header) for loss in chain(first, rows)))


def _line(loss: Entry, header: tuple[str, ...]) -> list[Cell]:
    return [loss["end_offset"] - loss["start_offset"] if key == "offsets" else loss.get(key) for key in header]
