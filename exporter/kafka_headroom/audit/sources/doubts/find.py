"""After every reader has run: what still bears on topics, and was not worked out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts import commands, marks
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.reasons import UNKNOWN_FORM, reason_for
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES, references
from kafka_headroom.audit.sources.doubts.unresolved import Tracer, is_unresolved
from kafka_headroom.audit.sources.files.tree import is_fixture
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import Doubt, Location

_NOT_DEPLOYED = re.compile(r"(?:^|/)(?:test/|spec/|test_[^/]*$)|(?:[._]test|[._]spec|Tests?|IT)\.\w+$")
_PROPERTY = re.compile(r'\("\\?\$\{([\w.-]+)(?=[^)]*\)\s*([^;,=)\n]*))')  # as Spring's `@Value` takes it
_NOTES = (".txt", ".out", ".output", ".log", ".lock")
_LIMITS = ("retention.ms", "retention.bytes", "delete.retention.ms", "cleanup.policy")


def find_doubts(context: ReadContext, feeders: Feeders) -> None:
    declared, tracer = context.declared, Tracer(context, feeders)
    declared.topics = [tracer.traced(topic) if is_unresolved(topic) else topic for topic in declared.topics]
    declared.deletions = [topic if topic.name else tracer.traced(topic) for topic in declared.deletions]
    read_lines: dict[str, set[int]] | None = None
    for path in _suspects(context):
        read_lines = _read_lines(context) if read_lines is None else read_lines
        if lines := set(_unread_lines(path, read_lines[path], context)):
            lines |= _fed_by(lines, path, context, feeders)
            reason = reason_for(path, context, feeders, UNKNOWN_FORM)
            declared.doubts.append(Doubt(path, reason, frozenset(line.excerpt for line in lines)))


def _suspects(context: ReadContext) -> Iterator[str]:
    """The files that speak of topics more often than their readers account for. Counting spares most an outline."""
    expected: Counter[str] = Counter()
    for topic in context.declared.topics:
        if topic.location and topic.format != "shell":
            expected[topic.location.path] += len(topic.configs.keys() & _LIMITS) + (topic.partitions is not None)
    broken = {entry.location.path for entry in context.declared.unreadable}
    for path, text in context.texts.items():
        lowered = text.lower()
        if path in expected:
            suspect = sum(map(lowered.count, marks.WORDS)) != expected[path] or 'module "' in text
        else:
            suspect = marks.may_have_marks(lowered)
        if suspect and not (path in broken or path in context.hidden_files or path.endswith(_NOTES) or _is_test(path)):
            yield path


def _is_test(path: str) -> bool:
    return is_fixture(path) or (path.endswith(CODE_SUFFIXES) and _NOT_DEPLOYED.search(path) is not None)


def _read_lines(context: ReadContext) -> dict[str, set[int]]:
    declared, lines = context.declared, defaultdict(set)
    topics = [*declared.topics, *declared.deletions]
    places: list[Location | None] = [place for topic in topics for place in topic.places()]
    places += [each.location for broker in declared.brokers for each in broker.settings.values() if each.value]
    for place in filter(None, places):
        lines[place.path].add(place.line)
    for doubt in {*declared.doubts, *(doubt for topic in topics for doubt in topic.doubts)}:
        for path, line, _ in doubt.excerpts:
            lines[path].add(line)
    return lines


def _unread_lines(path: str, read: set[int], context: ReadContext) -> Iterator[Line]:
    def is_read(line: Line) -> bool:
        return not read.isdisjoint(range(line.number, line.last + 1))

    lines, is_script = context.outline(path), commands.is_script(path)
    is_terraform = path.endswith((".tf", ".tofu"))
    if path in context.judged_files and not is_terraform:
        return
    if path.endswith((".csv", ".tsv")):
        yield from lines if lines and re.search(r"(?i)topic.*(?:partition|retention)", path + lines[0].text) else ()
        return
    # The variables of a script that was followed are judged with its commands.
    followed = {line.parent for line in lines if is_read(line) and commands.is_command(line)}
    seen: set[Line] = set()
    for line in lines:
        above = [line, *line.above()]
        if (
            is_read(line)
            or line in seen
            or any(Location(path, each.number) in context.judged_lines for each in above[:-1])
        ):
            continue
        if path in context.judged_files and not above[-2].text.startswith(("module ", "resource ")):
            continue
        if commands.is_command(line):
            if is_script or not any(map(is_read, above[1].block())):
                seen.update(each for each in (lines if is_script else above[1].block()) if not commands.is_inert(each))
        elif is_script and commands.is_unread_command(line):
            seen.add(line)
        elif not (is_script and read) and followed.isdisjoint(above) and not _starts_a_topic(line, is_read):
            seen.update(each for each in marks.marked(line) if not is_read(each))
    yield from seen


def _starts_a_topic(line: Line, is_read: Callable[[Line], bool]) -> bool:
    return line.words[:1] in (["kind"], ["Type"]) and line.parent is not None and any(map(is_read, line.parent.block()))


def _fed_by(lines: set[Line], path: str, context: ReadContext, feeders: Feeders) -> set[Line]:
    wanted = {reference for line in lines for reference in references(line)}
    if not path.endswith(CODE_SUFFIXES):
        return feeders.lines(wanted, {path})
    # A program's own variables and the properties that it is given stand anywhere in its file.
    names = {name for line in lines for name in re.findall(r"[A-Za-z_]\w{2,}", line.text)}
    assigned = {line for line in context.outline(path) if names.intersection(line.words[:1]) and "=" in line.text}
    wanted = {
        tuple(key.split("."))
        for key, declaration in _PROPERTY.findall(context.texts[path])
        if re.search(r"(?i)topic|retention|partition|cleanup", key) or names.intersection(_field(declaration))
    }
    return assigned | feeders.lines(wanted | {(name,) for name in names if name.isupper() and "_" in name}, {path})


def _field(declaration: str) -> list[str]:
    """The name in Java's `long keep` or Kotlin's `val keep: Long`."""
    return re.findall(r"\w+", declaration.partition(":")[0])[-1:]
