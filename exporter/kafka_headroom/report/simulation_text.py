"""`simulate` for people: the timeline, then each log drawn segment by segment."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console
from rich.text import Text

from kafka_headroom.model.sandbox import Happening, Overview, PartitionView, ReaderView, SegmentView, SpelledRecord
from kafka_headroom.text.printable import printable
from kafka_headroom.text.units import format_bytes, format_duration, plural

_ROUTINE_LINES = 12
_PARTITIONS = 3  # of each topic
_SEGMENTS_AT_EACH_END = 5
_RECORDS = 20  # of each segment
_BAR_CELLS = 20
_VALUE_CHARACTERS = 60
_INDENT = "  "


def print_scenarios(out: Console, descriptions: Mapping[str, str]) -> None:
    width = max(map(len, descriptions))
    for name, description in descriptions.items():
        _hang(out, Text(name.ljust(width), style="bold"), description)
    out.print("\nRun one with `simulate NAME`, watch it with `demo NAME`, or poll it with `status --scenario NAME`.")


def print_simulation(out: Console, overview: Overview, logs: Mapping[str, Sequence[PartitionView]]) -> None:
    description = f": {printable(overview.description.strip())}" if overview.description else ""
    out.print(Text.assemble((printable(overview.scenario), "bold"), description))
    _print_timeline(out, overview.timeline)
    out.print(Text(f"\nThe logs after {format_duration(overview.elapsed_seconds)}", style="bold"))
    out.print(Text("A line is a segment: # records, . removed by the cleaner, x hidden by DeleteRecords", style="dim"))
    for topic, partitions in logs.items():
        for partition in partitions[:_PARTITIONS]:
            out.print()
            for line in _partition_lines(topic, partition):
                out.print(line)
        if len(partitions) > _PARTITIONS:
            out.print(f"\n{topic} has {plural(len(partitions) - _PARTITIONS, 'more partition')}; see --format json")


def _print_timeline(out: Console, timeline: Sequence[Happening]) -> None:
    routine = [line for line in timeline if line.routine]
    crowded = len(routine) > _ROUTINE_LINES
    shown = [line for line in timeline if not (crowded and line.routine)]
    out.print(Text("\nTimeline", style="bold"))
    times = [format_duration(line.at_seconds) for line in shown]
    width = max(map(len, times), default=0)
    for at, line in zip(times, shown, strict=True):
        _hang(out, Text(_INDENT + at.rjust(width), style="cyan"), line.message, "dim" if line.routine else "")
    if crowded:
        out.print(Text(f"{_INDENT}Rolls, deletions and cleaning passes are left out; see --format json", style="dim"))
    elif not shown:
        out.print(f"{_INDENT}Nothing happened.")


def _hang(out: Console, label: Text, text: str, style: str = "") -> None:
    """Lines that wrap stay clear of the label."""
    lines = Text(printable(text), style=style).wrap(out, max(20, out.width - len(label) - len(_INDENT)))
    for number, line in enumerate(lines):
        line.rstrip()
        out.print(Text.assemble(" " * len(label) if number else label, _INDENT, line))


def _partition_lines(topic: str, partition: PartitionView) -> Iterator[Text]:
    yield Text.assemble(
        (f"{topic}-{partition.partition}", "bold"),
        f"  start {partition.start_offset:,}, end {partition.end_offset:,}, {format_bytes(partition.size_bytes)}",
        ("" if partition.leader is not None else ", no leader", "red"),
    )
    segments, edge = partition.segments, _SEGMENTS_AT_EACH_END
    skipped = range(edge, len(segments) - edge) if len(segments) > 2 * edge + 1 else range(0)
    base_width = len(f"{segments[-1].base_offset:,}")
    records_width = len(f"{max(segment.records for segment in segments):,}")
    cells = min(_BAR_CELLS, max(segment.end_offset - segment.base_offset for segment in segments))
    for index, segment in enumerate(segments):
        if index in skipped:
            if index == skipped.start:
                yield Text(f"{_INDENT}... {plural(len(skipped), 'more segment')}", style="dim")
            continue
        bar = _bar(segment, partition.start_offset)
        yield Text.assemble(
            f"{_INDENT}{segment.base_offset:>{base_width},} ",
            (f"[{bar}]".ljust(cells + 2), "green" if segment.active else "blue"),
            f" {segment.records:>{records_width},} {_about(segment)}",
        )
        for record in segment.spelled[:_RECORDS]:
            yield Text(f"{_INDENT}{'':{base_width}}  {record.offset:,} {_record(record)}")
        if len(segment.spelled) > _RECORDS:
            yield Text(f"{_INDENT}{'':{base_width}}  ... {len(segment.spelled) - _RECORDS:,} more", style="dim")
    for reader in partition.readers:
        yield _reader_line(reader, partition)


def _bar(segment: SegmentView, start_offset: int) -> str:
    """One cell for each offset, or for an equal share of them. A share with any record shows as one."""
    span = segment.end_offset - segment.base_offset
    cells = min(span, _BAR_CELLS)
    bar = ""
    for cell in range(cells):
        first, end = (segment.base_offset + span * edge // cells for edge in (cell, cell + 1))
        if end <= start_offset:
            bar += "x"
        else:
            bar += "." if any(low <= first and end <= high for low, high in segment.gaps) else "#"
    return bar


def _about(segment: SegmentView) -> str:
    parts = ["record" if segment.records == 1 else "records", format_bytes(segment.size_bytes)]
    if segment.largest_seconds is not None:
        parts.append(f"newest at {format_duration(segment.largest_seconds)}")
    if segment.active or segment.cleaned:
        parts.append("active" if segment.active else "cleaned")
    return ", ".join(parts)


def _record(record: SpelledRecord) -> str:
    if record.marker:
        return "(transaction marker)"
    tombstone = " (tombstone)" if record.key is not None and record.value is None else ""
    return f"{_short(record.key)}:{_short(record.value)}{tombstone}"


def _short(text: str | None) -> str:
    if text is None:
        return "null"
    return printable(text[:_VALUE_CHARACTERS]) + ("..." if len(text) > _VALUE_CHARACTERS else "")


def _reader_line(reader: ReaderView, partition: PartitionView) -> Text:
    commit, style = reader.commit, ""
    if commit is None:
        where = "has no commit"
    elif commit < partition.start_offset:
        where, style = f"is at {commit:,}, {plural(partition.start_offset - commit, 'offset')} before the start", "red"
    elif commit > partition.end_offset:
        where = f"is at {commit:,}, past the end"
    else:
        behind = partition.end_offset - commit
        where = f"is at {commit:,}, " + (f"{behind:,} behind" if behind else "the end")
    held = [f"{_short(key)}:{_short(value)}" for key, value in sorted(reader.cache.items())]
    more = f" and {len(held) - _RECORDS:,} more" if len(held) > _RECORDS else ""
    cache = f"; its cache holds {', '.join(held[:_RECORDS])}{more}" if held else ""
    return Text(f"{_INDENT}> {printable(reader.group)} {where}{cache}", style=style)
