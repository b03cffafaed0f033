"""Making a Helm, Go, Handlebars, Jinja or Terraform template readable as YAML, line for line, without rendering it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from kafka_headroom.audit.sources.limits import MAX_NESTING, too_deep
from kafka_headroom.audit.sources.syntax.placeholders import MASK
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Value

_START = re.compile(r"\{\{\{?|\{%|\{#(?=[\s-])|%\{|\$\{|<%")
_ENDS = {"{{{": "}}}", "{{": "}}", "{%": "%}", "{#": "#}", "%{": "}", "${": "}", "<%": "%>"}
_OPENS = re.compile(r"(?:if|range|with|define|block|for|macro|unless)\b|#|\^\w")
_CLOSES = re.compile(r"end(?:if|for|macro|block|with)?$|/\w")
_SILENT = re.compile(r"/\*|!|\$\w+\s*(?:,\s*\$\w+\s*)?:?=|(?:set|fail|raw|endraw|import|from|break|continue)\b")
_INDENT_FILTER = re.compile(r"\b(n?)indent[ (]+(\d{1,3})")
_LEAD = re.compile(r" *(?:- +)*")

Branch = tuple[int, ...]  # the arms of conditions and loops that lead to a line


class _Action(Enum):
    OPEN = auto()
    ELSE = auto()
    CLOSE = auto()
    SILENT = auto()
    PRINT = auto()


@dataclass
class Masked:
    text: str = ""
    branches: dict[int, Branch] = field(default_factory=dict)  # by line
    spliced_keys: set[int] = field(default_factory=set)  # lines of keys under which the template adds more
    spliced_items: set[int] = field(default_factory=set)  # likewise, first lines of list items
    keys_before_splice: set[int] = field(default_factory=set)  # which it fills if they have no value
    logic_lines: list[int] = field(default_factory=list)  # where the template shapes the document, not just a value

    def mark_unknowns(self, value: Value, within: Branch | None = None) -> None:
        """Makes unknown what a condition inside a document or list item decides, and opens maps that are added to."""
        if isinstance(value, list):
            for item in value:
                self.mark_unknowns(item)
        if not isinstance(value, Table):
            return
        if within is None:
            within = self.branches.get(value.where("kind").line, ())
            value.conditional = bool(within)
            value.open |= value.line in self.spliced_items
        if self.logic_lines:
            value.shadowed = ()
        for key, child in value.items():
            line = value.where(key).line
            branch = self.branches.get(line, ())
            uncertain = (branch != within[: len(branch)] and key != "apiVersion") or line in self.spliced_keys
            if isinstance(child, Table):
                child.open |= uncertain
            elif isinstance(child, list):
                if any(not isinstance(item, Table) for item in child) and (uncertain or self._has_logic(line, child)):
                    value[key] = UNKNOWN
            elif uncertain or (child is None and line in self.keys_before_splice):
                value[key] = UNKNOWN
            self.mark_unknowns(child, within)

    def _has_logic(self, line: int, items: list[Value]) -> bool:
        own = self.branches.get(line, ())
        return any(self.branches.get(below, own) != own for below in range(line + 1, line + len(items) + 2))


def is_template(text: str) -> bool:
    return _START.search(text) is not None


def mask(text: str, first_line: int = 1) -> Masked:
    masked, lines = Masked(), []
    branch: Branch = ()
    arms = 0
    parents: list[tuple[int, int, int]] = []  # of the current line: indent, indent after any dashes, line
    for number, pieces in enumerate(_split(text), first_line):
        line, splice, inline = "", None, _inline_actions(pieces)
        for index, piece in enumerate(pieces):
            if isinstance(piece, str):
                if branch and piece.strip():
                    masked.branches.setdefault(number, branch)
                line += piece
            elif piece[0] is _Action.PRINT or index in inline:
                splice = splice or piece[1]
                line += MASK
            elif piece[0] is not _Action.SILENT:
                arms += 1
                kept = branch if piece[0] is _Action.OPEN else branch[:-1]
                branch = kept if piece[0] is _Action.CLOSE else (*kept, arms)
                masked.logic_lines.append(number)
                if len(branch) > MAX_NESTING:
                    raise too_deep(number)
        content = line.strip()
        if splice and not content.partition(" #")[0].replace(MASK, "").strip():
            _note_splice(masked, parents, _splice_indent(line, splice), number)
            line = ""
        elif content and not content.startswith("#"):
            line = re.sub(f":{MASK}+$", f": {MASK}", line) if splice and ": " not in line else line
            indent = len(line) - len(line.lstrip(" "))
            while parents and parents[-1][0] >= indent:
                parents.pop()
            parents.append((indent, _LEAD.match(line).end(), number))  # type: ignore[union-attr]
        lines.append(line)
    masked.text = "\n".join(lines)
    return masked


_Piece = str | tuple[_Action, str]


def _split(text: str) -> Iterator[list[_Piece]]:
    """Each line as literal text and actions. An action that spans lines belongs to its first."""
    line: list[_Piece] = []
    position = search_from = owed = 0
    unclosed: set[str] = set()
    while True:
        start = _START.search(text, search_from)
        end = -1 if start is None or start[0] in unclosed else _end_of(text, start)
        if start and end < 0:
            if end == -1:
                unclosed.add(start[0])
            search_from = start.end()
            continue
        first, *rest = text[position : start.start() if start else None].split("\n")
        line.append(first)
        for literal in rest:
            yield line
            yield from ([] for _ in range(owed))
            line, owed = [literal], 0
        if start is None:
            yield line
            return
        body = text[start.end() : end]
        line.append((_action(start[0], body.strip("-~+= \t\n")), body))
        owed += body.count("\n")
        position = search_from = end + len(_ENDS[start[0]])


def _end_of(text: str, start: re.Match[str]) -> int:
    """Where the action's closing mark stands; -1 if none follows, -2 if this is no action after all."""
    after = start.end()
    if start[0] == "{{" and text[after : after + 4].lstrip("- ").startswith("/*"):
        after = text.find("*/", after, after + 20_000) + 1 or after
    end = text.find(_ENDS[start[0]], after, after + 20_000)
    if end < 0:
        return -1
    if text.find("\n", after, end) >= 0:
        line_start = max(text.rfind("\n", max(0, start.start() - 500), start.start()) + 1, start.start() - 500)
        in_comment = "#" in text[line_start : start.start()]
        if in_comment or start[0] in ("${", "%{") or start[0] in text[after:end]:
            return -2
    return end


def _action(opener: str, body: str) -> _Action:
    if opener == "${":
        return _Action.PRINT
    if opener == "{#" or _SILENT.match(body):
        return _Action.SILENT
    if re.match(r"(?:else|elif|elsif)\b", body):
        return _Action.ELSE
    if _CLOSES.match(body):
        return _Action.CLOSE
    return _Action.OPEN if _OPENS.match(body) else _Action.PRINT


def _inline_actions(pieces: list[_Piece]) -> set[int]:
    """Conditions and loops that begin and end inside a line's content: they decide a value, not the structure."""
    inline: set[int] = set()
    opened: list[int] = []
    started = False
    for index, piece in enumerate(pieces):
        if isinstance(piece, str):
            started = started or bool(piece.strip())
        elif piece[0] is _Action.OPEN:
            opened.append(index if started else -1)
        elif piece[0] is _Action.ELSE and opened:
            inline.add(index)
        elif piece[0] is _Action.CLOSE and opened and (start := opened.pop()) >= 0:
            inline.update((start, index))
    return inline


def _splice_indent(line: str, action: str) -> int:
    column = line.index(MASK)
    if found := _INDENT_FILTER.search(action):
        return int(found[2]) if found[1] or action.startswith("-") else int(found[2]) + column
    return column


def _note_splice(masked: Masked, parents: list[tuple[int, int, int]], indent: int, number: int) -> None:
    masked.logic_lines.append(number)
    for parent_indent, content_indent, line in reversed(parents):
        if parent_indent < indent:
            (masked.spliced_keys if content_indent < indent else masked.spliced_items).add(line)
            return
    # Not indented here, so what it prints brings its own indentation and may add to any map that is still open.
    masked.spliced_keys.update(line for _, _, line in parents[:-1])
    masked.keys_before_splice.update(line for _, _, line in parents[-1:])
