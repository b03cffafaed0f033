"""Reading both sides of a change: the files as they are, and as they were at a revision or in a copy."""

import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.git import Revision
from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT, Copy, Disk, folder_of, is_within, spelled
from kafka_headroom.audit.sources.read import read_files
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import Declared, Location, TopicDefinition

Sides = tuple[Declared, Declared]  # now, and before


def with_revision(paths: Sequence[str], base: Revision, request: Request) -> Sides:
    """The whole repository is read, since a file anywhere may feed the topics in `paths`, or be fed by those files."""
    disk = Disk(base.ignored)
    reals = [disk.real(path) for path in paths]
    if absent := [path for path in paths if not (disk.exists(path) or base.exists(path))]:
        raise UserError(f"{absent[0]}: no such file or folder, here or at the base")
    around = [
        spelled(os.path.relpath(top)) for top in base.repositories if not any(is_within(top, real) for real in reals)
    ]
    request.sides = disk, base
    now, before = _in_step(
        lambda: read_files(disk, paths, request, around), lambda: read_files(base, paths, request, around), request
    )
    if moved := _moved_in(now, before):
        before = read_files(base, [*paths, *moved], request, around)
    if around:
        _narrow(now, before)
    return _compared(now, before, request.contents)


def with_copy(paths: Sequence[str], copy: str, request: Request) -> Sides:
    disk = Disk({Disk().real(copy)})
    if absent := [path for path in (*paths, copy) if not disk.exists(path)]:
        raise UserError(f"{absent[0]}: no such file or folder; check the path")
    if copy == STANDARD_INPUT and copy in paths:
        raise UserError("standard input cannot be both sides; save one of them to a file")
    stands_in = len(paths) == 1 and disk.is_folder(paths[0]) and disk.is_folder(copy)
    earlier = Copy(paths[0], copy) if stands_in else Disk()
    request.sides = (disk, earlier) if stands_in else ()
    if STANDARD_INPUT in (*paths, copy):  # it can be read only once
        now, before = read_files(disk, paths, request), read_files(earlier, [copy], request)
    else:
        now, before = _in_step(
            lambda: read_files(disk, paths, request),
            lambda: read_files(earlier, paths if stands_in else [copy], request),
            request,
        )

    def texts(path: str) -> list[bytes | None]:
        return [side.texts[path].encode(errors="replace") if path in side.texts else None for side in (now, before)]

    return _compared(now, before, request.contents if stands_in else texts)


def _in_step(
    read_now: Callable[[], ReadContext], read_before: Callable[[], ReadContext], request: Request
) -> tuple[ReadContext, ReadContext]:
    """Reads the present side again if the other found more values, or could not render what this one could."""
    now = read_now()
    learnt = len(request.found_values), len(request.failures)
    before = read_before()
    return now if learnt == (len(request.found_values), len(request.failures)) else read_now(), before


def _compared(now: ReadContext, before: ReadContext, contents: Callable[[str], list[bytes | None]]) -> Sides:
    paths = set()
    for side in (now.declared, before.declared):
        doubts = {*side.doubts, *(doubt for topic in (*side.topics, *side.deletions) for doubt in topic.doubts)}
        paths |= {*side.texts, *(excerpt.path for doubt in doubts for excerpt in doubt.excerpts)}
    for path in paths:
        if path not in now.texts or now.texts[path] != before.texts.get(path):
            new, old = ((data or b"").replace(b"\r\n", b"\n") for data in contents(path))
            if new != old:
                now.declared.changed[path] = sha256(sha256(old).digest() + new).hexdigest()[:16]
    return now.declared, before.declared


def _moved_in(now: ReadContext, before: ReadContext) -> list[str]:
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


def _narrow(now: ReadContext, before: ReadContext) -> None:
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
