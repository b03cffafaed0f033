"""`losses` for people. It reads the JSON result, so that a running `serve` is shown just like a state directory."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.console import Console

from kafka_headroom.report.table import Column, print_table, rows_that_fit
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import format_duration, plural

Entry = Mapping[str, Any]

CHECK_FIRST = (
    "Check first that the group skipped them: its log says 'Resetting offset' to the end, or its output lacks them."
    " One that read its whole backlog between two polls looks the same, and would get every record twice."
)


def last_seen(loss: Entry) -> float:
    return datetime.fromisoformat(loss["last_seen"]).timestamp()


def print_losses(out: Console, losses: Sequence[Entry], now: float) -> None:
    shown = losses[: rows_that_fit(out, len(losses))]
    print_table(out, _columns(shown, now), spare=("RANGE",))
    if len(shown) < len(losses):
        out.print(f"and {len(losses) - len(shown):,} older; to see all, pipe this or use --format json")
    out.print()
    for certainty in ("proven", "suspected"):
        if sizes := [_size(loss) for loss in losses if loss["certainty"] == certainty]:
            out.print(f"{certainty.capitalize()}: {plural(sum(sizes), 'offset')} in {plural(len(sizes), 'range')}.")
    if rewinds := _earliest_rewinds(shown):
        out.print(f"\nSome are still in the log. {CHECK_FIRST}")
        out.print("To read them, stop the group's consumers and run:")
        for rewind in rewinds:
            out.print("  " + printable(rewind), soft_wrap=True)


def _columns(losses: Sequence[Entry], now: float) -> list[Column]:
    styles = ["bold red" if loss["certainty"] == "proven" else "yellow" for loss in losses]
    ages = [format_duration(max(0, int(now - last_seen(loss)))) + " ago" for loss in losses]
    return [
        Column("CERTAINTY", [loss["certainty"] for loss in losses], styles=styles),
        Column("GROUP", [loss["group"] for loss in losses], is_name=True),
        Column("TOPIC:PARTITION", [f"{loss['topic']}:{loss['partition']}" for loss in losses], is_name=True),
        Column("OFFSETS", [f"{_size(loss):,}" for loss in losses], right=True),
        Column("RANGE", [f"[{loss['start_offset']}, {loss['end_offset']})" for loss in losses]),
        Column("CAUSE", [loss["cause"] or "?" for loss in losses]),
        Column("LAST GREW", ages, right=True),
    ]


def _size(loss: Entry) -> int:
    return int(loss["end_offset"] - loss["start_offset"])


def _earliest_rewinds(losses: Sequence[Entry]) -> list[str]:
    """One for each group and partition: run after it, a later one would skip the earlier range again."""
    commands: dict[tuple[object, ...], str] = {}
    for loss in sorted((loss for loss in losses if loss["rewind"]), key=lambda loss: loss["start_offset"]):
        commands.setdefault((loss["cluster_id"], loss["group"], loss["topic"], loss["partition"]), loss["rewind"])
    return [commands[key] for key in sorted(commands)]
