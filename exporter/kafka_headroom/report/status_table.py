"""`status` for people. It reads the JSON result, so that a running `serve` is shown just like a poll."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from kafka_headroom.report.far_off import NOT_AT_THIS_PACE, is_far_off
from kafka_headroom.report.table import Column, print_table, rows_that_fit
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import format_duration, format_rate, plural

Entry = Mapping[str, Any]

UNKNOWN = "?"
RISK_STYLES = {"lost": "bold magenta", "critical": "bold red", "warning": "yellow", "unknown": "cyan", "ok": "green"}
_LEGEND = "LOSS IN: at the group's recent pace. HEADROOM: if it stood still from now."


def print_status(out: Console, status: Entry, owner: str | None = None) -> None:
    consumers = status["consumers"]
    shown = consumers[: rows_that_fit(out, len(consumers))]
    if shown:
        print_table(out, _columns(shown), spare=("UNREAD", "OWNER", "CAUGHT UP", "LAG"))
        if len(shown) < len(consumers):
            out.print(f"and {len(consumers) - len(shown):,} more; to see all, pipe this or use --format json")
        out.print()
        out.print(_summary(consumers))
        for note in [*_notes(shown), *_next_step(shown[0])]:
            out.print(Text(note, style="dim"))
    elif owner and not status["unknown"] and not status.get("error"):
        out.print(printable(f"No consumer group of {owner} has commits on the topics watched."))
    elif status["unknown"] or status.get("error"):
        out.print("No consumer group could be seen.")
    else:
        out.print("No consumer group has commits on the topics watched.")
        out.print("Kafka also answers so when rights are missing; `kafka-headroom doctor` checks them.")
    for unknown in status["unknown"]:
        reason = in_cluster(unknown, unknown["reason"])
        out.print(printable(f"Unknown {unknown['kind']} ({unknown['count']:,}): {reason}"), style="cyan")
    for cluster in status.get("clusters", ()):
        if cluster["error"]:
            out.print(printable(f"Not seen: {cluster['cluster']}: {cluster['error']}"), style="cyan")


def in_cluster(row: Entry, text: str) -> str:
    return f"{row['cluster']}: {text}" if "cluster" in row else text


def print_pairs(out: Console, consumers: Sequence[Entry]) -> None:
    """Those of one group, with their rates."""
    columns = [each for each in _columns(consumers) if each.title not in ("CLUSTER", "GROUP", "OWNER", "CAUGHT UP")]
    for title, key in (("READ/S", "read_rate"), ("WRITTEN/S", "write_rate")):
        rates = [UNKNOWN if each[key] is None else format_rate(each[key]) for each in consumers]
        columns.append(Column(title, rates, right=True))
    print_table(out, [*columns, _caught_up(consumers)], spare=("UNREAD", "CAUSE", "LAG", "HEADROOM"))
    for note in _notes(consumers):
        out.print(Text(note, style="dim"))


def caught_up_in(consumer: Entry) -> str:
    """In JSON both never and unknown are null; the state and the rates tell them apart."""
    seconds, read, written = (consumer.get(key) for key in ("catch_up_seconds", "read_rate", "write_rate"))
    if seconds is not None:
        return f"in {format_duration(max(1, int(seconds)))}" if seconds else "yes"
    too_slow = read is not None and written is not None and read <= written
    return "never" if consumer["lag_offsets"] and (too_slow or consumer["state"] in ("stopped", "stalled")) else UNKNOWN


def _caught_up(consumers: Sequence[Entry]) -> Column:
    return Column("CAUGHT UP", list(map(caught_up_in, consumers)), right=True)


def _next_step(worst: Entry) -> list[str]:
    at_risk = worst["risk"] in ("lost", "critical", "warning")
    choice = " --cluster NAME" if "cluster" in worst else ""
    return (
        [f"`kafka-headroom group NAME{choice}` shows a group's partitions and members, and what to do."]
        if at_risk
        else []
    )


def _columns(consumers: Sequence[Entry]) -> list[Column]:
    styles = [RISK_STYLES.get(each["risk"], "") for each in consumers]
    columns = [
        Column("RISK", [each["risk"] for each in consumers], styles=styles),
        Column("GROUP", [each["group"] for each in consumers], is_name=True),
        Column("TOPIC", [each["topic"] for each in consumers], is_name=True),
        Column("LOSS IN", [_loss_in(each) for each in consumers], right=True, styles=styles),
        Column("HEADROOM", [_headroom(each) for each in consumers], right=True),
        Column("CAUSE", [each["cause"] or "-" for each in consumers]),
        Column("STATE", ["stale" if each["stale"] else each["state"].replace("_", " ") for each in consumers]),
        Column("LAG", [duration_cell(each["lag_seconds"]) for each in consumers], right=True),
        Column("UNREAD", [_unread(each) for each in consumers], right=True),
    ]
    if "cluster" in consumers[0]:
        columns.insert(1, Column("CLUSTER", [each["cluster"] for each in consumers]))
    if any(each.get("catch_up_seconds") for each in consumers):
        columns.append(_caught_up(consumers))
    if any(each["owner"] for each in consumers):
        columns.append(Column("OWNER", [each["owner"] or "-" for each in consumers]))
    return columns


def _loss_in(consumer: Entry) -> str:
    """In JSON both never and unknown are null; the risk and the state tell them apart."""
    seconds = consumer["time_to_loss_seconds"]
    if consumer["risk"] == "lost":
        return f"{consumer['lost_offsets']:,} lost" if consumer["lost_offsets"] else "lost"
    if seconds is not None and is_far_off(seconds, consumer["headroom_seconds"]):
        return NOT_AT_THIS_PACE
    if seconds is not None:
        return duration_cell(seconds) if seconds else "now"
    lacks_pace = consumer["state"] == "active" and consumer["cause"]
    return UNKNOWN if lacks_pace or consumer["risk"] == "unknown" or _headroom(consumer) == UNKNOWN else "never"


def _headroom(consumer: Entry) -> str:
    if consumer["headroom_seconds"] is not None:
        return duration_cell(consumer["headroom_seconds"])
    unlimited = consumer["used_ratio"] == 0 or (consumer["cause"] is None and consumer["risk"] == "ok")
    return "no limit" if unlimited else UNKNOWN


def duration_cell(seconds: float | None) -> str:
    return UNKNOWN if seconds is None else format_duration(int(seconds))


def _unread(consumer: Entry) -> str:
    if consumer["lag_offsets"] is None:
        return UNKNOWN
    return f"{consumer['lag_offsets']:,}" + ("+" if consumer.get("uncommitted_partitions") else "")


def _summary(consumers: Sequence[Entry]) -> Text:
    risks = Counter(each["risk"] for each in consumers)
    counts = Text(", ").join(
        Text(f"{risks[risk]:,} {risk}", style) for risk, style in RISK_STYLES.items() if risks[risk]
    )
    groups, topics = ({(each.get("cluster"), each[key]) for each in consumers} for key in ("group", "topic"))
    return Text.assemble(f"{plural(len(groups), 'group')} on {plural(len(topics), 'topic')}: ", counts)


def _notes(consumers: Sequence[Entry]) -> list[str]:
    notes = [_LEGEND]
    if any((each["headroom_seconds"] or 0) < 0 and each["risk"] != "lost" for each in consumers):
        notes.append("Negative headroom: overdue, and the broker may delete it at any moment.")
    if any(each["state"] == "active" and _loss_in(each) == UNKNOWN for each in consumers):
        notes.append("An active group's pace is known only to `serve`, after up to 10m of polls.")
    if any(each["stale"] for each in consumers):
        notes.append("Stale: cannot be read now, so its last deadline keeps counting down.")
    if any(_unread(each).endswith("+") for each in consumers):
        notes.append("UNREAD with +: at least, since partitions without a commit hold records.")
    doubted = defaultdict(list)
    for each in consumers:
        if each.get("why_unknown") and not each["stale"]:
            doubted[each["why_unknown"]].append(each)
    for why, (first, *others) in doubted.items():
        more = f" and {len(others):,} more" if others else ""
        notes.append(printable(in_cluster(first, f"{first['group']} on {first['topic']}{more}: {why}")))
    return notes
