"""Reading a YAML or JSON file, which may be a template, one document at a time."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.syntax.templates import Masked, is_template, mask
from kafka_headroom.audit.sources.syntax.values import Value
from kafka_headroom.audit.sources.syntax.yaml_parser import GrammarError, parse_documents
from kafka_headroom.model.audit.definition import Location, Setting, TopicDefinition

_SEPARATOR = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_NEAR_LINES = 3
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')


class Format(Protocol):
    def may_hold(self, text: str) -> bool:
        """A cheap test that spares most files the parser."""

    def declares_topics(self, text: str) -> bool:
        """Whether text that does not parse is surely meant to declare topics, and so must not be skipped."""

    def read(self, document: Value, context: ReadContext) -> None: ...


def read_documents(
    text: str, path: str, formats: Sequence[Format], context: ReadContext, first_line: int = 1, strict: bool = True
) -> None:
    """Unless `strict`, the text is yet to be filled in by something else, so a broken topic is only unknown."""
    try:
        masked = mask(text, first_line) if is_template(text) and not _JSON_START.match(text) else None
    except UnreadableError as error:
        if _declares_topics(text, formats):
            context.add_unreadable(path, error)
        return
    for document in _documents(masked.text if masked else text, path, first_line):
        if not isinstance(document, _Broken):
            if masked:
                masked.mark_unknowns(document)
            for reader in formats:
                reader.read(document, context)
        elif not _declares_topics(document.text, formats):
            continue
        elif strict and not _is_for_rendering(document.error, masked):
            context.add_unreadable(path, document.error)
        else:
            context.add(unknown_topic(Location(path, document.line)))


class _Broken(NamedTuple):
    text: str
    line: int
    error: UnreadableError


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


def _is_for_rendering(error: UnreadableError, masked: Masked | None) -> bool:
    """Only rendering can tell whether a template is broken where it builds its own structure."""
    logic = masked.logic_lines if masked and isinstance(error, GrammarError) else []
    return bisect_left(logic, error.line - _NEAR_LINES) < bisect_left(logic, error.line + _NEAR_LINES)


def unknown_topic(location: Location) -> TopicDefinition:
    return TopicDefinition(
        name=None,
        partitions=Setting(None, location),
        replication_factor=Setting(None, location),
        configs_complete=False,
        configs_opaque=True,
        location=location,
        format="template",
        conditional=True,
    )
