"""Ignores and approvals: which findings they cover, and which of them cover nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from kafka_headroom.audit.engine.check import Problem
from kafka_headroom.audit.engine.inline_ignores import InlineIgnore, inline_ignores
from kafka_headroom.audit.engine.options import Approval, AuditOptions, Ignore
from kafka_headroom.audit.engine.path_rules import matches
from kafka_headroom.audit.engine.runner import Found
from kafka_headroom.audit.engine.subjects import Topic
from kafka_headroom.model.audit.definition import Declared, Location
from kafka_headroom.model.audit.finding import Level

Entry = Ignore | Approval | InlineIgnore


class Suppression:
    def __init__(self, options: AuditOptions, declared: Declared, today: date) -> None:
        self._today = today
        self._entries: list[Entry] = [*options.ignore, *options.approve, *inline_ignores(declared)]
        self._used: set[int] = set()
        self._index: dict[tuple[str, Location | None], list[Entry]] = defaultdict(list)
        for entry in self._entries:
            for at in entry.covers if isinstance(entry, InlineIgnore) else (None,):
                if not self._expired(entry):
                    self._index[entry.check, at].append(entry)
        # A finding on a live topic has no line, yet a comment in the topic's file covers it.
        self._declared_at = {topic.name: topic.location for topic in declared.topics} if self._index else {}

    def covers(self, found: Found) -> bool:
        if not self._index:
            return False
        name = (found.topic.name or found.topic.definition.identity) if found.topic else None
        anchor = found.anchor or (self._declared_at.get(name) if name else None)
        covering = [
            id(entry)
            for at in {None, found.location, anchor}
            for entry in self._index.get((found.verdict.check.name, at), ())
            if _reaches(entry, name, found.cluster, anchor)
            and (not isinstance(entry, Approval) or entry.change == found.verdict.subject)
        ]
        self._used.update(covering)
        return bool(covering)

    def unused(self, topics: Sequence[Topic], ran: Callable[[str], bool]) -> Iterator[Problem]:
        """`ran` tells whether a check could have found anything."""
        for entry in self._entries:
            if id(entry) in self._used:
                continue
            at = entry.location if isinstance(entry, InlineIgnore) else None
            level = None
            if isinstance(entry, InlineIgnore) and entry.fault:
                message = f"This ignore has no effect: {entry.fault}."
            elif self._expired(entry):
                message = f"{_described(entry)} expired on {entry.expires}."
            elif ran(entry.check):
                message = f"{_described(entry)} covers no finding."
                # It may be about files that this run was not given, or a change that was merged a moment ago.
                if isinstance(entry, Approval) or not any(
                    _reaches(entry, topic.name, topic.scope.cluster, topic.definition.location) for topic in topics
                ):
                    level = Level.INFO
            else:
                continue
            yield Problem(message, level=level, subject=_described(entry), location=at)

    def _expired(self, entry: Entry) -> bool:
        return entry.expires is not None and entry.expires < self._today


def _reaches(entry: Entry, name: str | None, cluster: str | None, at: Location | None) -> bool:
    if isinstance(entry, InlineIgnore):
        return True
    if entry.cluster not in (None, cluster):
        return False
    if isinstance(entry, Approval):
        named = entry.topic == name
    else:
        named = entry.topics is None or (name is not None and entry.topics.fullmatch(name) is not None)
    return named and matches(entry.files, at.path if at else None)


def _described(entry: Entry) -> str:
    if isinstance(entry, InlineIgnore):
        return f"This ignore of {entry.check}"
    if isinstance(entry, Approval):
        return f"The settings file's approval of {entry.check} on {entry.topic} ({entry.change})"
    return f"The settings file's ignore of {entry.check}" + (f" on {entry.topics.pattern}" if entry.topics else "")
