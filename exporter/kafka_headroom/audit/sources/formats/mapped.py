"""A team's own YAML or JSON, read by the paths that the settings file gives."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats.kubernetes.kinds import KeyPath
from kafka_headroom.audit.sources.settings import config_fields, name_of, setting_at, value_at
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import Location, SchemaMapping, TopicDefinition

_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Mapped:
    def __init__(self, mapping: SchemaMapping) -> None:
        self._mapping = mapping
        pieces = re.split(r"(\*\*/|\*\*|\*|\?)", mapping.files.removeprefix("./"))
        self._files = re.compile(
            "(?:^|/)" + "".join(_GLOB_PARTS.get(piece, re.escape(piece)) for piece in pieces) + "$"
        )

    def covers(self, path: str) -> bool:
        """The glob is matched against the end of the path, so it holds from wherever the audit is run."""
        return self._files.search(path) is not None

    def may_hold(self, text: str) -> bool:
        return True

    declares_topics = may_hold

    def read(self, document: Value, context: ReadContext) -> None:
        steps = self._mapping.topics.split(".") if self._mapping.topics else []
        for key, topic, location in _found(document, steps, None, None):
            context.add(self._topic(key, topic, location))

    def _topic(self, key: str | None, topic: Table, location: Location) -> TopicDefinition:
        mapping = self._mapping

        def text(path: str | None) -> str | None:
            stem = posixpath.splitext(posixpath.basename(location.path))[0]
            special = {"$key": key, "$file": stem}
            return name_of(special[path] if path in special else value_at(topic, _keys(topic, path)))

        fields: dict[str, Any] = {}
        if configs := _keys(topic, mapping.configs):
            fields = config_fields(topic.table(*configs[:-1]), configs[-1])
            for path in (mapping.partitions, mapping.replication_factor):  # some keep these among the configs
                if (keys := _keys(topic, path))[:-1] == configs:
                    fields["configs"].pop(keys[-1], None)
        return TopicDefinition(
            name=text(mapping.name),
            cluster=text(mapping.cluster),
            partitions=setting_at(topic, _keys(topic, mapping.partitions)),
            replication_factor=setting_at(topic, _keys(topic, mapping.replication_factor)),
            location=location,
            format="mapping",
            conditional=topic.conditional,
            **fields,
        )


def _found(
    value: Value, steps: list[str], key: str | None, place: Location | None
) -> Iterator[tuple[str | None, Table, Location]]:
    """Each topic at the end of a path, with the key that it stands under."""
    if isinstance(value, list):  # a list can only mean each of its items, so `*` may be left out
        for item in value:
            yield from _found(item, steps[1:] if steps[:1] == ["*"] else steps, None, None)
    elif not steps:
        if isinstance(value, Table):
            yield key, value, place or value.location
        elif value is None and place:
            yield key, Table(place.path, place.line), place
    elif isinstance(value, Table) and steps[0] == "*":
        for name, child in value.items():
            yield from _found(child, steps[1:], name, value.where(name))
    elif isinstance(value, Table):
        name, rest = _first_key(value, steps)
        if value.get(name) is not None:
            yield from _found(value[name], rest, key if rest else key or name, value.where(name))


def _first_key(table: Table, steps: list[str]) -> tuple[str, list[str]]:
    """Keys may hold dots themselves, as `num.partitions` does."""
    count = next((count for count in range(1, len(steps) + 1) if ".".join(steps[:count]) in table), 1)
    return ".".join(steps[:count]), steps[count:]


def _keys(table: Table, path: str | None) -> KeyPath:
    keys, steps = [], path.split(".") if path else []
    while steps:
        key, steps = _first_key(table, steps)
        keys.append(key)
        table = table.table(key)
    return tuple(keys)
