"""What a check is: its explanation, and the functions that look for its problem."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Broker, Change, Topic
from kafka_headroom.audit.engine.subjects.values import UnknownError
from kafka_headroom.model.audit.definition import Location
from kafka_headroom.model.audit.finding import Level, Unread
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic


class Needs(StrEnum):
    FILE = "file"
    LIVE = "live"
    CHANGE = "change"


@dataclass(slots=True)
class Problem:
    message: str
    keys: Sequence[str] = ()  # the settings that it rests on, the offending one first
    fix: Mapping[str, str | None] = field(default_factory=dict)
    level: Level | None = None  # if not the check's own
    subject: str | None = None  # if not the offending setting and its value
    location: Location | None = None  # if not the offending setting's


class UnusedIgnore(NamedTuple):
    """An ignore or an approval that covered no finding."""

    label: str  # as a sentence begins with it
    location: Location | None
    fault: str | None  # why it cannot be understood
    expired_on: date | None
    check_ran: bool  # on every topic, with nothing skipped
    may_apply_elsewhere: bool  # to files that this run was not given, or to a change that was just merged


Problems = Iterable[Problem]
Hook = Literal[
    "on_settings",
    "on_topic",
    "on_topics",
    "on_broker",
    "on_live",
    "on_change",
    "on_removal",
    "on_drift",
    "on_proposal",
    "on_unread",
]


def each_alone(parts: Iterable[Callable[[], Problems]]) -> Problems:
    """Runs every part of a check, so that a value which one of them lacks does not stop the others."""
    unknown = None
    for part in parts:
        try:
            yield from part()
        except UnknownError as error:
            unknown = error
    if unknown:
        raise unknown


@dataclass(frozen=True, eq=False)
class Check:
    """A check declares what it needs by the `on_` functions that it has.

    A function that lacks a value raises UnknownError, and is counted as skipped.
    """

    name: str
    level: Level
    what: str
    why: str
    fix: str
    bad: str
    good: str
    on_by_default: bool = True
    while_watching: bool = True  # False if a server leaves it to its alerts
    level_if_assumed: Level = Level.INFO  # the worst that it may be when the offending value is only assumed
    on_settings: Callable[[Settings], Problems] | None = None  # runs once for all topics with the same settings
    on_topic: Callable[[Topic], Problems] | None = None
    on_topics: Callable[[Sequence[Topic]], Iterable[tuple[Topic, Problem]]] | None = None
    on_broker: Callable[[Broker], Problems] | None = None
    on_live: Callable[[Settings, LiveTopic, LiveCluster], Problems] | None = None
    on_change: Callable[[Change], Problems] | None = None  # any comparison of a topic with an earlier state
    on_removal: Callable[[Change], Problems] | None = None  # only with a base or a plan, where a topic can be gone
    on_drift: Callable[[Change], Problems] | None = None  # only files against a cluster, after every `on_change`
    on_proposal: Callable[[Change], Problems] | None = None  # only in `plan`, which works out the outcome
    on_unread: Callable[[Unread], Problems] | None = None  # a file that changed in a way that could not be judged
    on_unused_ignore: Callable[[UnusedIgnore], Problems] | None = None  # after all other checks

    @cached_property
    def needs(self) -> Needs:
        if self.on_change or self.on_removal or self.on_drift or self.on_proposal or self.on_unread:
            return Needs.CHANGE
        return Needs.LIVE if self.on_live else Needs.FILE


def check_named(name: str, checks: Mapping[str, Check]) -> Check:
    """Raises ValueError, with the nearest name, if there is no such check."""
    if name not in checks:
        nearest = get_close_matches(name, checks, n=1, cutoff=0)
        raise ValueError(f"no check is named {name!r}; the nearest is {nearest[0]}")
    return checks[name]
