"""The parts of a chart that no known values switch on. Values from elsewhere may, so they stay in view."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from kafka_headroom.audit.sources.doubts.reasons import UNTAKEN_BRANCH
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import Declared, Doubt, Excerpt, TopicDefinition

_LIMIT = re.compile(r"(?i)(?:retention[\w.]*|cleanup[._]?policy|partitions|partitionCount)[\"']?:(.*)")
_LITERAL = re.compile(r"(?<![\w.$])(?:-?\d+|compact|delete)(?![\w.])")
_NOT_PRINTED = re.compile(r"\{\{-? ?(?:else )?(?:if|with|range) .*?\}\}|\bdefault [^\s)}]+|\.\w+")
_ARITHMETIC = re.compile(r"\b(?:add|sub|mul|div|max|min)f?\b")


def unprinted_topics(written: Declared, templates: Collection[str], declared: Declared) -> list[TopicDefinition]:
    """Those of a template that printed nothing, and those whose own name it never printed."""
    printed: dict[str, set[str | None]] = defaultdict(set)
    for topic in declared.topics:
        if topic.variant and topic.location:
            printed[topic.location.path].add(topic.name)
    for broker in (broker for broker in declared.brokers if broker.variant):
        printed.setdefault(broker.location.path, set())
    return [
        replace(topic, inactive=True)
        for topic in written.topics
        if topic.location
        and (path := topic.location.path) in templates
        and (path not in printed or (topic.name and topic.name not in printed[path]))
    ]


def untaken_branches(lines: Iterable[Line], outputs: Sequence[str]) -> Iterator[Doubt]:
    """For each document or helper, the lines with a limit that stands in no output."""
    printed = {each for output in outputs for value in _LIMIT.findall(output) for each in _LITERAL.findall(value)}
    documents: dict[Line, set[Excerpt]] = defaultdict(set)
    for line in lines:
        untaken = documents[line.document]
        if not printed.issuperset(_limits(line)):
            untaken.add(line.excerpt)
    for document, untaken in documents.items():
        subject = f"{posixpath.basename(document.path)} {document.name}"
        yield Doubt(document.path, UNTAKEN_BRANCH, frozenset(untaken), subject)


def _limits(line: Line) -> list[str]:
    if _ARITHMETIC.search(line.text):
        return []
    if stated := _LIMIT.search(line.text):
        return _LITERAL.findall(_NOT_PRINTED.sub("", stated[1]))
    # A helper's result has no key, and its short numbers are widths and indents.
    is_result = line.is_logic or not line.keys
    return [each for each in _LITERAL.findall(_NOT_PRINTED.sub("", line.text)) if is_result and len(each) > 3]
