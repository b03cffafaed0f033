"""A patch or an `--alter` states too little to be judged alone, so it is applied to the definition that it is for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.model.audit.definition import TopicDefinition


class Definitions:
    """The topics of one side of a change, by the names that a patch may know them by."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        self._by_name: dict[str | None, list[Topic]] = defaultdict(list)
        for topic in (topic for topic in topics if not topic.definition.inactive):
            for name in {topic.name, topic.definition.identity} - {None}:
                self._by_name[name].append(topic)

    def under(self, patch: Topic) -> TopicDefinition | None:
        """The whole definition that is nearest to a patch."""
        named = self._by_name.get(patch.name or patch.definition.identity, [])
        whole = (topic for topic in named if not topic.definition.patch)
        nearest = max(whole, key=lambda topic: len(posixpath.commonprefix([topic.path, patch.path])), default=None)
        return nearest.definition if nearest else None

    def commands_for(self, patch: Topic) -> list[TopicDefinition]:
        """The commands that alter the same topic, in the order of their files."""
        named = (topic.definition for topic in self._by_name.get(patch.name, []))
        return [each for each in named if each.patch and each.format == patch.definition.format == "shell"]


def patched(whole: TopicDefinition, *patches: TopicDefinition) -> TopicDefinition:
    return reduce(_with_patch, patches, replace(whole, creation_only=frozenset(), addressed=False))


def _with_patch(whole: TopicDefinition, patch: TopicDefinition) -> TopicDefinition:
    kept = {key: setting for key, setting in whole.configs.items() if key not in patch.unsets}
    return replace(
        whole,
        partitions=patch.partitions or whole.partitions,
        replication_factor=patch.replication_factor or whole.replication_factor,
        configs={**kept, **patch.configs},
        configs_complete=whole.configs_complete and not patch.configs_opaque,
        location=patch.location,
    )
