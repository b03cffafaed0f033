"""Applies a changed patch to the definition that it patches, since it states too little to be judged alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kafka_headroom.audit.engine.inventory.declared import DeclaredInventory
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.model.audit.definition import TopicDefinition


def with_patches_applied(changes: Iterable[Change], files: DeclaredInventory) -> Iterator[Change]:
    """The old and the new patch are both applied to today's definition, whose own changes are reported separately."""
    whole: dict[str | None, list[TopicDefinition]] = defaultdict(list)
    for topic in files.topics:
        if not topic.definition.patch:
            for name in {topic.name, topic.definition.identity} - {None}:
                whole[name].append(topic.definition)
    for change in changes:
        if change.after and change.after.definition.patch and len(under := whole.get(change.after.name, [])) == 1:
            before, after = (files.topic(_patched(under[0], side.definition)) for side in (change.before, change.after))
            yield replace(change, before=before, after=after)
        else:
            yield change


def _patched(whole: TopicDefinition, patch: TopicDefinition) -> TopicDefinition:
    return replace(
        whole,
        partitions=patch.partitions or whole.partitions,
        replication_factor=patch.replication_factor or whole.replication_factor,
        configs={**whole.configs, **patch.configs},
        configs_complete=whole.configs_complete and not patch.configs_opaque,
        location=patch.location,
    )
