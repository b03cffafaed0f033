"""With a base the whole repository is read. This finds the part of it that belongs to the audited paths."""

import posixpath
from dataclasses import replace
from functools import cache

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.tree import folder_of, is_within
from kafka_headroom.model.audit.definition import Location, TopicDefinition


def moved_in(now: ReadContext, before: ReadContext) -> list[str]:
    """The base's files from each folder whose topics have moved into the audited paths."""
    gone = [path for path in before.outside if not now.files.exists(path)]
    arrived = {
        mark: path
        for topic in now.declared.topics
        if gone and (path := _path(topic)) not in now.outside and not before.files.exists(path)
        for mark in (topic.name, posixpath.basename(path))
    }
    moved = set()
    for topic in before.declared.topics if arrived else ():
        new = arrived.get(topic.name or posixpath.basename(_path(topic)))
        if new and (old := _path(topic)) in gone and old not in moved:
            while posixpath.basename(old := folder_of(old)) == posixpath.basename(new := folder_of(new)) and "/" in old:
                pass
            moved |= {_path(topic), *(path for path in gone if is_within(path, old))}
    return sorted(moved)


def narrow(now: ReadContext, before: ReadContext) -> None:
    """Keeps what stands in the audited paths, and what a change to a file in them bears on."""
    outside = now.outside | before.outside
    outside -= before.texts.keys() - before.outside
    changed = {path for path in {*now.texts, *before.texts} - outside if now.texts.get(path) != before.texts.get(path)}
    fed = cache(lambda doubt: any(excerpt.path in changed for excerpt in doubt.excerpts))
    reached = {
        (topic.variant, _path(topic))
        for side in (now.declared, before.declared)
        for topic in (*side.topics, *side.deletions)
        if not outside.issuperset((_path(topic), topic.variant or _path(topic)))
        or not changed.isdisjoint(topic.inputs)
        or any(map(fed, topic.doubts))
    }
    variants = {variant for variant, _ in reached} - {None}

    def is_kept(topic: TopicDefinition) -> bool:
        return (topic.variant, _path(topic)) in reached

    # A topic that was cut from a file outside and pasted into one inside is still the same topic.
    arrived = {each.name for each in now.declared.topics if is_kept(each)}
    arrived -= {None, *(each.name for each in before.declared.topics if is_kept(each))}
    stayed = {(each.name, _path(each)) for each in now.declared.topics}
    pasted = [
        each for each in before.declared.topics if each.name in arrived and (each.name, _path(each)) not in stayed
    ]
    for side in (now.declared, before.declared):
        side.topics, side.deletions = [*filter(is_kept, side.topics)], [*filter(is_kept, side.deletions)]
        side.brokers = [each for each in side.brokers if each.location.path not in outside or each.variant in variants]
        side.planned = [each for each in side.planned if _path(each.before) not in outside]
        side.unreadable = [each for each in side.unreadable if each.location.path not in outside]
        side.doubts = [
            replace(doubt, excerpts=frozenset(each for each in doubt.excerpts if each.path not in outside))
            if doubt.path in outside
            else doubt
            for doubt in side.doubts
        ]
    before.declared.topics += pasted
    used = {place.path for topic in now.declared.topics for place in topic.places()}
    now.declared.texts = {
        path: text for path, text in now.declared.texts.items() if path in used or path not in outside
    }


def _path(topic: TopicDefinition) -> str:
    return (topic.location or Location("", 0)).path
