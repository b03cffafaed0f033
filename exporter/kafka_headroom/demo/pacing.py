"""Running a simulated cluster faster than life, while the watcher still sees it as often as it would live."""

import time
from collections.abc import Callable

import numpy as np

from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.text.units import MINUTE

TICK_SECONDS = 1.0
_POLLS_IN_A_WINDOW = 20
_BUSY_SHARE = 0.6  # of a tick; past it, one long step keeps up the speed
_LONGEST_TICK = 5 * TICK_SECONDS  # a laptop that slept does not wake to a year of traffic


class Pacer:
    def __init__(
        self,
        advance: Callable[[float], None],
        poll: Callable[[], Snapshot],
        speed: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.speed = speed
        self._advance, self._poll, self._clock = advance, poll, clock
        self._last_tick: float | None = None
        self._longest_step: float = MINUTE

    def tick(self) -> Snapshot:
        """Catch up with the real time that has passed, in steps with a poll after each."""
        started = self._clock()
        due = 0 if self._last_tick is None else min(started - self._last_tick, _LONGEST_TICK) * self.speed
        self._last_tick = started
        while True:
            in_time = self._clock() - started < _BUSY_SHARE * TICK_SECONDS
            step = min(due, self._longest_step) if in_time else due
            self._advance(step)
            snapshot = self._poll()
            windows = snapshot.pairs.deadlines.window
            self._longest_step = float(np.min(windows[windows > 0] / _POLLS_IN_A_WINDOW, initial=MINUTE))
            due -= step
            if due <= 0:
                return snapshot
