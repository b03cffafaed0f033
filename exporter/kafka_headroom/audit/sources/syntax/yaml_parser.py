"""YAML and JSON as values. Built from the parser's events, so no tag is acted on and limits hold from the start."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from kafka_headroom.audit.sources.limits import MAX_ALIASED_VALUES, MAX_DIGITS, MAX_NESTING, UnreadableError, too_deep
from kafka_headroom.audit.sources.syntax.error_causes import NO_BREAK_SPACE, likely_cause
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Bare, Table, Unknown, Value
from kafka_headroom.text.json_as_yaml import json_as_yaml

_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS: dict[str, Value] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    "true": True,
    "false": False,
    **{
        spelling: Bare(spelling)
        for word in ("yes", "no", "on", "off", "true", "false")
        for spelling in (word, word.title(), word.upper())
        if spelling not in ("true", "false")
    },
}
_NUMBER_STARTS = frozenset("0123456789+-.")
_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{MAX_DIGITS}}}")
_OTHER_NUMBER = re.compile(r"[-+]?(?:[0-9][0-9_]*+\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
# Valid in JSON, or harmless in a comment, but libyaml refuses them or counts them as line ends.
_AWKWARD = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# With a no-break space for its indent or after its colon, an entry is still valid YAML but means something else.
_GLUED_ENTRY = re.compile(r"\xa0+[\w.-]|[\w.-]+:\xa0")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


class GrammarError(UnreadableError):
    """The structure is wrong, with no stray character to blame. In a template, rendering may put it right."""


def parse_documents(text: str, path: str, first_line: int = 1) -> Iterator[Value]:
    """Each document in turn. Raises UnreadableError on reaching a broken one."""
    if not text.isascii():
        text = _AWKWARD.sub("\ufffd", text)
    if "\\u" in text:
        text = _ESCAPED_SURROGATE.sub(r"\\ufffd", text)
    suspect = "\xa0" in text
    try:
        loader = _LOADER(str.__str__(text))  # libyaml takes no subclass of str
        while not isinstance(event := loader.get_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                yield _document(loader, path, first_line, suspect)
    except yaml.YAMLError as error:
        if (rewritten := json_as_yaml(text)) in (None, text):
            raise _syntax_error(error, text, first_line) from None
        yield from parse_documents(rewritten or "", path, first_line)


def _document(loader: Any, path: str, first_line: int, suspect: bool) -> Value:
    # One flat loop, since every value of every file passes through it.
    next_event, scalar, alias = loader.get_event, yaml.ScalarEvent, yaml.AliasEvent
    map_start, list_start = yaml.MappingStartEvent, yaml.SequenceStartEvent
    anchors: dict[str, tuple[Value, int]] = {}
    parents: list[tuple[Any, str | None, int, str | None, int]] = []
    container: Any = None
    key: str | None = None
    key_line = size = aliased = 0
    value: Value
    while True:
        event = next_event()
        kind = type(event)
        size += 1
        if kind is scalar:
            value = event.value
            if suspect and not event.style and _GLUED_ENTRY.match(event.value):
                raise UnreadableError(NO_BREAK_SPACE, event.start_mark.line + first_line)
            if key is None and type(container) is Table and event.anchor is None:
                key, key_line = event.value, event.start_mark.line + first_line
                continue
            if event.tag is not None:
                value = _tagged(event.tag, event.value)
            elif not event.style:
                value = _number(event.value) if event.value[:1] in _NUMBER_STARTS else _WORDS.get(event.value, value)
            if event.anchor is not None:
                anchors[event.anchor] = (value, 1)
        elif kind is map_start or kind is list_start:
            line = event.start_mark.line + first_line
            if len(parents) >= MAX_NESTING:
                raise too_deep(line)
            parents.append((container, key, key_line, event.anchor, size))
            container, key = Table(path, line) if kind is map_start else [], None
            continue
        elif kind is alias:
            value, count = _aliased(anchors, event.anchor, aliased, event.start_mark.line + first_line)
            size += count
            aliased += count
        else:
            value = container
            container, key, key_line, anchor, size_before = parents.pop()
            if anchor is not None:
                anchors[anchor] = (value, size - size_before)

        if container is None:
            return value
        if type(container) is list:
            container.append(value)
        elif key is None:
            key, key_line = value if isinstance(value, str) else "?", event.start_mark.line + first_line
        else:
            if key == "<<":
                _merge(container, value)
            else:
                if (
                    key in container
                    and isinstance(earlier := container.places[key], int)
                    and not container.shadowed[9:]
                ):
                    container.shadowed += ((key, container[key], earlier),)
                container[key] = value
                container.places[key] = key_line
            key = None


def _number(text: str) -> Value:
    if _INTEGER.fullmatch(text):
        return int(text)
    return Bare(text) if _OTHER_NUMBER.fullmatch(text) else text


def _tagged(tag: str, text: str) -> Value:
    """A tool's own tag, such as `!Ref` or `!vault`, computes something."""
    if tag in ("!", "tag:yaml.org,2002:str"):
        return text
    if tag == "!Base64":  # CloudFormation's short form
        table = Table()
        table["Fn::Base64"] = text
        return table
    standard = tag.removeprefix("tag:yaml.org,2002:") in ("int", "float", "bool", "null")
    return _WORDS.get(text, _number(text)) if standard else UNKNOWN


def _aliased(anchors: dict[str, tuple[Value, int]], name: str, aliased: int, line: int) -> tuple[Value, int]:
    if name not in anchors:
        raise UnreadableError(f"the alias *{name} has no finished anchor before it; define &{name} first", line)
    if aliased + anchors[name][1] > MAX_ALIASED_VALUES:
        raise UnreadableError(f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values; use fewer", line)
    return anchors[name]


def _merge(table: Table, sources: Value) -> None:
    for source in sources if isinstance(sources, list) else [sources]:
        if isinstance(source, Table):
            for key, value in source.items():
                if key not in table:
                    table.put(key, value, source.where(key))
        elif isinstance(source, Unknown | str):
            table.open = True


def _syntax_error(error: yaml.YAMLError, text: str, first_line: int) -> UnreadableError:
    index, complaint = 0, "it cannot be decoded"
    if isinstance(error, yaml.MarkedYAMLError):
        mark, opened = error.problem_mark, error.context_mark
        # What was never closed shows only further down, so its start is the place to look.
        unclosed = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
        if opened and unclosed and not text.lstrip().startswith(("{", "[")):
            mark = opened
        index = min(mark.line if mark else 0, text.rstrip().count("\n"))
        complaint = " ".join(filter(None, (error.problem, error.context)))
    if "nesting depth" in complaint:  # libyaml looks ahead, and so may meet its own limit first
        return too_deep(first_line + index)
    if found := likely_cause(text, index, is_yaml=True):
        return UnreadableError(f"not valid YAML or JSON: {found[0]}", first_line + found[1])
    return GrammarError(f"not valid YAML or JSON: {complaint}; correct the syntax", first_line + index)
