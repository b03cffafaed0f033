"""The result of `replay`: lines of JSON, or a timeline of what the exporter said beside what really happened."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rich.console import Console

from kafka_headroom.model.forecast.consumer import Consumer, Risk
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.json_text import number, to_json
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.report.status_table import RISK_STYLES
from kafka_headroom.report.table import Column, print_table
from kafka_headroom.text.units import format_duration, plural

Row = Mapping[str, Any]


def poll_line(at: float, metrics: str) -> str:
    return to_json({"at": number(at), "metrics": metrics}, indent=None)


def last_line(losses: Iterable[Loss], true_losses: Iterable[Row]) -> str:
    rows = [{**row, "first_at": number(row["first_at"]), "last_at": number(row["last_at"])} for row in true_losses]
    return to_json({"losses": losses_json(losses, {})["losses"], "true_losses": rows}, indent=None)


class _Event(NamedTuple):
    at: float
    source: str
    group: str
    topic: str
    text: str
    style: str = ""


class Timeline:
    def __init__(self) -> None:
        self._events: list[_Event] = []
        self._risks: dict[tuple[str, str], int] = {}
        self._exporter = ""  # what is wrong with it

    def add_poll(self, at: float, snapshot: Snapshot | None) -> None:
        """Keeps what changed. Without a snapshot the exporter is off."""
        state = "is off" if snapshot is None else "" if snapshot.up else f"is blind: {snapshot.error}"
        if state != self._exporter:
            self._events.append(_Event(at, "exporter", "", "", state or "is up again", "dim"))
            self._exporter = state
        if snapshot is None:
            return
        pairs, before, self._risks = snapshot.pairs, self._risks, {}
        for index in pairs.riskiest_first.tolist():
            key = pairs.names[index][:2]
            risk = self._risks[key] = int(pairs.risk[index])
            if risk != before.pop(key, Risk.OK):
                consumer = pairs.consumer(index)
                style = RISK_STYLES[consumer.risk.label]
                self._events.append(_Event(at, "risk", consumer.group, consumer.topic, _risk_text(consumer), style))
        self._events += [_Event(at, "risk", *key, "no longer watched: its commits are gone") for key in before]

    def print(
        self, out: Console, zero: float, losses: Sequence[Loss], true_losses: Sequence[Row], tombstones: Sequence[Row]
    ) -> None:
        """`zero` is the epoch time of the scenario's second 0."""
        really = [*map(_true_loss, true_losses), *map(_missed_tombstones, tombstones)]
        ledger = [_ledger_row(loss, zero) for loss in reversed(losses)]
        events = sorted([*really, *self._events, *ledger], key=lambda event: event.at)
        if not events:
            out.print("Every risk stayed ok, and nothing was lost." if self._risks else "No group had any commit.")
            return
        columns = [
            Column("AT", [_clock(event.at) for event in events], right=True),
            Column("WHAT", [event.source for event in events]),
            Column("GROUP", [event.group for event in events], is_name=True),
            Column("TOPIC", [event.topic for event in events], is_name=True),
            Column("DETAIL", [event.text for event in events], styles=[event.style for event in events]),
        ]
        print_table(out, columns)
        lost = _distinct_offsets(true_losses)
        recorded = sum(loss.end_offset - loss.start_offset for loss in losses)
        out.print(f"\nReally lost: {plural(lost, 'offset')}. In the ledger: {recorded:,}.")


def _distinct_offsets(true_losses: Sequence[Mapping[str, Any]]) -> int:
    """Records whose commit expired are lost a second time when the reset skips them."""
    total, counted_to = 0, dict[tuple[object, ...], int]()
    for row in sorted(true_losses, key=lambda row: row["start_offset"]):
        place = row["group"], row["topic"], row["partition"], row["cause"] in ("offsets", "skipped") or row["first_at"]
        total += max(0, row["end_offset"] - max(row["start_offset"], counted_to.get(place, 0)))
        counted_to[place] = max(row["end_offset"], counted_to.get(place, 0))
    return total


def _risk_text(consumer: Consumer) -> str:
    text = consumer.risk.label
    if consumer.risk in (Risk.CRITICAL, Risk.WARNING) and consumer.cause is not None:
        deadline = consumer.causes[consumer.cause]
        if math.isfinite(deadline.time_to_loss_seconds):
            text += f": loss in {format_duration(deadline.time_to_loss_seconds)} by {consumer.cause.label}"
        elif deadline.headroom_seconds > 0:
            text += f": {format_duration(deadline.headroom_seconds)} of headroom by {consumer.cause.label}"
        else:
            text += f": no headroom left by {consumer.cause.label}"
    dormant = consumer.risk < Risk.WARNING and consumer.last_active is None
    return f"{text} (dormant, so no page)" if dormant else text


def _ledger_row(loss: Loss, zero: float) -> _Event:
    text = f"{loss.certainty}: {plural(loss.end_offset - loss.start_offset, 'offset')}, {loss.cause or 'cause unknown'}"
    return _Event(loss.first_seen - zero, "ledger", loss.group, f"{loss.topic}:{loss.partition}", text)


def _true_loss(row: Row) -> _Event:
    text = f"{plural(row['end_offset'] - row['start_offset'], 'offset')}, {row['cause']}"
    if row["last_at"] > row["first_at"]:
        text += f", until {_clock(row['last_at'])}"
    return _Event(row["first_at"], "true loss", row["group"], f"{row['topic']}:{row['partition']}", text, "red")


def _missed_tombstones(row: Row) -> _Event:
    text = f"{plural(row['count'], 'tombstone')} missed"
    return _Event(row["at"], "true loss", row["group"], f"{row['topic']}:{row['partition']}", text, "red")


def _clock(seconds: float) -> str:
    """To the second at any length, since the minutes between a warning and its loss are the point."""
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    return ("-" if seconds < 0 else "") + (f"{days}d " if days else "") + f"{hour:02}:{minute:02}:{second:02}"
