"""Comments in topic files such as `# kafka-headroom: ignore single-replica until 2030-06-30 -- a scratch topic`."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from kafka_headroom.audit.engine.check import Check, check_named
from kafka_headroom.audit.engine.options import parse_day
from kafka_headroom.model.audit.definition import Declared, Location

_MARK = "kafka-headroom:"
_COMMENT = re.compile(rf"(?:#|//)\s*{_MARK}\s*(ignore\b.*)")
_FORM = re.compile(r"ignore ([\w-]+(?: ?, ?[\w-]+)*)(?: until (\S+))? -- (\S.*)")
_NOT_CODE = re.compile(r"\s*(?:#.*|//.*)?", re.DOTALL)
_LONGEST_GAP = 100


@dataclass(frozen=True, eq=False)
class InlineIgnore:
    location: Location
    check: str = ""
    expires: date | None = None
    covers: tuple[Location, ...] = ()  # the line that it is about, and the first of that line's topic
    fault: str | None = None  # why it cannot be understood


def inline_ignores(declared: Declared, checks: Mapping[str, Check]) -> Iterator[InlineIgnore]:
    texts = {path: text for path, text in declared.texts.items() if _MARK in text}
    if not texts:
        return
    starts: dict[str, set[int]] = defaultdict(set)
    for at in [topic.location for topic in declared.topics] + [broker.location for broker in declared.brokers]:
        if at:
            starts[at.path].add(at.line)
    for path, text in texts.items():
        lines, first_lines = text.split("\n"), sorted(starts[path]) or [1]
        for number, line in enumerate(lines, 1):
            if comment := _COMMENT.search(line):
                target = _line_meant(lines, number)
                start = first_lines[max(bisect_right(first_lines, target) - 1, 0)]
                covers = Location(path, target), Location(path, start)
                yield from _parse(comment[1], Location(path, number), covers, checks)


def _line_meant(lines: list[str], number: int) -> int:
    """The comment's own line if that has code, else the next that does. At a document's end, its own."""
    for later in range(number, min(len(lines), number + _LONGEST_GAP) + 1):
        if lines[later - 1].startswith("---"):
            return later + 1 if later == number else number
        if not _NOT_CODE.fullmatch(lines[later - 1]):
            return later
    return number


def _parse(comment: str, at: Location, covers: tuple[Location, ...], checks: Mapping[str, Check]) -> list[InlineIgnore]:
    form = _FORM.fullmatch(" ".join(comment.split()))
    if not form:
        return [InlineIgnore(at, fault=f"write `{_MARK} ignore CHECK [until YYYY-MM-DD] -- REASON`")]
    try:
        expires = parse_day(form[2]) if form[2] else None
        named = [check_named(name.strip(), checks) for name in form[1].split(",")]
    except ValueError as error:
        return [InlineIgnore(at, fault=str(error))]
    if any(check.on_removal for check in named):
        return [InlineIgnore(at, fault="a comment goes with its topic, so approve a removal in the settings file")]
    return [InlineIgnore(at, check.name, expires, covers) for check in named]
