"""Reading a YAML or JSON file, which may be a template, one document at a time."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Protocol

from kafka_headroom.declared.limits import UnreadableError
from kafka_headroom.declared.reading import Reading
from kafka_headroom.declared.templates import Masked, is_template, mask
from kafka_headroom.declared.values import Value
from kafka_headroom.declared.yaml_parser import parse_documents
from kafka_headroom.model.definition import Location, Setting, TopicDefinition

_SEPARATOR = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_NEAR_LINES = 3
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')


class Format(Protocol):
    def may_hold(self, text: str) -> bool:
        """A cheap test that spares most files the parser."""

    def declares_topics(self, text: str) -> bool:
        """Whether text that does not parse is surely meant to declare topics, and so must not be skipped."""

    def read(self, document: Value, reading: Reading) -> None: ...


def read_documents(
    text: str, path: str, formats: Sequence[Format], reading: Reading, first_line: int = 1, strict: bool = True
) -> None:
    """Unless `strict`, the text is yet to be filled in by something else, so a broken topic is only unknown."""
    try:
        masked = mask(text, first_line) if is_template(text) and not _JSON_START.match(text) else None
    except UnreadableError as error:
        if _declares_topics(text, formats):
            reading.complain(path, error)
        return
    for document in _documents(masked.text if masked else text, path, first_line):
        if not isinstance(document, _Broken):
            if masked:
                masked.mark_unknowns(document)
            for reader in formats:
                reader.read(document, reading)
        elif _declares_topics(document.text, formats):
            _report(document, masked, path, reading, strict)


class _Broken:
    def __init__(self, text: str, line: int, error: UnreadableError) -> None:
        self.text, self.line, self.error = text, line, error


def _documents(text: str, path: str, first_line: int) -> "Iterator[Value | _Broken]":
    """After an error the rest is parsed a document at a time, so that one broken document hides no other."""
    done = 0
    try:
        for document in parse_documents(text, path, first_line):
            done += 1
            yield document
    except UnreadableError:
        pass
    else:
        return
    line = first_line
    for part in _SEPARATOR.split(text):
        try:
            for document in parse_documents(part, path, line):
                done -= 1
                if done < 0:
                    yield document
        except UnreadableError as error:
            yield _Broken(part, line, error)
        line += part.count("\n")


def _declares_topics(text: str, formats: Sequence[Format]) -> bool:
    text = _COMMENT.sub("", text)
    return any(reader.declares_topics(text) for reader in formats)


def _report(broken: _Broken, masked: Masked | None, path: str, reading: Reading, strict: bool) -> None:
    logic = masked.logic_lines if masked else []
    # Only rendering can tell whether a template is broken where it builds its own structure.
    if not strict or bisect_left(logic, broken.error.line - _NEAR_LINES) < bisect_left(
        logic, broken.error.line + _NEAR_LINES
    ):
        unknown = Setting(None)
        reading.add(
            TopicDefinition(
                name=None,
                partitions=unknown,
                replication_factor=unknown,
                configs_complete=False,
                configs_opaque=True,
                location=Location(path, broken.line),
                format="template",
                conditional=True,
            )
        )
    else:
        reading.complain(path, broken.error)
