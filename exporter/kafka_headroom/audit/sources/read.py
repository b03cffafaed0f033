"""Reading everything that a set of paths declares."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.dispatch import Dispatcher
from kafka_headroom.audit.sources.doubts.find import find_doubts
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES
from kafka_headroom.audit.sources.files.tree import Disk, Files, is_fixture, spelled, walk
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import DATA_KEYS, Declared, Location


def read_paths(paths: Sequence[str], request: Request | None = None) -> Declared:
    """`-` is standard input."""
    disk = Disk()
    for path in paths:
        if not disk.exists(path):
            raise UserError(f"{path}: no such file or folder; check the path")
    return read_files(disk, paths, request or Request()).declared


def read_files(files: Files, paths: Sequence[str], request: Request, around: Sequence[str] = ()) -> ReadContext:
    """`around` are folders whose other files are read too, and listed in the result's `outside`."""
    roots = [spelled(path) for path in paths if files.exists(path)]
    context = ReadContext(files, [*roots, *around], request)
    dispatcher = Dispatcher(context)
    named, walked = set(roots), []
    with _collector_paused():
        for path, error in walk(files, roots):
            if error:
                context.add_unreadable(
                    path, UnreadableError(f"cannot be listed: {error.strerror}; check its permissions")
                )
            else:
                walked.append(path)
                dispatcher.read(path, named=path in named)
        seen = set(map(files.real, walked)) if around else set()
        for path, error in walk(files, around):
            if not (error or path.endswith(CODE_SUFFIXES) or files.real(path) in seen):
                context.outside.add(path)
                dispatcher.read(path, named=False)
        dispatcher.finish()
        if not any(map(is_fixture, (f"{root}/" for root in roots))):
            _set_fixtures_aside(context.declared)
        find_doubts(context, dispatcher.feeders)
        _finish(context.declared, context.texts | dict.fromkeys(context.hidden_files, ""), walked)
    return context


def _set_fixtures_aside(declared: Declared) -> None:
    """They are checked like any file, but no cluster has their topics, so no change to them loses data."""
    for index, topic in enumerate(declared.topics):
        if topic.location and is_fixture(topic.location.path):
            aside = replace(topic, inactive=True, kept_on_removal=True, creation_only=DATA_KEYS, addressed=False)
            declared.topics[index] = aside
    declared.deletions = [each for each in declared.deletions if not (each.location and is_fixture(each.location.path))]


def _finish(declared: Declared, texts: dict[str, str], walked: list[str]) -> None:
    order = {path: index for index, path in enumerate(walked)}

    def position(location: Location | None) -> tuple[int, int]:
        return (order.get(location.path, len(order)), location.line) if location else (0, 0)

    declared.topics.sort(key=lambda topic: position(topic.location))
    declared.unreadable.sort(key=lambda unreadable: position(unreadable.location))
    used = {location.path for location in _locations(declared) if location}
    declared.texts = {path: text for path, text in texts.items() if path in used}
    declared.files_skipped = sum(path not in used for path in walked)


def _locations(declared: Declared) -> Iterator[Location | None]:
    for topic in (*declared.topics, *declared.deletions, *(change.before for change in declared.planned)):
        yield topic.location
        for setting in (topic.partitions, topic.replication_factor, *topic.configs.values()):
            if setting:
                yield setting.location
    for broker in declared.brokers:
        yield broker.location
        yield from (setting.location for setting in broker.settings.values())
    yield from (unreadable.location for unreadable in declared.unreadable)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes many small objects and few cycles, so looking for cycles would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
