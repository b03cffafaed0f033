"""Columns that fit the terminal. Rich's own tables take a millisecond a row, and here there can be 100,000."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from kafka_headroom.text.printable import printable

GAP = "  "
TERMINAL_ROWS = 40  # more would scroll the first, which matter most, out of sight
_NARROWEST_NAMES = 12
_WIDEST_ALIGNED = 120
_LINES_AT_ONCE = 1000


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    right: bool = False
    styles: Sequence[str] = ()
    is_name: bool = False


def rows_that_fit(out: Console, count: int) -> int:
    return min(count, TERMINAL_ROWS) if out.is_terminal else count


def print_table(
    out: Console, columns: Sequence[Column], spare: Sequence[str] = (), notes: Sequence[Sequence[str]] = ()
) -> None:
    """Where it is too wide: drop the columns titled in `spare`, in order; then stack the names; then shorten them.

    `notes` has, for each row, the lines to put under it.
    """

    def under(line: int) -> list[str]:
        return [GAP + printable(note) for note in notes[line - 1]] if line and notes else []

    cells = {column.title: [column.title, *map(printable, column.cells)] for column in columns}
    if not out.is_terminal:
        lines = enumerate(_whole_lines(columns, cells))
        print_lines(out, (text for line, row in lines for text in (row, *under(line))))
        return
    widths = {title: min(max(map(cell_len, texts)), _WIDEST_ALIGNED) for title, texts in cells.items()}

    def excess() -> int:
        return sum(widths.values()) + len(GAP) * (len(widths) - 1) - out.width

    for title in spare:
        if excess() > 0:
            widths.pop(title, None)
    first, *stacked = [column.title for column in columns if column.is_name]
    if excess() > 0:
        widths[first] = max([widths[first], *(len(GAP) + widths.pop(title) for title in stacked)])
        widths[first] = max(_NARROWEST_NAMES, widths[first] - max(0, excess()))
    else:
        stacked = []

    shown = [column for column in columns if column.title in widths]
    indent = " " * sum(widths[c.title] + len(GAP) for c in shown[: list(widths).index(first)]) + GAP
    segments = []
    for line in range(len(cells[first])):
        for column in shown:
            text = _shortened(cells[column.title][line], widths[column.title])
            padding = " " * (widths[column.title] - cell_len(text))
            style = "bold" if line == 0 else column.styles[line - 1] if column.styles else ""
            after = "\n" if column is shown[-1] else ("" if column.right else padding) + GAP
            segments += [Segment(padding + text if column.right else text, Style.parse(style)), Segment(after)]
        for title in stacked:
            text = _shortened(cells[title][line], widths[first] - len(GAP))
            segments += [Segment(indent + text, Style.parse("bold" if line == 0 else "dim")), Segment("\n")]
        segments += [each for note in under(line) for each in (Segment(note, Style(dim=True)), Segment("\n"))]
    out.print(Segments(segments), crop=False)


def print_lines(out: Console, lines: Iterable[str]) -> None:
    """As they are, with no wrapping."""
    ended = (line + "\n" for line in lines)
    while text := "".join(islice(ended, _LINES_AT_ONCE)):
        out.print(Segments([Segment(text)]), crop=False)


def _whole_lines(columns: Sequence[Column], cells: dict[str, list[str]]) -> Iterator[str]:
    """For a pipe. A very long cell stays whole, and moves only the rest of its own line."""

    def padded(column: Column) -> Iterator[str]:
        texts = cells[column.title]
        lengths = [len(text) if text.isascii() else cell_len(text) for text in texts]
        width = max(length for length in lengths if length <= _WIDEST_ALIGNED)
        for text, length in zip(texts, lengths, strict=True):
            padding = " " * (width - length)
            yield padding + text if column.right else text if column is columns[-1] else text + padding

    return map(GAP.join, zip(*map(padded, columns), strict=True))


def _shortened(text: str, width: int) -> str:
    """In the middle, since names often differ only at one end."""
    keep = width - 1
    short = text
    while cell_len(short) > width:
        short = text[: keep - keep // 2] + "…" + text[len(text) - keep // 2 :]
        keep -= 1
    return short
