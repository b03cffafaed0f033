"""CSV for a spreadsheet, in which a name stays a name."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from kafka_headroom.text.printable import printable

Cell = str | int | float | None

_FORMULA = r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20].*"  # also in full width, which some spreadsheets take alike
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_NUMBER_OR_DATE = rf"\s*[$(.]?[0-9][0-9.,:/% )e+-]*|([0-9]+[ ./-]?)?{_MONTH}[ ./-]?[0-9]+|[0-9]+[ ./-]?{_MONTH}"
_NOT_TEXT = re.compile(rf"{_FORMULA}|'.*|true|false|{_NUMBER_OR_DATE}", re.IGNORECASE | re.DOTALL)


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """None is an empty cell. Text that would be run as a formula, or read as a number or a date, gets a ' before it."""
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for row in chain([header], rows):
        line.seek(0)
        line.truncate()
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
        yield line.getvalue()


def _as_text(text: str) -> str:
    # Where the list separator is a semicolon, a spreadsheet starts a new cell there.
    text = re.sub(r";(?=[\s\"]*[=+\-@])", ";'", printable(text))
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text
