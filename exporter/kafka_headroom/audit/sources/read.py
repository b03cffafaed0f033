"""Reading everything that a set of paths declares, on disk or at a Git revision."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.dispatch import Dispatcher
from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT, Disk, Files, spelled, walk
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import Declared, Location, SchemaMapping


def read_paths(paths: Sequence[str], mappings: Sequence[SchemaMapping] = (), *, missing_ok: bool = False) -> Declared:
    """`-` is standard input. A path that does not exist is an error, or with `missing_ok` is listed in the result."""
    disk = Disk()
    for path in paths:
        if not missing_ok and not disk.exists(path):
            raise UserError(f"{path}: no such file or folder; check the path")
    return _read(disk, paths, mappings)


def read_revision(revision: str, paths: Sequence[str], mappings: Sequence[SchemaMapping] = ()) -> Declared:
    """The same paths as they were at a revision. Those that did not exist then are listed in the result."""
    from kafka_headroom.audit.sources.files.git import Revision

    paths = [path for path in paths if path != STANDARD_INPUT]
    with Revision(revision, paths) as files:
        return _read(files, paths, mappings)


def _read(files: Files, paths: Sequence[str], mappings: Sequence[SchemaMapping]) -> Declared:
    roots = [spelled(path) for path in paths if files.exists(path)]
    context = ReadContext(files, roots)
    dispatcher = Dispatcher(context, mappings)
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
        dispatcher.finish()
        declared = context.declared
        declared.missing = [path for path in paths if not files.exists(path)]
        _finish(declared, context.texts | dict.fromkeys(context.hidden_files, ""), walked)
    return declared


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
    for topic in (*declared.topics, *(change.before for change in declared.planned)):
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
