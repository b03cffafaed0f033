"""A shell script as simple commands and their words."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kafka_headroom.audit.sources.limits import MAX_NESTING, too_deep

_PLAIN = re.compile(r"""[^\s;&|()<>'"`$\\]+|<[\w -]{1,60}>""")
_IN_QUOTES = re.compile(r'[^"`$\\]+')
_NAME = re.compile(r"[A-Za-z_]\w*|[0-9@*#?!$-]")
_BLANK = re.compile(r"(?:[^\S\n]|\\[ \t]*\n|\\ )*+(?:#.*)?")
_OPERATOR = re.compile(r"&&|\|\||;;?|\|&?|\n|\(\s*\)|[()]|&(?!>)")
_REDIRECT = re.compile(r"(?!<[\w -]{1,60}>)[0-9&]?(?:<<<|>>|[<>]&?)")  # `<your topic>` is a placeholder
_HEREDOC = re.compile(r"""<<-?[ \t]*\\?(["']?)(\w+)\1""")
_BRACKET = re.compile(r"[(){}]")


class Part(NamedTuple):
    kind: Literal["text", "variable", "arithmetic", "output"]
    text: str
    quoted: bool


class Word(NamedTuple):
    parts: list[Part]
    line: int

    @property
    def bare(self) -> str:
        """Its text if it is plain, as a keyword is."""
        plain = len(self.parts) == 1 and self.parts[0].kind == "text" and not self.parts[0].quoted
        return self.parts[0].text if plain else ""


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    guarded: bool = False  # after `&&` or `||`
    array: list[Word] | None = None  # the items, if its last word starts an array
    input: Word | None = None  # after `<<<`
    heredocs: list[tuple[str, int]] = field(default_factory=list)  # text and first line


class Lexer:
    def __init__(self, text: str, line_at: Callable[[int], int]) -> None:
        self._text = text
        self._line_at = line_at
        self._position = 0
        self._commands: list[Command] = []
        self._awaited: list[tuple[Command, str]] = []  # here-documents that start on the next line

    def commands(self) -> list[Command]:
        while self._position < len(self._text):
            self._list(depth=0)
        return self._commands

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._position):
            self._position = found.end()
        return found

    def _list(self, depth: int) -> None:
        """Commands up to the `)` that closes a substitution, or to the end."""
        if depth > MAX_NESTING:
            raise too_deep(self._line_at(self._position))
        command, open_brackets = Command(), 0
        while self._take(_BLANK) and self._position < len(self._text):
            if operator := self._take(_OPERATOR):
                symbol = operator[0]
                if symbol[0] == "(" and command.words and command.words[-1].bare.endswith("="):
                    command.array = self._array(depth) if symbol == "(" else []
                    continue
                if symbol[0] == "(" and symbol != "(":  # `name()` is the same as `function name`
                    command.words = [Word([Part("text", "function", False)], 0), *command.words[-1:]]
                if command.words:
                    self._commands.append(command)
                if command.words or symbol != "\n":
                    command = Command(guarded=symbol in ("&&", "||"))
                open_brackets += (symbol == "(") - (symbol == ")")
                if symbol == "\n":
                    self._heredocs()
                elif open_brackets < 0 and depth:
                    return
            elif heredoc := self._take(_HEREDOC):
                self._awaited.append((command, heredoc[2]))
            elif redirect := self._take(_REDIRECT):
                self._take(_BLANK)
                target = self._word(depth)
                command.input = target if redirect[0] == "<<<" else command.input
            else:
                command.words.append(self._word(depth))
        if command.words:
            self._commands.append(command)

    def _array(self, depth: int) -> list[Word]:
        items = []
        while self._take(_BLANK) and self._position < len(self._text):
            operator = self._take(_OPERATOR) or self._take(_REDIRECT)
            if operator is None:
                items.append(self._word(depth))
            elif operator[0] == ")":
                break
        return items

    def _heredocs(self) -> None:
        for command, mark in self._awaited:
            end = re.compile(rf"^[ \t]*{mark}\b.*", re.MULTILINE).search(self._text, self._position)
            body = self._text[self._position : end.start() if end else None]
            command.heredocs.append((body, self._line_at(self._position)))
            self._position = end.end() if end else len(self._text)
        self._awaited.clear()

    def _word(self, depth: int) -> Word:
        word, quoted, text = Word([], self._line_at(self._position)), False, self._text
        while self._position < len(text):
            if plain := self._take(_IN_QUOTES if quoted else _PLAIN):
                word.parts.append(Part("text", plain[0], quoted))
                continue
            sign = text[self._position]
            if sign not in "'\"`$\\" or (not quoted and text.startswith("\\ ", self._position)):
                break
            self._position += 1
            if sign == '"':
                quoted = not quoted
                word.parts.append(Part("text", "", True))
            elif sign == "$":
                word.parts.append(self._expansion(quoted, depth))
            elif sign == "\\":
                escaped = text[self._position : self._position + 1]
                self._position += 1
                kept = "\\" if quoted and escaped not in '"`$\\\n' else ""
                word.parts.append(Part("text", kept + escaped.replace("\n", ""), True))
            elif (end := text.find(sign, self._position)) >= 0:
                word.parts.append(Part("text" if sign == "'" else "output", text[self._position : end], True))
                self._position = end + 1
            else:
                word.parts.append(Part("output", "", True))
        if quoted:  # never closed
            word.parts.append(Part("output", "", True))
        return word

    def _expansion(self, quoted: bool, depth: int) -> Part:
        if name := self._take(_NAME):
            return Part("variable", name[0], quoted)
        if self._text.startswith("((", self._position):
            return Part("arithmetic", self._bracketed(), quoted)
        if self._text.startswith("{", self._position):
            return Part("variable", self._bracketed()[1:-1], quoted)
        if self._text.startswith("(", self._position):
            self._position += 1
            self._list(depth + 1)
            return Part("output", "", quoted)
        return Part("text", "$" if quoted else "", quoted)

    def _bracketed(self) -> str:
        start, level = self._position, 0
        for bracket in _BRACKET.finditer(self._text, start, start + 1000):
            level += 1 if bracket[0] in "({" else -1
            self._position = bracket.end()
            if level == 0:
                break
        return self._text[start : self._position]
