"""Choosing topics and groups by name. Every pattern must match the whole name."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol


class NamePattern(Protocol):
    @property
    def pattern(self) -> str: ...

    def fullmatch(self, name: str, /) -> object: ...


def exactly(names: Iterable[str]) -> NamePattern:
    return re.compile("|".join(map(re.escape, names)) or "(?!)")


@dataclass(frozen=True)
class Matching:
    """A pattern that is a function, for more names than a regular expression should list."""

    test: Callable[[str], object]
    pattern: str = ""

    def fullmatch(self, name: str, /) -> object:
        return self.test(name)


@dataclass(frozen=True)
class NameFilter:
    include: NamePattern | None = None
    exclude: NamePattern | None = None

    def allows(self, name: str) -> bool:
        if self.include and not self.include.fullmatch(name):
            return False
        return not (self.exclude and self.exclude.fullmatch(name))


@dataclass(frozen=True)
class Owner:
    name: str
    groups: NamePattern | None = None
    topics: NamePattern | None = None


@dataclass(frozen=True)
class Owners:
    """The first owner that matches wins."""

    owners: tuple[Owner, ...] = ()

    def of_topic(self, topic: str) -> str | None:
        return next((owner.name for owner in self.owners if owner.topics and owner.topics.fullmatch(topic)), None)

    def of_pair(self, group: str, topic: str) -> str | None:
        """The group's owner can restart it, so comes before the topic's."""
        of_group = (owner.name for owner in self.owners if owner.groups and owner.groups.fullmatch(group))
        return next(of_group, None) or self.of_topic(topic)
