"""Ignores and approvals: which findings they cover, and which of them cover nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date

from kafka_headroom.audit.engine.check import Check, Needs, UnusedIgnore
from kafka_headroom.audit.engine.options import Approval, AuditOptions, Ignore
from kafka_headroom.audit.engine.path_rules import matches
from kafka_headroom.audit.engine.runner import Located
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.suppression.inline_ignores import InlineIgnore, inline_ignores
from kafka_headroom.model.audit.definition import Declared, Location

Entry = Ignore | Approval | InlineIgnore


class Suppression:
    def __init__(
        self,
        options: AuditOptions,
        declared: Declared,
        checks: Mapping[str, Check],
        today: date,
        base: Declared | None = None,
    ) -> None:
        self._today = today
        self._entries: list[Entry] = [*options.ignore, *options.approve, *inline_ignores(declared, checks)]
        if base is not None:
            self._entries = _without_new_comments(self._entries, base, checks)
        self._used: set[int] = set()
        self._index: dict[tuple[str, Location | None], list[Entry]] = defaultdict(list)
        for entry in self._entries:
            for at in entry.covers if isinstance(entry, InlineIgnore) else (None,):
                if not self._expired(entry):
                    self._index[entry.check, at].append(entry)
        # A finding on a live topic has no line, yet a comment in the topic's file covers it.
        self._declared_at = {topic.name: topic.location for topic in declared.topics} if self._index else {}

    def covers(self, found: Located) -> bool:
        if not self._index:
            return False
        name = (found.topic.name or found.topic.definition.identity) if found.topic else None
        anchor = found.anchor or (self._declared_at.get(name) if name else None)
        variant = found.topic and found.topic.definition.variant
        places = [anchor, Location(variant, 1)] if variant else [anchor]
        covering = [
            id(entry)
            for at in {None, found.location, anchor}
            for entry in self._index.get((found.verdict.check.name, at), ())
            if any(_reaches(entry, name, found.cluster, place) for place in places)
            and (not isinstance(entry, Approval) or entry.change == found.verdict.subject)
        ]
        self._used.update(covering)
        return bool(covering)

    def unused(self, topics: Sequence[Topic], ran_in_full: Callable[[str], bool]) -> Iterator[UnusedIgnore]:
        for entry in self._entries:
            if id(entry) not in self._used:
                location, fault = (entry.location, entry.fault) if isinstance(entry, InlineIgnore) else (None, None)
                expired_on = entry.expires if self._expired(entry) else None
                ran = ran_in_full(entry.check)
                reached = (_reaches(entry, each.name, each.scope.cluster, each.definition.location) for each in topics)
                elsewhere = ran and (isinstance(entry, Approval) or not any(reached))
                yield UnusedIgnore(_described(entry), location, fault, expired_on, ran, elsewhere)

    def _expired(self, entry: Entry) -> bool:
        return entry.expires is not None and entry.expires < self._today


def _without_new_comments(entries: list[Entry], base: Declared, checks: Mapping[str, Check]) -> list[Entry]:
    """A comment that comes with a change cannot switch off the checks of that change."""
    earlier = Counter((each.location.path, each.check) for each in inline_ignores(base, checks))
    kept = []
    for entry in entries:
        if isinstance(entry, InlineIgnore) and entry.check and checks[entry.check].needs is Needs.CHANGE:
            earlier[entry.location.path, entry.check] -= 1
            if earlier[entry.location.path, entry.check] < 0:
                entry = InlineIgnore(entry.location, fault="it counts once it is merged; until then use an approval")
        kept.append(entry)
    return kept


def _reaches(entry: Entry, name: str | None, cluster: str | None, at: Location | None) -> bool:
    if isinstance(entry, InlineIgnore):
        return True
    if entry.cluster not in (None, cluster):
        return False
    if isinstance(entry, Approval):
        named = entry.topic == name
    else:
        named = entry.topics is None or (name is not None and bool(entry.topics.fullmatch(name)))
    return named and matches(entry.files, at.path if at else None)


def _described(entry: Entry) -> str:
    if isinstance(entry, InlineIgnore):
        return f"This ignore of {entry.check}"
    if isinstance(entry, Approval):
        return (
            f"The settings file's approval of {entry.check} on {entry.topic or ', '.join(entry.files)} ({entry.change})"
        )
    return f"The settings file's ignore of {entry.check}" + (f" on {entry.topics.pattern}" if entry.topics else "")
