"""Reading both sides of a change: the files as they are, and as they were at a revision or in a copy."""

import os
from collections.abc import Callable, Sequence
from hashlib import sha256

from kafka_headroom.audit.sources.audited_part import moved_in, narrow
from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.git import Revision
from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT, Copy, Disk, is_within, spelled
from kafka_headroom.audit.sources.read import read_files
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import Declared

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
    base.require_earlier_side(now.declared.texts)
    if moved := moved_in(now, before):
        before = read_files(base, [*paths, *moved], request, around)
    if around:
        narrow(now, before)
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
