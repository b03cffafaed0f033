"""`losses` for people. It reads the JSON result, so that a running `serve` is shown just like a state directory."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache

from rich.console import Console

from kafka_headroom.report.losses_json import Entry
from kafka_headroom.report.table import Column, print_lines, print_table, rows_that_fit
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import format_duration, plural

CHECK_FIRST = (
    "Check first that the group skipped them: its log says 'Resetting offset' to the end, or its output lacks them."
    " One that read its whole backlog between two polls looks the same, and would get every record twice."
)


def last_seen(loss: Entry) -> float:
    return _seconds(loss["last_seen"])


def _seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def print_losses(out: Console, losses: Iterable[Entry], now: float) -> None:
    """In one pass that keeps only the cells, since there can be 100,000."""
    rows: list[tuple[str, ...]] = []
    rewinds: dict[tuple[object, ...], tuple[int, str]] = {}
    in_doubt = False
    ranges, offsets, most = Counter[str](), Counter[str](), rows_that_fit(out, sys.maxsize)
    age = lru_cache(256)(lambda text: format_duration(max(0, int(now - _seconds(text)))) + " ago")
    for loss in losses:
        start, end, certainty = loss["start_offset"], loss["end_offset"], loss["certainty"]
        ranges[certainty] += 1
        offsets[certainty] += end - start
        if len(rows) < most:
            names = (certainty, loss["group"], f"{loss['topic']}:{loss['partition']}")
            rows.append((*names, f"{end - start:,}", f"[{start}, {end})", loss["cause"] or "?", age(loss["last_seen"])))
            if loss["rewind"]:
                in_doubt |= loss["cause"] == "skipped"
                # One for each group and partition: run after it, a later one would skip the earlier range again.
                place = (loss["cluster_id"], loss["group"], loss["topic"], loss["partition"])
                if place not in rewinds or start < rewinds[place][0]:
                    rewinds[place] = start, loss["rewind"]
    print_table(out, _columns(rows), spare=("RANGE",))
    if len(rows) < ranges.total():
        out.print(f"and {ranges.total() - len(rows):,} older; to see all, pipe this or use --format json")
    out.print()
    for certainty in filter(ranges.__contains__, ("proven", "suspected")):
        counts = f"{plural(offsets[certainty], 'offset')} in {plural(ranges[certainty], 'range')}"
        out.print(f"{certainty.capitalize()}: {counts}.")
    if rewinds:
        out.print("\nSome are still in the log." + (f" {CHECK_FIRST}" if in_doubt else ""))
        out.print("To read them, stop the group's consumers and run:")
        print_lines(out, ("  " + printable(rewinds[place][1]) for place in sorted(rewinds)))


def _columns(rows: Sequence[tuple[str, ...]]) -> list[Column]:
    certainty, group, partition, offsets, span, cause, age = ([row[at] for row in rows] for at in range(7))
    return [
        Column("CERTAINTY", certainty, styles=["bold red" if each == "proven" else "yellow" for each in certainty]),
        Column("GROUP", group, is_name=True),
        Column("TOPIC:PARTITION", partition, is_name=True),
        Column("OFFSETS", offsets, right=True),
        Column("RANGE", span),
        Column("CAUSE", cause),
        Column("LAST GREW", age, right=True),
    ]
