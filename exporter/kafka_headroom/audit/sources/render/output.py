"""Reading a renderer's output, and finding the line of the source that each value came from."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats.documents import read_documents
from kafka_headroom.audit.sources.formats.kubernetes import resources as kubernetes
from kafka_headroom.audit.sources.render.programs import RenderError
from kafka_headroom.audit.sources.shell import containers
from kafka_headroom.audit.sources.syntax.outline import Line, outline
from kafka_headroom.model.audit.definition import BrokerDefinition, Declared, Location, Setting, TopicDefinition
from kafka_headroom.text.decoding import decode

_TOKEN = re.compile(r"-?[\w.]+(?:,\w+)*")


def read_output(parts: Iterable[tuple[str, str]], context: ReadContext) -> Declared:
    """Each part is the path of a source and what was made of it. The lines in the result are the output's."""
    inner = ReadContext(context.files, [], context.request)
    for path, text in parts:
        if formats := [reader for reader in (kubernetes, containers) if reader.may_hold(text)]:
            inner.texts[path] = text
            read_documents(text, path, formats, inner)
    for step in inner.postponed:
        step()
    if inner.declared.unreadable:
        raise RenderError("prints a topic that cannot be read")
    return inner.declared


class Origins:
    """Moves rendered topics to the lines that people wrote."""

    def __init__(self, context: ReadContext, written: Declared, overrides: Sequence[str]) -> None:
        """`written` is what was read without rendering. `overrides` set their values, the strongest first."""
        self._context, self._overrides = context, overrides
        self._written: dict[str | None, list[TopicDefinition]] = defaultdict(list)
        self._brokers = written.brokers
        for topic in [*written.topics, *written.deletions]:
            if not topic.patch:
                self._written[topic.name].append(topic)

    def add(self, rendered: Declared, variant: str, inputs: frozenset[str]) -> None:
        declared = self._context.declared
        # A name is empty where it needs values that this render was not given.
        declared.topics += [self._moved(topic, variant, inputs) for topic in rendered.topics if topic.name != ""]
        declared.deletions += [self._moved(topic, variant, inputs) for topic in rendered.deletions]
        for broker in rendered.brokers:
            sources = (each for each in self._brokers if each.cluster in (broker.cluster, None))
            source = next(sources, None) or BrokerDefinition({}, Location(broker.location.path, 1))
            at, written = source.location, source.settings
            settings = {
                key: self._setting(key, each, written.get(key), at, "") for key, each in broker.settings.items()
            }
            declared.brokers.append(replace(broker, settings=settings, location=at, variant=variant))

    def _moved(self, topic: TopicDefinition, variant: str, inputs: frozenset[str]) -> TopicDefinition:
        assert topic.location
        source = self._source(topic) or TopicDefinition(None)
        at, name = source.location or Location(topic.location.path, 1), topic.name or ""

        def moved(key: str, setting: Setting | None, written: Setting | None) -> Setting | None:
            return setting and self._setting(key, setting, written, at, name)

        return replace(
            topic,
            location=at,
            partitions=moved("partitions", topic.partitions, source.partitions),
            replication_factor=moved("replicas", topic.replication_factor, source.replication_factor),
            configs={
                key: self._setting(key, each, source.configs.get(key), at, name) for key, each in topic.configs.items()
            },
            misplaced={
                key: self._setting(key, each, source.misplaced.get(key), at, name)
                for key, each in topic.misplaced.items()
            },
            shadowed={},
            conflicts=[(sentence, at) for sentence, _ in topic.conflicts],
            variant=variant,
            inputs=inputs,
        )

    def _source(self, topic: TopicDefinition) -> TopicDefinition | None:
        def likeness(source: TopicDefinition) -> tuple[bool, int, int]:
            same_file = bool(source.location and topic.location and source.location.path == topic.location.path)
            values = [(each.value, topic.configs.get(key)) for key, each in source.configs.items() if each.value]
            agreed = sum(1 if other and other.value == value else -1 for value, other in values)
            return same_file, len(source.name or ""), agreed

        # Kustomize may put a prefix or a suffix on the name.
        alike = self._written.get(topic.name) or [
            source
            for name, sources in self._written.items()
            if (name or "") in (topic.name or "")
            for source in sources
        ]
        return max(alike, key=likeness, default=None)

    def _setting(self, key: str, setting: Setting, written: Setting | None, at: Location, name: str) -> Setting:
        holders = self._by_token.get(setting.value or "", [])
        if written and written.value == setting.value and self._new_lines.keys().isdisjoint(holders):
            return replace(setting, location=written.location)
        topic_words = set(re.findall(r"[a-z0-9]+", name.lower()))

        def likeness(line: Line) -> tuple[bool, bool, bool, int]:
            around = [line.trail, *(each.text for above in list(line.above())[:-2] for each in above.children[:5])]
            shared = topic_words.intersection(re.findall(r"[a-z0-9]+", " ".join(around).lower()))
            return key[:7] in line.trail.lower(), bool(shared), line in self._new_lines, len(shared)

        # A value that was computed stands nowhere, but a line with its key may be the one that changed.
        computed = (line for line in self._new_lines if key[:7] in line.trail.lower() or len(self._new_lines) == 1)
        line = max(holders or computed, key=likeness, default=None)
        return replace(
            setting, location=Location(line.path, line.number) if line else (written and written.location) or at
        )

    @cached_property
    def _by_token(self) -> dict[str, list[Line]]:
        lines = defaultdict(list)
        for path in self._overrides:
            for line in self._context.outline(path):
                for token in _TOKEN.findall(line.text):
                    lines[token].append(line)
        return lines

    @cached_property
    def _new_lines(self) -> dict[Line, None]:
        """Those that the other side lacks, in order."""
        new: list[Line] = []
        for path in filter(self._context.request.is_changed, self._overrides):
            others = (side.content(path) for side in self._context.request.sides if side is not self._context.files)
            known = {line.trail for data in others for line in outline(decode(data or b""), path)}
            new += [line for line in self._context.outline(path) if line.trail not in known]
        return dict.fromkeys(new)


def written_in(paths: Collection[str], declared: Declared) -> Declared:
    """What was read from these files without rendering."""

    def is_in(each: TopicDefinition | BrokerDefinition) -> bool:
        return each.variant is None and each.location is not None and each.location.path in paths

    topics, deletions = [*filter(is_in, declared.topics)], [*filter(is_in, declared.deletions)]
    return Declared(topics, [*filter(is_in, declared.brokers)], deletions=deletions)


def drop_written(paths: Collection[str], context: ReadContext) -> None:
    """Leaves only the rendered form of these files."""
    declared = context.declared
    written = written_in(paths, declared)
    gone = {id(each) for each in (*written.topics, *written.brokers, *written.deletions)}
    declared.topics = [each for each in declared.topics if id(each) not in gone]
    declared.brokers = [each for each in declared.brokers if id(each) not in gone]
    declared.deletions = [each for each in declared.deletions if id(each) not in gone]
    declared.unreadable = [each for each in declared.unreadable if each.location.path not in paths]
    context.judged_files.update(paths)
