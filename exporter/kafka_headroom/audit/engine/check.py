"""What a check is: its explanation, and the functions that look for its problem."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from kafka_headroom.audit.engine.settings import Settings
from kafka_headroom.audit.engine.subjects import Broker, Change, Topic
from kafka_headroom.audit.engine.values import UnknownError
from kafka_headroom.model.audit.definition import Location
from kafka_headroom.model.audit.finding import Level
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


Problems = Iterable[Problem]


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
    """A function that needs a value which is not known raises UnknownError, and is counted as skipped."""

    name: str
    needs: Needs
    level: Level
    what: str
    why: str
    fix: str
    bad: str
    good: str
    on_by_default: bool = True
    level_if_assumed: Level = Level.INFO  # the worst that it may be when the offending value is only assumed
    on_settings: Callable[[Settings], Problems] | None = None  # runs once for all topics with the same settings
    on_topic: Callable[[Topic], Problems] | None = None
    on_topics: Callable[[Sequence[Topic]], Iterable[tuple[Topic, Problem]]] | None = None
    on_broker: Callable[[Broker], Problems] | None = None
    on_live: Callable[[Settings, LiveTopic, LiveCluster], Problems] | None = None
    on_change: Callable[[Change], Problems] | None = None
