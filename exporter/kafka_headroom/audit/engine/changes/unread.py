"""The files that could not be judged, and which of them changed in the part that could not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kafka_headroom.audit.engine.changes.revision import Revision
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.model.audit.definition import Declared, Doubt, Location
from kafka_headroom.model.audit.finding import Unread

_Doubted = tuple[Location, str]  # with the reason


def unread_files(declared: Declared, base: Declared | None = None, revision: Revision | None = None) -> list[Unread]:
    files: dict[str, Unread] = {}
    for at, reason in _changed(declared, base, revision) if base and revision else ():
        if at.path in declared.changed:
            files.setdefault(at.path, Unread(at, reason, declared.changed[at.path]))
    for entry in declared.unreadable:
        files.setdefault(entry.location.path, Unread(entry.location, entry.message))
    for doubt in dict.fromkeys([*declared.doubts, *_of_topics(declared)]):
        for path, line, _ in () if doubt.only_if_lost else sorted(doubt.excerpts):
            if path not in files:
                files[path] = Unread(Location(path, line), _reason(doubt, path))
    return [files[path] for path in sorted(files)]


def _of_topics(declared: Declared) -> Iterator[Doubt]:
    return (doubt for topic in (*declared.topics, *declared.deletions) for doubt in topic.doubts)


def _changed(declared: Declared, base: Declared, revision: Revision) -> Iterator[_Doubted]:
    """A topic that is new destroys nothing and one that is gone has its finding, so their doubts do not count."""
    applied = (
        (old, new) for old, new in revision.matching.pairs.items() if old.definition.doubts or new.definition.doubts
    )
    compared: set[tuple[Sequence[Doubt], ...]] = set()
    for old, new in applied:
        # The second doubt of a topic, which is about other files, is often the same for many.
        for part in (slice(1), slice(1, None)):
            if (sides := (tuple(old.definition.doubts[part]), tuple(new.definition.doubts[part]))) not in compared:
                compared.add(sides)
                yield from _differences(*sides)
    shared = {"", *({doubt.subject for doubt in base.doubts} & {doubt.subject for doubt in declared.doubts})}
    yield from _differences(_loose(base, shared), _loose(declared, shared))
    yield from _lost(base, declared)
    for topic in (new for new in revision.matching.added if new.definition.patch and not new.definition.inactive):
        yield from _differences((), topic.definition.doubts)
    for topic, reason in revision.unjudged:
        paths = (
            [topic.path]
            if topic.path in declared.changed
            else sorted(declared.changed.keys() & _sources(topic, declared))
        )
        for path in paths:
            yield (
                topic.definition.location if topic.definition.location and path == topic.path else Location(path, 1),
                reason,
            )
    for entry in base.unreadable:
        if entry.location.path not in {each.location.path for each in declared.unreadable}:
            yield entry.location, "it could not be read at the base; correct a copy of that and give `--before COPY`"


def _loose(side: Declared, subjects: set[str]) -> list[Doubt]:
    """The doubts that belong to no topic."""
    doubts = [*side.doubts, *(doubt for each in side.deletions for doubt in each.doubts)]
    return [doubt for doubt in doubts if doubt.subject in subjects and not doubt.only_if_lost]


def _lost(base: Declared, declared: Declared) -> Iterator[_Doubted]:
    old, new = (
        [(each, doubt) for doubt in side.doubts if doubt.only_if_lost for each in doubt.excerpts]
        for side in (base, declared)
    )
    fewer = Counter(each.text for each, _ in old) - Counter(each.text for each, _ in new)
    left = Counter((each.path, each.text) for each, _ in old) - Counter((each.path, each.text) for each, _ in new)
    for (path, line, text), doubt in old:
        if text in fewer and (path, text) in left:
            yield Location(path, line), doubt.reason


def _sources(topic: Topic, declared: Declared) -> set[str]:
    """The files that may have changed a topic whose own file is as it was."""
    doubted = (excerpt.path for doubt in topic.definition.doubts for excerpt in doubt.excerpts)
    brokers = (broker.location.path for broker in declared.brokers)
    return {*topic.definition.inputs, *doubted, *brokers}


def _differences(before: Iterable[Doubt], after: Iterable[Doubt]) -> Iterator[_Doubted]:
    old, new = _by_path(before), _by_path(after)
    contents = [{path: Counter(text for _, text in lines) for path, lines in side.items()} for side in (old, new)]
    # A file that only moved has the same lines under another path.
    for path in [path for path in old if path not in new]:
        if twin := next((each for each in new if each not in old and contents[1][each] == contents[0][path]), None):
            del old[path], new[twin]
    for side, own, other in ((new, contents[1], contents[0]), (old, contents[0], contents[1])):
        for path, lines in side.items():
            extra = own[path] - other.get(path, Counter())
            if first := min((each for each in lines if each[1] in extra), default=None):
                yield Location(path, first[0]), _reason(lines[first], path)


def _by_path(doubts: Iterable[Doubt]) -> dict[str, dict[tuple[int, str], Doubt]]:
    files: dict[str, dict[tuple[int, str], Doubt]] = defaultdict(dict)
    for doubt in doubts:
        for path, line, text in doubt.excerpts:
            files[path].setdefault((line, text), doubt)
    return dict(files)


def _reason(doubt: Doubt, path: str) -> str:
    return doubt.reason if path == doubt.path else f"it feeds {doubt.path}, and {doubt.reason}"
