"""The brokers: which are up, the state of their log cleaners, and when their periodic tasks run."""

from collections.abc import Mapping
from dataclasses import dataclass

from kafka_headroom.simulator.scenario.fields import (
    BROKER_NUMBERS,
    CLEANER_BACKOFF,
    CLEANER_THREADS,
    OFFSETS_CHECK,
    OFFSETS_RETENTION,
    RETENTION_CHECK,
    to_ms,
)
from kafka_headroom.text.units import MINUTE


@dataclass(frozen=True, slots=True)
class Cleaner:
    running: bool = True
    bytes_per_second: int | None = None


@dataclass(frozen=True, slots=True)
class Ticker:
    zero_ms: int
    interval_ms: int

    def first_from(self, ms: int) -> int:
        return ms + (self.zero_ms - ms) % self.interval_ms


class Brokers:
    def __init__(self, count: int, settings: Mapping[str, str], zero_ms: int) -> None:
        self.settings = {key: str(default) for key, (default, _) in BROKER_NUMBERS.items()} | dict(settings)
        self.ids = range(1, count + 1)
        self.down: set[int] = set()
        enabled = self.settings.get("log.cleaner.enable", "true").strip().lower() != "false"
        self.cleaners = dict.fromkeys(self.ids, Cleaner(enabled and int(self.settings[CLEANER_THREADS]) > 0))
        self.retention_checks = Ticker(zero_ms, int(self.settings[RETENTION_CHECK]))
        self.cleaner_rounds = Ticker(zero_ms, max(1, int(self.settings[CLEANER_BACKOFF])))
        self.offset_checks = Ticker(zero_ms, int(self.settings[OFFSETS_CHECK]))
        self.offsets_retention_ms = int(self.settings[OFFSETS_RETENTION]) * to_ms(MINUTE)

    def up(self) -> list[int]:
        return [broker for broker in self.ids if broker not in self.down]

    def spread(self, first: int, count: int) -> tuple[int, ...]:
        """The ids of `count` consecutive brokers from the index `first`, wrapping after the last."""
        return tuple(self.ids[(first + step) % len(self.ids)] for step in range(count))

    def first_up(self, brokers: tuple[int, ...]) -> int:
        return next((broker for broker in brokers if broker not in self.down), -1)
