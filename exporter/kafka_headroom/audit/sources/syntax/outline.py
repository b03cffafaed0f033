"""Any text as lines nested by their indentation. It needs no parser, so it serves templates and code too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kafka_headroom.audit.sources.limits import MAX_NESTING
from kafka_headroom.model.audit.definition import Excerpt

# `#@` starts code for ytt.
_COMMENT = re.compile(r"^(?:#(?!@)|//|/\*|\{\{-? ?/\*|\{#|@?(?i:rem) |::).*|\s(?:#(?!@)|//)(?:\s.*|[^\"'{}]*)$")
_BLOCK_COMMENT = re.compile(r"(?ms)^[ \t]*/\*(?=[\s*])(?:(?!^[ \t]*/\*).)*?\*/")
_LOGIC = re.compile(r"\{[{%].*[}%]\}")
_KEY = re.compile(r"""(?<![\w./$-])([\w./-]{1,200}+)["'`\]]* ?(?::(?!//)|[?+]?=(?!=))|(?<!\S)(-var|&\w+) """)
_HEADING = re.compile(r"""(\w+)((?: "[^"]*")*) \{|\{\{-? ?(define) ("[^"]*")""")
_NAMED = re.compile(r"""(?:- )?["']?(?i:name|topic|topic_?name)["']? ?[:=] ?["']?([^"']*)""")
_PARTS = re.compile(r'[^./" ]+')


@dataclass(eq=False)
class Line:
    path: str
    number: int
    text: str
    indent: int
    parent: Line | None = field(default=None, repr=False)
    children: list[Line] = field(default_factory=list, repr=False)
    last: int = 0  # the number of its last line, if it is continued

    @cached_property
    def is_logic(self) -> bool:
        """Whether it is a template's action and nothing else."""
        return _LOGIC.fullmatch(self.text) is not None and not re.search(r"\}\}[^{]*:", self.text)

    @cached_property
    def keys(self) -> list[str]:
        """What it gives a value to. A `value` beside a `name` goes by that name."""
        keys = [key or word for key, word in _KEY.findall(self.text)] if not self.is_logic else []
        if heading := _HEADING.match(self.text):
            keys = [*filter(None, heading.groups()), *keys]
        return [self.parent.name] if keys == ["value"] and self.parent and self.parent.name else keys

    @cached_property
    def words(self) -> list[str]:
        return [part for key in self.keys for part in _PARTS.findall(key)]

    @cached_property
    def words_above(self) -> list[str]:
        return [*self.parent.words_above, *self.parent.words] if self.parent else []

    @cached_property
    def name(self) -> str:
        """What the list item, block or document that starts here calls itself."""
        nested = (line for child in self.children if child.text == "metadata:" for line in child.children)
        return next((found[1] for line in (self, *self.children, *nested) if (found := _NAMED.match(line.text))), "")

    @cached_property
    def trail(self) -> str:
        """Its text after that of the lines above it."""
        above = f"{self.parent.trail[-1000:]} ({self.parent.name[:250]}) " if self.parent else ""
        return above + self.text

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.path, self.number, self.trail.replace('"', "").replace("'", ""))

    @property
    def document(self) -> Line:
        return self.parent.document if self.parent else self

    def above(self) -> Iterator[Line]:
        """The lines that it is nested in, nearest first. The last is its document."""
        line = self
        while line.parent:
            yield (line := line.parent)

    def block(self) -> Iterator[Line]:
        """Itself and the lines that are nested in it."""
        if self.text:
            yield self
        for child in self.children:
            yield from child.block()


def outline(text: str, path: str) -> list[Line]:
    lines: list[Line] = []
    stack = [Line(path, 1, "", -2)]
    text = _BLOCK_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text) if "/*" in text else text
    for number, raw in enumerate(text.split("\n"), 1):
        content = " ".join(_COMMENT.sub("", raw.strip()).split()).removesuffix(",")
        if not content.strip("{}[]();") and not content.endswith(("{", "[")):
            continue
        if content == "---":
            stack = [Line(path, number, "", -2)]
        elif lines and lines[-1].text.endswith(("\\", " ^", " `")) and len(lines[-1].text) < 10_000:
            lines[-1].text, lines[-1].last = f"{lines[-1].text[:-1].rstrip()} {content}", number
        else:
            # YAML's lists may stand as far left as their key, and the body of a `define` as far left as that.
            indent = len(raw) - len(raw.lstrip()) + content.startswith("- ")
            lines.append(Line(path, number, content, -1 if re.match(r"\{\{-? ?define ", content) else indent))
            lines[-1].last = number
            _place(lines[-1], stack)
    return lines


def _place(line: Line, stack: list[Line]) -> None:
    if line.indent >= 0 and _LOGIC.fullmatch(line.text):  # its indentation need not follow the document's
        opened = stack[-1].text.endswith(":") and not stack[-1].children
        line.parent = next(above for above in reversed(stack) if opened or above.indent < line.indent)
    else:
        while stack[-1].indent >= line.indent or len(stack) > MAX_NESTING:
            stack.pop()
        line.parent = stack[-1]
        stack.append(line)
    line.parent.children.append(line)
