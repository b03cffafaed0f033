"""The limits that let a reader be down for so long and still lose nothing."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kafka_headroom.advice.plan.traffic import byte_rates
from kafka_headroom.advice.subject import Subject
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.forecast.consumer import State
from kafka_headroom.text.units import HOUR, MINUTE, format_duration

CATCH_UP_SHARE = 0.5  # of the outage: enough for a reader three times as fast as the writers
MARGIN = 0.2
_MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Cover:
    """In seconds, but for the rate."""

    downtime: float
    lag: float  # of the running group that is furthest behind
    busiest_bytes_per_second: float | None

    @classmethod
    def of(cls, subject: Subject, downtime: float) -> "Cover":
        pairs, rates = subject.snapshot.pairs, byte_rates(subject)
        readers = (pairs.consumer(index) for index in pairs.riskiest_first.tolist())
        lags = [
            reader.lag_seconds
            for reader in readers
            if reader.state is not State.STOPPED and not reader.left_behind and math.isfinite(reader.lag_seconds)
        ]
        return cls(downtime, max([0, *lags]), None if rates is None else float(rates.max()))

    @property
    def catch_up(self) -> float:
        return CATCH_UP_SHARE * self.downtime

    @property
    def seconds(self) -> int:
        exact = (self.lag + self.downtime + self.catch_up) * (1 + MARGIN)
        step = HOUR if exact > 10 * HOUR else MINUTE if exact > 10 * MINUTE else 1
        return math.ceil(exact / step) * step

    @property
    def partition_bytes(self) -> int | None:
        """None without a write rate."""
        if not self.busiest_bytes_per_second:
            return None
        return math.ceil(self.busiest_bytes_per_second * self.seconds / _MEBIBYTE) * _MEBIBYTE

    def recommended(self, values: Mapping[str, str]) -> dict[str, str]:
        """A value for each limit in force. None is added or lowered, since that could only delete more."""
        limits, needed_ms = Limits.of(values), self.seconds * 1000
        needs = {}
        if math.isfinite(limits.retention_seconds):
            needs["retention.ms"] = needed_ms
        if math.isfinite(limits.retention_bytes) and self.partition_bytes is not None:
            needs["retention.bytes"] = self.partition_bytes
        if math.isfinite(limits.tombstone_seconds):
            needs["delete.retention.ms"] = needed_ms
        return {key: str(max(need, int(values[key]))) for key, need in needs.items()}

    def cautions(self, subject: Subject, limits: Limits) -> Iterator[str]:
        if math.isfinite(limits.retention_bytes) and self.busiest_bytes_per_second == 0:
            yield "Nothing has been written lately, so retention.bytes was not sized; plan again under normal traffic."
        commits_last = min(subject.broker_numbers("offsets.retention.minutes"), default=math.nan) * MINUTE
        if commits_last <= self.downtime * (1 + MARGIN):
            yield (
                f"A stopped group's commits expire after {format_duration(commits_last)}, and it then restarts at"
                f" auto.offset.reset. Raise offsets.retention.minutes on the brokers to"
                f" {math.ceil(self.seconds / MINUTE)}."
            )
        elif math.isnan(commits_last):
            yield "A stopped group's commits expire after offsets.retention.minutes, which the brokers do not show."
