"""Which topic at the base became which topic now. Topics match by cluster and name, never by file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import product

from kafka_headroom.audit.engine.changes.addresses import addresses_after_moves, dotted, is_released
from kafka_headroom.audit.engine.path_rules import folder_of
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.model.audit.definition import Declared

_Key = Callable[[Topic], Hashable]


def _path(topic: Topic) -> Hashable:
    return topic.path, topic.definition.variant


def _content(topic: Topic) -> Hashable:
    return frozenset(topic.settings.own.items())


def _folder_name(topic: Topic) -> str:
    return "/".join(topic.folder.split("/")[-2 if topic.definition.variant else -1 :])


# From the surest way to match to the loosest; a key that is falsy matches nothing.
_KEYS: tuple[_Key, ...] = (
    lambda topic: topic.name and (topic.name, topic.scope.cluster, _path(topic), topic.definition.identity),
    lambda topic: topic.name and (topic.name, topic.scope.cluster, topic.folder, topic.definition.identity),
    lambda topic: topic.name and (topic.name, topic.scope.cluster, _path(topic)),
    lambda topic: topic.name and (topic.name, topic.scope.cluster, topic.folder),
    lambda topic: topic.name and (topic.name, topic.scope.cluster),
    lambda topic: topic.name and (topic.name, topic.folder),
    lambda topic: topic.name,
    lambda topic: topic.definition.identity and (topic.definition.identity, topic.folder),
    lambda topic: topic.definition.identity,
    lambda topic: not topic.name and _path(topic),
    lambda topic: not topic.name and topic.path.rpartition("/")[2],
)
# Where a key fits several, as when dev and prod move together, these say which is which. The last goes by their order.
_HINTS: tuple[_Key, ...] = (
    lambda topic: topic.definition.addressed and (topic.definition.identity, _folder_name(topic)),
    lambda topic: topic.name and topic.definition.namespace,
    lambda topic: (_folder_name(topic), _content(topic)),
    lambda topic: (topic.name or topic.definition.identity) and _folder_name(topic),
    _content,
    lambda topic: True,
)


def _may_be_same(old: Topic, new: Topic, roots: Collection[str]) -> bool:
    was, now = old.definition, new.definition
    # A file that a kustomization no longer leads to is still there, but its topic is pruned.
    if was.variant in roots and was.variant != now.variant and old.path == new.path:
        return False
    pairs = [(old.name, new.name)]
    # A folder that moved has left its entry of `paths`, and a file's own name for a cluster need not be that entry's.
    if bool(old.scope.rule.cluster) == bool(new.scope.rule.cluster):
        pairs.append((old.scope.cluster, new.scope.cluster))
    return (was.patch, was.inactive) == (now.patch, now.inactive) and all(a == b or None in (a, b) for a, b in pairs)


def _pair(before: list[Topic], after: list[Topic], key: _Key, roots: Collection[str]) -> dict[Topic, Topic]:
    candidates: dict[Hashable, list[Topic]] = defaultdict(list)
    for new in reversed(after):
        candidates[key(new)].append(new)
    pairs = {}
    for old in before:
        alike = candidates.get(key(old), []) if key(old) else []
        index = next((at for at in reversed(range(len(alike))) if _may_be_same(old, alike[at], roots)), None)
        if index is not None:
            pairs[old] = alike.pop(index)
    return pairs


def _hinted(key: _Key, hint: _Key, before: list[Topic], after: list[Topic]) -> _Key:
    """The key refined by a hint. Nameless topics match by order only if their file has as many as before."""
    if key in _KEYS[-2:] and hint is _HINTS[-1]:
        old, new = Counter(map(key, before)), Counter(map(key, after))
        return lambda topic: old[key(topic)] == new[key(topic)] and key(topic)
    return lambda topic: (fits := key(topic)) and (hinted := hint(topic)) not in (None, "", False) and (fits, hinted)


def _moved(before: Sequence[Topic], after: Sequence[Topic], declared: Declared) -> dict[Topic, Topic]:
    """Topics without a known name that a `moved` block follows."""
    nameless = {(new.folder, dotted(new)): new for new in after if new.name is None and declared.moves}
    pairs = {}
    for old in (old for old in before if nameless and old.name is None and old.definition.addressed):
        for address in addresses_after_moves(old, folder_of(old.path), declared)[:0:-1]:
            if old not in pairs and (old.folder, address) in nameless:
                pairs[old] = nameless.pop((old.folder, address))
    return pairs


def _in_place(before: Sequence[Topic], after: Sequence[Topic], roots: Collection[str]) -> dict[Topic, Topic]:
    """Most topics are alone with the surest key on both sides, and so need no hint."""

    def alone(topics: Sequence[Topic]) -> dict[Hashable, Topic | None]:
        found: dict[Hashable, Topic | None] = {}
        for topic, key in zip(topics, map(_KEYS[0], topics), strict=True):
            found[key] = topic if key and key not in found else None
        return found

    present = alone(after)
    pairs = ((old, present.get(key)) for key, old in alone(before).items())
    return {old: new for old, new in pairs if old and new and _may_be_same(old, new, roots)}


class Matching:
    def __init__(self, before: Sequence[Topic], after: Sequence[Topic], declared: Declared) -> None:
        self.pairs = _in_place(before, after, declared.roots)
        taken = set(self.pairs.values())
        gone, added = [old for old in before if old not in self.pairs], [new for new in after if new not in taken]
        for step in (None, *product(_KEYS, _HINTS)):
            if not (gone and added):
                break
            pairs = (
                _pair(gone, added, _hinted(*step, gone, added), declared.roots)
                if step
                else _moved(gone, added, declared)
            )
            taken = set(pairs.values())
            gone, added = [old for old in gone if old not in pairs], [new for new in added if new not in taken]
            self.pairs |= pairs

        self.added = added
        self.gone_patches = [old for old in gone if old.definition.patch]
        # What no known values switch on may exist all the same. A test's fixture keeps its data.
        arrived = {mark for new in added for mark in (new.name, new.path)}
        self.gone_while_off = [
            old
            for old in gone
            if old.definition.inactive and not old.definition.kept_on_removal and (old.name or old.path) not in arrived
        ]
        remaining = {(new.name, new.namespace) for new in after if new.name and not new.definition.patch}
        gone = [
            old for old in gone if not (old.definition.patch or old.definition.inactive or is_released(old, declared))
        ]
        gone = [old for old in gone if old.definition.addressed or (old.name, old.namespace) not in remaining]
        unreadable = {entry.location.path: declared.texts.get(entry.location.path, "") for entry in declared.unreadable}
        with_new_names = {new.folder for new in added}
        with_unknown_names = {new.folder for new in added if new.name is None}

        def may_remain(old: Topic) -> bool:
            if old.name is None:
                return old.path in unreadable or old.folder in with_new_names
            mentioned = any(old.name in text for text in unreadable.values())
            return old.path in unreadable or mentioned or old.folder in with_unknown_names

        self.removed = [old for old in gone if not may_remain(old)]
        self.in_doubt = [old for old in gone if may_remain(old)]  # gone from view, perhaps only as something is unknown
