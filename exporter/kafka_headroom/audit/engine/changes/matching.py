"""Which topic at the base became which topic now. Topics match by cluster and name, never by file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product

from kafka_headroom.audit.engine.path_rules import folder_of
from kafka_headroom.audit.engine.subjects.topics import Basis, Change, Topic
from kafka_headroom.model.audit.definition import Declared

_Key = Callable[[Topic], Hashable]


def _path(topic: Topic) -> str:
    return topic.definition.location.path if topic.definition.location else ""


def _content(topic: Topic) -> Hashable:
    return frozenset(topic.settings.own.items())


def _folder_name(topic: Topic) -> str:
    return topic.folder.rpartition("/")[2]


# From the surest way to match to the loosest; a key that is falsy matches nothing.
_KEYS: tuple[_Key, ...] = (
    lambda topic: topic.name and (topic.name, topic.scope.cluster, _path(topic), topic.definition.identity),
    lambda topic: topic.name and (topic.name, topic.scope.cluster, _path(topic)),
    lambda topic: topic.name and (topic.name, topic.scope.cluster, topic.folder),
    lambda topic: topic.name and (topic.name, topic.scope.cluster),
    lambda topic: topic.name and (topic.name, topic.folder),
    lambda topic: topic.name,
    lambda topic: topic.definition.identity and (topic.definition.identity, topic.folder),
    lambda topic: topic.definition.identity,
    lambda topic: not topic.name and _path(topic),
)
# Where a key fits several, as when dev and prod move together, these say which is which. The last goes by their order.
_HINTS: tuple[_Key, ...] = (
    lambda topic: topic.name and topic.definition.namespace,
    lambda topic: (_folder_name(topic), _content(topic)),
    lambda topic: (topic.name or topic.definition.identity) and _folder_name(topic),
    _content,
    lambda topic: True,
)


def _may_be_same(old: Topic, new: Topic) -> bool:
    pairs = [(old.name, new.name)]
    # A folder that moved has left its entry of `paths`, and a file's own name for a cluster need not be that entry's.
    if bool(old.scope.rule.cluster) == bool(new.scope.rule.cluster):
        pairs.append((old.scope.cluster, new.scope.cluster))
    return old.definition.patch == new.definition.patch and all(a == b or None in (a, b) for a, b in pairs)


def _released(topic: Topic, declared: Declared) -> bool:
    """Whether a Terraform `removed` block stops managing the topic and keeps its data."""
    identity = topic.definition.identity or ""
    return any(each.covers(identity) and folder_of(each.location.path) == topic.folder for each in declared.released)


def _pair(before: list[Topic], after: list[Topic], key: _Key) -> dict[Topic, Topic]:
    candidates: dict[Hashable, list[Topic]] = defaultdict(list)
    for new in reversed(after):
        candidates[key(new)].append(new)
    pairs = {}
    for old in before:
        alike = candidates.get(key(old), []) if key(old) else []
        index = next((at for at in reversed(range(len(alike))) if _may_be_same(old, alike[at])), None)
        if index is not None:
            pairs[old] = alike.pop(index)
    return pairs


def _hinted(key: _Key, hint: _Key, before: list[Topic], after: list[Topic]) -> _Key:
    """The key refined by a hint. Nameless topics match by order only if their file has as many as before."""
    if key is _KEYS[-1] and hint is _HINTS[-1]:
        old, new = Counter(map(key, before)), Counter(map(key, after))
        return lambda topic: old[key(topic)] == new[key(topic)] and key(topic)
    return lambda topic: (fits := key(topic)) and (hinted := hint(topic)) not in (None, "") and (fits, hinted)


class Matching:
    def __init__(self, before: Sequence[Topic], after: Sequence[Topic], declared: Declared) -> None:
        self._pairs: dict[Topic, Topic] = {}
        gone, added = list(before), list(after)
        for key, hint in product(_KEYS, _HINTS):
            if not (gone and added):
                break
            pairs = _pair(gone, added, _hinted(key, hint, gone, added))
            taken = set(pairs.values())
            gone, added = [old for old in gone if old not in pairs], [new for new in added if new not in taken]
            self._pairs |= pairs

        gone = [old for old in gone if not _released(old, declared)]
        remaining = {(new.name, new.namespace) for new in after if new.name and not new.definition.patch}
        gone = [old for old in gone if not old.definition.patch and (old.name, old.namespace) not in remaining]
        unreadable = {entry.location.path: declared.texts.get(entry.location.path, "") for entry in declared.unreadable}
        with_new_names = {new.folder for new in added}
        with_unknown_names = {new.folder for new in added if new.name is None}

        def may_remain(old: Topic) -> bool:
            if old.name is None:
                return _path(old) in unreadable or old.folder in with_new_names
            mentioned = any(old.name in text for text in unreadable.values())
            return _path(old) in unreadable or mentioned or old.folder in with_unknown_names

        self._removed = [old for old in gone if not may_remain(old)]
        self.in_doubt = len(gone) - len(self._removed)  # gone from view, perhaps only because something is unreadable

    def changes(self) -> Iterator[Change]:
        for old, new in self._pairs.items():
            yield Change(Basis.REVISION, old, new)
        for old in self._removed:
            yield Change(Basis.REVISION, old, None)
