"""One run: a topic, a group and what happens to them. A family draws runs of one kind, for a window of any length."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from kafka_headroom.text.units import YEAR

HISTORY = 1.5  # windows of traffic before the first poll
RECORD_BYTES = 200
RESTART_SECONDS = 90

Fields = dict[str, Any]


@dataclass
class Run:
    """Times are seconds after the first poll. The topic and the group share the run's name."""

    window: float
    rng: Random
    config: Fields = field(default_factory=dict)
    producer: Fields = field(default_factory=dict)
    group: Fields = field(default_factory=dict)
    joins_at: float | None = None  # None: it has always been there
    records_grow_at: float | None = None
    changes: list[tuple[float, Fields]] = field(default_factory=list)  # of the group
    events: list[Fields] = field(default_factory=list)  # on the topic
    may_warn_until: float = -math.inf  # a warning that begins by then is not false, even if nothing is lost
    may_page_until: float = -math.inf

    def __post_init__(self) -> None:
        rng = self.rng
        self.partitions = rng.choice([1, 1, 2, 3])
        self.producer = {"rate": math.exp(rng.uniform(math.log(1), math.log(300))), "record_bytes": RECORD_BYTES}
        self.producer |= rng.choice([{}, {"noise": 0.3}, {"daily_swing": 0.5}])
        segment = self.window * rng.choice([0.02, 0.1, 0.25])
        self.config = {"retention.ms": int(self.window * 1000), "segment.ms": int(segment * 1000)}
        self.group = {"commit_every": rng.choice([5, 5, 30, 60]), "reset": rng.choice(["latest", "earliest"])}

    def share(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high) * self.window

    def speed(self, low: float, high: float) -> str:
        return f"{self.rng.uniform(low, high):.3f}x"

    def steady(self) -> None:
        """For readers whose speed is a multiple of the write rate."""
        self.producer = {key: self.producer[key] for key in self.producer.keys() - {"noise", "daily_swing"}}

    def change(self, at: float, **group: Any) -> None:
        self.changes.append((at, group))

    def event(self, at: float, do: str, **fields: Any) -> None:
        self.events.append({"at": at, "do": do, **fields})

    def pause(self, at: float, seconds: float, state: str = "stopped") -> float:
        """Returns when the group runs again."""
        self.change(at, state=state)
        self.change(at + seconds, state="running")
        return at + seconds

    def traffic(self, at: float, multiple: float) -> None:
        self.event(at, "change_producer", rate=self.producer["rate"] * multiple)

    def retain(self, at: float, windows: float) -> None:
        self.event(at, "alter_config", config={"retention.ms": int(self.window * windows * 1000)})

    def offset_at(self, at: float) -> int:
        """The log's end at that time, under steady traffic."""
        return int(self.producer["rate"] * (at + HISTORY * self.window))

    def reset_offsets(self, at: float, to_time: float) -> None:
        for partition in range(self.partitions):
            self.event(at, "commit", partition=partition, offset=self.offset_at(to_time))

    def rescued(self, at: float) -> None:
        """It was in real danger until then."""
        self.may_warn_until = self.may_page_until = at


@dataclass(frozen=True)
class Site:
    """What holds for the whole cluster, so that only runs with the same site are played together. In windows."""

    watched: float
    outages: tuple[tuple[float, float], ...] = ()  # of the exporter: when, and for how long; 0 is a restart
    broker_restarts: tuple[float, ...] = ()  # each is of the next of three brokers
    commits_last: float | None = None  # None: they never expire, so that each run has the one cause

    def down(self, window: float) -> tuple[tuple[float, float], ...]:
        spans = ((round(at * window), round(lasts * window)) for at, lasts in self.outages)
        return tuple((at, at + max(lasts, RESTART_SECONDS)) for at, lasts in spans)

    def scenario_fields(self, window: float) -> Fields:
        events = [
            {"at": at * window + after, "do": do, "broker": number % 3 + 1}
            for number, at in enumerate(self.broker_restarts)
            for after, do in ((0, "stop_broker"), (RESTART_SECONDS, "start_broker"))
        ]
        commits_last = YEAR if self.commits_last is None else self.commits_last * window
        return {
            "history": HISTORY * window,
            "duration": self.watched * window,
            "brokers": 3 if events else 1,
            "broker_config": {"offsets.retention.minutes": int(commits_last // 60)},
            "events": events,
        }


DESIGN_SITE = Site(watched=3)
FIELD_SITE = Site(watched=4)


@dataclass(frozen=True)
class Family:
    name: str
    draw: Callable[[Run], None]
    loses: bool  # as intended; the score goes by what happened
    tombstones: bool = False
    site: Site = DESIGN_SITE
    sudden: bool = False  # nothing before its first loss shows that one is coming
    shortest: float = 0  # the windows in which it makes sense
    longest: float = math.inf


def harmless(name: str, draw: Callable[[Run], None], site: Site = FIELD_SITE, **fields: Any) -> Family:
    return Family(name, draw, loses=False, site=site, **fields)


def losing(name: str, draw: Callable[[Run], None], site: Site = FIELD_SITE, **fields: Any) -> Family:
    return Family(name, draw, loses=True, site=site, **fields)
