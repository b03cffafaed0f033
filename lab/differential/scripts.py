"""Seeded random scripts for one partition, whose outcome does not depend on when the broker's tasks run.

Timestamps lie on whole hours and time limits on half hours, so the minutes that a run takes decide nothing. Records
are written while retention and the cleaner are held; then one limit at a time is let loose.
"""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypedDict

HOUR_MS = 3_600_000
UNLIMITED = 2**63 - 1
HELD: dict[str, int | str] = {
    "retention.ms": -1,
    "retention.bytes": -1,
    "min.cleanable.dirty.ratio": 1,
    "max.compaction.lag.ms": UNLIMITED,
    "message.timestamp.after.max.ms": UNLIMITED,
}
POLICIES = ["delete", "compact", "compact", "compact,delete", "compact,delete"]
OLDEST_HOURS = 120

Config = Mapping[str, float | str]


class Record(TypedDict):
    key: str | None
    value: str | None
    timestamp_ms: int


@dataclass
class Step:
    config: Config = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)
    delete_share: float | None = None  # DeleteRecords, this far from the log's start to its end
    times_ms: list[int] = field(default_factory=list)  # to ask ListOffsets about afterwards


class Script:
    def __init__(self, seed: int, began_ms: int) -> None:
        self.random = random.Random(seed)
        self.began_ms = began_ms
        self.hours_ago = self.random.randint(30, OLDEST_HOURS)
        self.disorder = self.random.choice([0, 0, 0.15, 0.5])
        self.keys = [f"key-{n}" for n in range(self.random.choice([1, 2, 4, 8, 40]))]
        self.policy = self.random.choice(POLICIES)
        self.first_config = HELD | {
            "segment.index.bytes": self.random.choice([48, 72, 65536, 65536, 65536]),
            "index.interval.bytes": self.random.choice([0, 100, 4096]),
        }

    def steps(self, rounds: int) -> Iterator[Step]:
        for _ in range(rounds):
            for step in (self.hold(), self.write(), self.delete(), self.loosen(), self.loosen()):
                step.times_ms = [0, *(self.time_to_ask() for _ in range(3))]
                yield step

    def hold(self) -> Step:
        pick = self.random.choice
        if self.random.random() < 0.15:
            self.policy = pick([*POLICIES, ""])
        return Step(
            HELD
            | {
                "cleanup.policy": self.policy,
                "segment.ms": pick([1, 3, 8, 500]) * HOUR_MS,
                "internal.segment.bytes": pick([200, 300, 450, 1000, 100_000]),
                "min.compaction.lag.ms": pick([0, 0, 0, self.half_hours()]),
                "delete.retention.ms": pick([0, 0, 0, 24 * HOUR_MS]),
            }
        )

    def write(self) -> Step:
        return Step(records=[self.record() for _ in range(self.random.randint(0, 12))])

    def delete(self) -> Step:
        return Step(delete_share=self.random.choice([0.2, 0.4, 0.7, 1]) if self.random.random() < 0.25 else None)

    def loosen(self) -> Step:
        pick = self.random.choice
        deleting: list[Config] = [
            {"retention.ms": self.half_hours()},
            {"retention.ms": self.half_hours()},
            {"retention.bytes": pick([0, self.random.randint(1, 1500), self.random.randint(1, 1500)])},
        ]
        cleaning: list[Config] = [
            {"min.cleanable.dirty.ratio": 0},
            {"min.cleanable.dirty.ratio": 0},
            {"min.cleanable.dirty.ratio": 0, "min.compaction.lag.ms": 0},
            {"min.cleanable.dirty.ratio": pick([0.3, 0.5, 0.7])},
            {"max.compaction.lag.ms": self.half_hours(), "min.compaction.lag.ms": 0},
        ]
        in_force = deleting * ("delete" in self.policy) + cleaning * ("compact" in self.policy)
        return Step(pick(in_force * 4 + deleting + cleaning))

    def record(self) -> Record:
        chance = self.random.random
        self.hours_ago = max(1, self.hours_ago - self.random.choice([0, 0, 1, 1, 2, 5]))
        hours_ago = self.hours_ago
        if chance() < self.disorder:
            hours_ago = self.random.choice([-3, *range(1, OLDEST_HOURS, 3)])
        timestamp_ms = self.began_ms - hours_ago * HOUR_MS + self.random.choice([0, 0, 1])
        return {
            "key": None if chance() < 0.06 else self.random.choice(self.keys),
            "value": None if chance() < 0.25 else "v" * self.random.choice([0, 3, 20, 70, 140]),
            "timestamp_ms": -1 if chance() < self.disorder / 5 else timestamp_ms,
        }

    def half_hours(self) -> int:
        return max(0, self.hours_ago + self.random.randint(-3, 20)) * HOUR_MS + HOUR_MS // 2

    def time_to_ask(self) -> int:
        hours_ago = self.hours_ago + self.random.randint(-4, 25) or 1
        return self.began_ms - hours_ago * HOUR_MS + self.random.choice([-1, 0, 0, 1])
