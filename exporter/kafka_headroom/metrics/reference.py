"""Writes the tables of docs/metrics.md: `python -m kafka_headroom.metrics.reference docs/metrics.md`."""

import re
import sys
from pathlib import Path

from kafka_headroom.metrics.families import PREFIX, SECTIONS, Family, Section


def with_tables(page: str) -> str:
    """Each table is found by the title in its first cell."""
    for section in SECTIONS:
        page = re.sub(rf"^\| {re.escape(section.title)} \|.*\n(\|.*\n)+", _table(section), page, flags=re.MULTILINE)
    return page


def _table(section: Section) -> str:
    shared = f"Labels beyond {_code(section.labels)}" if section.labels else "Labels"
    rows = (
        f"| `{family.name.removeprefix(PREFIX)}` | {_code(family.labels)} | {_meaning(family)} |\n"
        for family in section.families
    )
    return f"| {section.title} | {shared} | Meaning |\n|---|---|---|\n{''.join(rows)}"


def _meaning(family: Family) -> str:
    return f"{family.help} {family.note}".strip()


def _code(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_tables(path.read_text()))
