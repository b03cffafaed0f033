"""The limits that let readers be down for so long and still lose nothing. It needs no cluster, and no NumPy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from kafka_headroom.audit.engine.subjects.values import MIN_LAG, RETENTION, RETENTION_BYTES, TOMBSTONES
from kafka_headroom.model.audit.outage import Load
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.text.units import HOUR, MINUTE, format_duration

CATCH_UP_SHARE = 0.5  # of the outage: enough for a reader three times as fast as the writers
MARGIN = 0.2
_SLIGHT_LAG = 0.01  # of the outage; the margin holds it, so that the answer does not change from poll to poll
_MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Cover:
    """Times are in seconds."""

    downtime: float
    load: Load = field(default_factory=Load)

    @property
    def lag(self) -> float:
        return self.load.lag_seconds if self.load.lag_seconds > _SLIGHT_LAG * self.downtime else 0

    @property
    def catch_up(self) -> float:
        return CATCH_UP_SHARE * self.downtime

    @property
    def seconds(self) -> int:
        exact = round((self.lag + self.downtime + self.catch_up) * (1 + MARGIN), 3)
        step = HOUR if exact > 10 * HOUR else MINUTE if exact > 10 * MINUTE else 1
        return math.ceil(exact / step) * step

    @property
    def partition_bytes(self) -> int | None:
        """None without a write rate."""
        if not (rate := self.load.bytes_per_second) > 0:
            return None
        burst = max(self.load.unread_bytes - rate * self.load.lag_seconds, 0) * (1 + MARGIN)
        return math.ceil((rate * self.seconds + burst) / _MEBIBYTE) * _MEBIBYTE

    @property
    def what(self) -> str:
        """As a sentence begins with it."""
        lag = f", {format_duration(self.lag)} of lag" if self.lag >= 1 else ""
        return f"An outage of {format_duration(self.downtime)}{lag} and the time to catch up"

    def recommended(self, values: Mapping[str, str]) -> dict[str, str]:
        """A value for each limit in force. None is added or lowered, since that could only delete more."""
        limits, needed_ms = Limits.of(values), self.seconds * 1000
        needs = {}
        if math.isfinite(limits.retention_seconds):
            needs[RETENTION] = needed_ms
        if math.isfinite(limits.retention_bytes) and self.partition_bytes is not None:
            needs[RETENTION_BYTES] = self.partition_bytes
        if math.isfinite(limits.tombstone_seconds):
            needs[TOMBSTONES] = needed_ms - int(values.get(MIN_LAG, "0"))
        return {key: str(max(need, int(values[key]))) for key, need in needs.items()}

    def raised(self, values: Mapping[str, str]) -> dict[str, str]:
        """Only the limits that fall short."""
        return {key: value for key, value in self.recommended(values).items() if int(value) != int(values[key])}
