"""`losses` for people. It reads the JSON result, so that a running `serve` is shown just like a state directory."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console

from kafka_headroom.model.forecast.loss import CHECK_FIRST
from kafka_headroom.report.incidents import Incident, numbered, seconds, span_of_entry
from kafka_headroom.report.losses_json import Entry
from kafka_headroom.report.paragraphs import paragraph
from kafka_headroom.report.table import Column, print_lines, print_table, rows_that_fit
from kafka_headroom.text.partitions import number_runs
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import format_duration, plural

_LINES_OF_AN_INCIDENT = 3
_RANGES_ON_A_TERMINAL = 3

Place = tuple[str, str, str, int]  # cluster, group, topic and partition


def print_losses(out: Console, losses: Iterable[Entry], now: float) -> None:
    """In one pass that keeps no row, since there can be 100,000."""
    ranges, offsets = Counter[str](), Counter[str]()
    rewinds: dict[Place, tuple[int, str, bool]] = {}

    def counted() -> Iterator[Entry]:
        for loss in losses:
            ranges[loss["certainty"]] += 1
            offsets[loss["certainty"]] += loss["end_offset"] - loss["start_offset"]
            if loss["rewind"]:
                # One for each group and partition: run after it, a later one would skip the earlier range again.
                place = loss["cluster_id"], loss["group"], loss["topic"], loss["partition"]
                own = loss["start_offset"], loss["rewind"], loss["cause"] == "skipped"
                rewinds[place] = min(own, rewinds.get(place, own))
            yield loss

    shown = {(each.cluster_id, each.group, each.topic) for each in print_incidents(out, counted(), now)}
    out.print()
    for certainty in filter(ranges.__contains__, ("proven", "suspected")):
        counts = f"{plural(offsets[certainty], 'offset')} in {plural(ranges[certainty], 'range')}"
        out.print(f"{certainty.capitalize()}: {counts}.")
    if wanted := [rewinds[place] for place in sorted(rewinds) if place[:3] in shown]:
        out.print()
        paragraph(out, "Some are still in the log." + f" {CHECK_FIRST}" * any(each[2] for each in wanted), lead="")
        out.print("To read them, stop the group's consumers and run:")
        print_lines(out, ("  " + printable(command) for _, command, _ in wanted))


def print_incidents(out: Console, losses: Iterable[Entry], now: float) -> list[Incident]:
    """Returns those that it had room for."""
    incidents: list[Incident] = []
    most, count = rows_that_fit(out, sys.maxsize) // _LINES_OF_AN_INCIDENT, 0
    for number, loss in numbered(losses, span_of_entry):
        count = max(count, number + 1)
        if number < most:
            if number == len(incidents):
                incidents.append(Incident.begun_by(loss))
            incidents[number].add(loss)
    most_ranges = _RANGES_ON_A_TERMINAL if out.is_terminal else sys.maxsize
    notes = [[*_times(each), _ranges(each, most_ranges)] for each in incidents]
    print_table(out, _columns(incidents, now), spare=("OWNER", "CAUSE"), notes=notes)
    if len(incidents) < count:
        out.print(f"and {count - len(incidents):,} older; to see all, pipe this or use --format csv")
    return incidents


def _columns(incidents: Sequence[Incident], now: float) -> list[Column]:
    styles = ["bold red" if each.certainty == "proven" else "yellow" for each in incidents]
    places = [f"{each.topic}:{number_runs(partition for partition, _, _ in each.ranges)}" for each in incidents]
    ages = [f"{format_duration(max(0, int(now - seconds(each.last_seen))))} ago" for each in incidents]
    owners = [Column("OWNER", [each.owner or "-" for each in incidents])] * any(each.owner for each in incidents)
    return [
        Column("CERTAINTY", [each.certainty for each in incidents], styles=styles),
        *[Column("CLUSTER", [each.cluster or "-" for each in incidents])] * any(each.cluster for each in incidents),
        Column("GROUP", [each.group for each in incidents], is_name=True),
        Column("TOPIC:PARTITION", places, is_name=True),
        Column("OFFSETS", [f"{each.offsets.total():,}" for each in incidents], right=True),
        Column("CAUSE", [each.cause or "?" for each in incidents]),
        Column("STATUS", [each.status for each in incidents]),
        *owners,
        Column("LAST GREW", ages, right=True),
    ]


def _times(incident: Incident) -> Iterator[str]:
    first, last = incident.first_record_time, incident.last_record_time
    if first or last:
        yield f"records from {first or 'an unknown time'} to {last or 'an unknown time'}"
    if incident.at_risk_since:
        yield f"at risk since {incident.at_risk_since}"


def _ranges(incident: Incident, most: int) -> str:
    ranges = sorted(incident.ranges)
    if len(ranges) == 1:
        return "offsets [{}, {})".format(*ranges[0][1:])
    more = f" and {len(ranges) - most:,} more; --format csv has all" if len(ranges) > most else ""
    return "offsets " + ", ".join(f"{partition}:[{start}, {end})" for partition, start, end in ranges[:most]) + more
