"""Records that arrive at a constant rate, described by a formula and not one by one.

A level is an offset in fixed point. Whole numbers keep every result the same however time is cut into steps.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

from kafka_headroom.simulator.log.rules import NEVER

ONE = 10**18  # the level of one record


def slope_of(records_per_second: float) -> int:
    """A rate in levels per millisecond. Rounded up, so that a rate of 1/60 gives a record exactly on the minute."""
    return math.ceil(Fraction(records_per_second) * (ONE + 1000) / 1000)


@dataclass(frozen=True, slots=True)
class Flow:
    """Records at a constant rate. Offset o arrives when the level reaches o + 1."""

    since_ms: int
    level: int
    slope: int = 0
    record_bytes: int = 1
    keys: int | str = "unique"
    tombstone_every: int | None = None
    serial_shift: int = 0  # offset + this numbers the records that share these keys; a key is that number % keys
    skew_ms: int = 0
    grain_ms: int = 1
    grain_origin_ms: int = 0

    def level_at(self, ms: int) -> int:
        return self.level + self.slope * (ms - self.since_ms)

    def end_at(self, ms: int) -> int:
        return (self.level + self.slope * (ms - self.since_ms)) // ONE

    def reaches(self, level: int) -> int:
        """When it first stands at that level or above."""
        if level <= self.level:
            return self.since_ms
        return self.since_ms - (self.level - level) // self.slope if self.slope else NEVER

    def arrival(self, offset: int) -> int:
        if not self.slope:
            return NEVER
        return self.since_ms - (self.level - (offset + 1) * ONE) // self.slope

    def timestamp(self, offset: int) -> int:
        return self.stamp(self.arrival(offset))

    def stamp(self, arrival_ms: int) -> int:
        return arrival_ms - (arrival_ms - self.grain_origin_ms) % self.grain_ms + self.skew_ms

    def first_reaching(self, timestamp_ms: int) -> int:
        """The lowest offset with that timestamp or a later one, were the flow to have no beginning and no end."""
        arrival = timestamp_ms - self.skew_ms
        return self.end_at(arrival + (self.grain_origin_ms - arrival) % self.grain_ms - 1)

    def first_tombstone(self, offset: int) -> int:
        if not self.tombstone_every:
            return NEVER
        return offset + (-1 - offset - self.serial_shift) % self.tombstone_every

    def tombstones(self, start: int, end: int) -> int:
        if not self.tombstone_every:
            return 0
        return (end + self.serial_shift) // self.tombstone_every - (start + self.serial_shift) // self.tombstone_every
