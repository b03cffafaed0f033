"""`review` for people. It reads the JSON result, so that a running `serve` is shown just like a poll."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from kafka_headroom.audit.engine.subjects.values import shown
from kafka_headroom.model.audit.outage import room_left
from kafka_headroom.report.disks import disks_from
from kafka_headroom.report.paragraphs import paragraph
from kafka_headroom.report.table import Column, print_table, rows_that_fit
from kafka_headroom.text.units import format_bytes, format_duration, plural

Entry = Mapping[str, Any]

_STYLES = {"too-short": "bold red", "unknown": "cyan", "ok": "green", "unread": "yellow", "idle": "dim"}
_UNUSED = {"unread": "written, with no known reader", "idle": "nothing written for a whole window"}


def print_review(out: Console, review: Entry) -> None:
    topics, downtime = review["topics"], format_duration(review["downtime_seconds"])
    out.print(Text(f"If every reader were down for {downtime}, starting now", style="bold"))
    # A terminal gets the worst of all owners, and not every topic of the first.
    worst_first = sorted(range(len(topics)), key=lambda at: _urgency(topics[at]))
    rows = [topics[at] for at in sorted(worst_first[: rows_that_fit(out, len(topics))])]
    if rows:
        out.print()
        print_table(out, _columns(rows), spare=("GROUP", "READERS", "LIMIT"))
    if len(rows) < len(topics):
        out.print(f"and {len(topics) - len(rows):,} more; to see all, pipe this or use --format csv")
    out.print()
    out.print(_counts(topics) if topics else "No topic can be seen, or the filters leave none.")
    for line in _totals(review):
        paragraph(out, line, "")
    disks = disks_from(review["disks"])
    paragraph(out, room_left(disks), "", "bold red" if any(disk.would_fill for disk in disks) else "")
    for note in (*review["notes"], *_notes(rows, downtime)):
        paragraph(out, note, "", "dim")
    for unknown in review["unknown"]:
        paragraph(out, f"Unknown {unknown['kind']} ({unknown['count']:,}): {unknown['reason']}", "", "cyan")


def _urgency(topic: Entry) -> tuple[int, float]:
    rank = ["too-short", "unknown", "unread", "idle", "ok"].index(topic["verdict"])
    return rank, -(topic["size_bytes"] or 0) if topic["verdict"] in _UNUSED else topic["survives_seconds"] or 0


def _columns(topics: Sequence[Entry]) -> list[Column]:
    styles = [_STYLES[topic["verdict"]] for topic in topics]
    owners = [topic["owner"] or "-" for topic in topics]
    return [
        *([Column("OWNER", owners)] if any(topic["owner"] for topic in topics) else []),
        Column("VERDICT", [topic["verdict"] for topic in topics], styles=styles),
        Column("TOPIC", [topic["topic"] for topic in topics], is_name=True),
        Column("SURVIVES", [_survives(topic) for topic in topics], right=True, styles=styles),
        Column("LIMIT", [topic["limited_by"] or "-" for topic in topics]),
        Column("GROUP", [topic["group"] or "-" for topic in topics]),
        Column("READERS", [f"{topic['readers']:,}" for topic in topics], right=True),
        Column("SIZE", [_bytes(topic["size_bytes"]) for topic in topics], right=True),
        Column("EXTRA DISK", [_bytes(t["extra_disk_bytes"]) if t["recommended"] else "-" for t in topics], right=True),
        Column("NEEDS", [_needs(topic["recommended"]) for topic in topics], is_name=True),
    ]


def _survives(topic: Entry) -> str:
    if topic["survives_seconds"] is not None:
        return format_duration(topic["survives_seconds"])
    return "?" if topic["verdict"] == "unknown" else "no limit" if topic["readers"] else "-"


def _needs(recommended: Mapping[str, str]) -> str:
    """Without spaces, as `plan --set` takes them."""
    return " ".join(f"{key}={shown(key, int(value)).replace(' ', '')}" for key, value in recommended.items()) or "-"


def _bytes(count: int | None) -> str:
    return "?" if count is None else format_bytes(count)


def _counts(topics: Sequence[Entry]) -> Text:
    verdicts = Counter(topic["verdict"] for topic in topics)
    counts = (
        Text(f"{verdicts[verdict]:,} {verdict}", style) for verdict, style in _STYLES.items() if verdicts[verdict]
    )
    return Text.assemble(f"{plural(len(topics), 'topic')}: ", Text(", ").join(counts))


def _totals(review: Entry) -> Iterator[str]:
    for verdict, meaning in _UNUSED.items():
        if sizes := [topic["size_bytes"] for topic in review["topics"] if topic["verdict"] == verdict]:
            yield f"{verdict.capitalize()} ({meaning}): {_total(sizes)} in one replica."
    if extra := [topic["extra_disk_bytes"] for topic in review["topics"] if topic["recommended"]]:
        yield f"Extra disk for the settings under NEEDS: {_total(extra)}, on all replicas together."


def _total(counts: Sequence[int | None]) -> str:
    known = [count for count in counts if count is not None]
    if not any(known) and len(known) < len(counts):
        return "an unknown size"
    return ("at least " if len(known) < len(counts) else "") + format_bytes(sum(known))


def _notes(topics: Sequence[Entry], downtime: str) -> Iterator[str]:
    doubted = defaultdict(list)
    for topic in topics:
        if topic["why_unknown"]:
            doubted[topic["why_unknown"]].append(topic["topic"])
    for why, (first, *others) in doubted.items():
        yield f"{first}{f' and {len(others):,} more' if others else ''}: {why}"
    if any(topic["verdict"] == "ok" and topic["recommended"] for topic in topics):
        yield "Ok with a setting under NEEDS: it survives the outage, but with little time to catch up."
    if any(topic["recommended"] for topic in topics):
        yield f"`kafka-headroom plan TOPIC --downtime {downtime.replace(' ', '')}` gives the command that applies it."
