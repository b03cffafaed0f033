"""A producer's traffic, as periods of constant rate."""

import math
import random
from dataclasses import dataclass

from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.scenario.fields import to_ms
from kafka_headroom.simulator.scenario.specs import ProducerSpec
from kafka_headroom.text.units import DAY, HOUR


@dataclass(frozen=True, slots=True)
class RatePeriod:
    until_ms: int
    rate: float
    record_bytes: int


@dataclass(frozen=True)
class Producer:
    spec: ProducerSpec
    zero_ms: int  # hours, days and bursts are counted from here
    growing_since_ms: int

    def stretch_at(self, now_ms: int, seed: str) -> RatePeriod:
        spec = self.spec
        if not spec.rate or not (spec.bursts or spec.daily_swing or spec.noise or spec.growth):
            return RatePeriod(NEVER, spec.rate, spec.record_bytes)
        period_ms = to_ms(spec.bursts.every if spec.bursts else HOUR)
        busy_ms = to_ms(spec.bursts.lasts) if spec.bursts else period_ms
        index, into_ms = divmod(now_ms - self.zero_ms, period_ms)
        begun_ms = now_ms - into_ms
        if into_ms >= busy_ms:
            return RatePeriod(begun_ms + period_ms, 0, spec.record_bytes)
        days = (index * period_ms + busy_ms / 2) / to_ms(DAY)
        rate = spec.rate * period_ms / busy_ms * (1 - spec.daily_swing * math.cos(math.tau * days))
        if spec.noise:
            rate *= 1 + random.Random(f"{seed}/{index}").uniform(-spec.noise, spec.noise)
        grown = spec.growth * max(0, begun_ms - self.growing_since_ms) / to_ms(DAY)
        return RatePeriod(begun_ms + busy_ms, rate, round(spec.record_bytes * (1 + grown)))
