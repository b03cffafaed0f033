"""`group` for people. It reads the JSON result, so that a running `serve` is shown just like a poll."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rich.console import Console
from rich.text import Text

from kafka_headroom.report.losses_table import print_incidents
from kafka_headroom.report.paragraphs import command_line, heading, paragraph
from kafka_headroom.report.status_table import UNKNOWN, Entry, duration_cell, print_pairs
from kafka_headroom.report.table import Column, print_table
from kafka_headroom.text.printable import printable

_TERMINAL_PARTITIONS = 12  # so that the advice and the pairs fit on one screen
_TITLES = {
    "raise-retention": "Buy time on",
    "rewind": "Rewind on",
    "start-consumers": "Start the consumers of",
    "unstick-partition": "Unstick",
    "add-capacity": "Add capacity on",
}
_GONE = "The group has no commits on the topics watched any more."
_NO_LEDGER = "Only `serve` remembers earlier losses and knows an active group's pace; ask it with --url."


def steps(advice: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    """Advice that differs only in its command is one step."""
    for (action, topic, message), same in groupby(
        advice, lambda each: (each["action"], each["topic"], each["message"])
    ):
        commands = [each["command"] for each in same if each["command"]]
        yield {"title": _TITLES.get(action, action), "topic": topic, "message": message, "commands": commands}


def without_advice(group: Entry) -> str:
    """Having no advice is an all-clear only if everything was seen to be ok."""
    risks = {each["risk"] for each in group["consumers"]}
    if not risks and not group["error"]:
        return _GONE
    if risks == {"ok"} and not group["error"]:
        return "Nothing to do: it is not at risk."
    if risks - {"ok", "unknown"}:
        return "No step is known that would help; see whether the group catches up."
    return "No step is known, but not everything could be judged."


def print_group(out: Console, group: Entry, now: float, *, with_ledger: bool) -> None:
    about = [f"{label} {group[key]}" for key, label in (("owner", "owner"), ("contact", "contact")) if group[key]]
    out.print(
        Text.assemble((printable(f"Group {group['group']}"), "bold"), printable("".join(f", {a}" for a in about)))
    )
    if group["consumers"]:
        out.print()
        print_pairs(out, group["consumers"])
    elif group["advice"] and not group["error"]:
        out.print(_GONE)
    if group["partitions"]:
        out.print()
        _print_partitions(out, group["partitions"], members_known=not group["error"])
    elif group["partitions"] is None:
        out.print()
        paragraph(out, f"Its partitions and members are not known: {group['error']}", lead="", style="cyan")
    if group["losses"]:
        heading(out, "Losses")
        print_incidents(out, group["losses"], now)
    if not with_ledger:
        paragraph(out, _NO_LEDGER, lead="", style="dim")
    for place, step in enumerate(steps(group["advice"]), 1):
        heading(out, f"{place}. {step['title']} {step['topic']}")
        paragraph(out, step["message"], lead="   ")
        for command in step["commands"]:
            command_line(out, command, lead="   ")
    if not group["advice"]:
        heading(out, without_advice(group))


def _print_partitions(out: Console, partitions: Sequence[Entry], *, members_known: bool) -> None:
    shown = partitions[:_TERMINAL_PARTITIONS] if out.is_terminal else partitions
    styles = ["bold red" if each["stalled"] else "" for each in shown]

    def of_members(key: str) -> list[str]:
        return [each["member"][key] if each["member"] else "-" if members_known else UNKNOWN for each in shown]

    def offsets(key: str, form: str = "") -> list[str]:
        return [UNKNOWN if each[key] is None else format(each[key], form) for each in shown]

    columns = [
        Column("PARTITION", [f"{each['topic']}:{each['partition']}" for each in shown], styles=styles, is_name=True),
        Column("HEADROOM", list(map(_headroom, shown)), right=True),
        Column("CAUSE", [each["cause"] or "-" for each in shown]),
        Column("LAG", [duration_cell(each["lag_seconds"]) for each in shown], right=True),
        Column("UNREAD", offsets("lag_offsets", ","), right=True),
        Column("COMMIT", offsets("committed_offset"), right=True),
        Column("END", offsets("end_offset"), right=True),
        Column(
            "STALLED", [{True: "yes", False: "no", None: UNKNOWN}[each["stalled"]] for each in shown], styles=styles
        ),
        Column("CLIENT", of_members("client_id"), is_name=True),
        Column("HOST", of_members("host")),
    ]
    print_table(out, columns, spare=("END", "CAUSE", "UNREAD"))
    if len(shown) < len(partitions):
        out.print(f"and {len(partitions) - len(shown):,} more; to see all, pipe this or use --format json")


def _headroom(partition: Entry) -> str:
    """In JSON both never and unknown are null. With nothing unread, no record has a deadline."""
    if partition["headroom_seconds"] is None and partition["lag_offsets"] == 0:
        return "-"
    return duration_cell(partition["headroom_seconds"])
