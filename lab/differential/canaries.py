"""Knowing when a real broker's retention and cleaner have finished."""

import time

from lab.differential.players import PATIENCE, RealPlayer
from lab.differential.scripts import HOUR_MS, Config, Record
from lab.traffic import unique
from lab.waiting import eventually


class Canaries:
    """Two topics that show when the broker has applied every change so far, and has nothing left to do about them.

    Each holds a ladder of segments an hour apart, and each wait lowers a limit by one rung. The compacted one has the
    lowest dirty ratio on the broker, so the cleaner comes to it last.
    """

    def __init__(self, real: RealPlayer, waits: int) -> None:
        self.real, self.rungs, self.taken = real, 2 * waits + 2, 0
        self.expiring, self.compacted = unique("canary"), unique("canary")
        common = {"segment.ms": 1, "retention.ms": -1, "min.cleanable.dirty.ratio": 0}
        held: Config = {"cleanup.policy": "compact", "min.compaction.lag.ms": self._limit_ms()}
        real.create({self.expiring: common, self.compacted: {**common, **held}})
        now_ms = round(time.time() * 1000)
        stamps = [now_ms - hours * HOUR_MS for hours in range(self.rungs, 0, -1)]
        ladder: list[Record] = [{"key": "rung", "value": "", "timestamp_ms": ms} for ms in stamps]
        ballast: Record = {"key": "ballast", "value": "v" * 500_000, "timestamp_ms": stamps[0]}
        real.write({self.expiring: ladder, self.compacted: [ballast, *ladder]})
        self._step()

    def wait(self) -> None:
        """Two rungs, so that one whole round of each task lies between them."""
        self._step()
        self._step()

    def _step(self) -> None:
        self.taken += 1
        limit_ms = self._limit_ms()
        self.real.alter(
            {self.expiring: {"retention.ms": limit_ms}, self.compacted: {"min.compaction.lag.ms": limit_ms}}
        )
        eventually(lambda: (log := self.real.log(self.expiring)) and log[0][0] == self.taken, PATIENCE, pause=0.02)
        kept = [0, self.taken]
        eventually(lambda: (log := self.real.log(self.compacted)) and log[0][2] == kept, PATIENCE, pause=0.02)

    def _limit_ms(self) -> int:
        return (self.rungs - self.taken) * HOUR_MS + HOUR_MS // 2
