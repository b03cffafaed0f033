"""A patch states too little to judge a change to it, so it is laid over the definition that it patches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kafka_headroom.audit.engine.inventory.declared import DeclaredInventory
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.model.audit.definition import TopicDefinition


def with_patches_applied(changes: Iterable[Change], files: DeclaredInventory) -> Iterator[Change]:
    """Both sides go over today's definition, whose own changes are reported where they are made."""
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
