"""What happened in one run, and the backtest's definitions. docs/how-well.md says them in words."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.simulator.journal import TrueLoss
from kafka_headroom.text.units import MINUTE
from lab.backtest.alerts import PAGE, WARNING
from lab.backtest.prometheus import Firing
from lab.backtest.run import Family, Run

OURS = "kafka-headroom"
ENOUGH_NOTICE = 5 * MINUTE
FLAP_SECONDS = 30 * MINUTE
COVERED_SHARE = 0.9
LATE_FACTOR, LATE_SECONDS = 1.5, 5 * MINUTE
POLLS_TO_SEE_A_FIX = 2
LOOK_BACK, MOST_TIME_OFF = 15 * MINUTE, 5 * MINUTE
_WITH_A_DEADLINE = (LossCause.TIME, LossCause.SIZE, LossCause.OFFSETS)


@dataclass
class Outcome:
    """Times are seconds after the first poll. What was lost, and when, is the simulator's own record."""

    name: str
    family: Family
    run: Run
    interval: float
    true_losses: list[TrueLoss] = field(default_factory=list)  # one for each partition, cause and moment
    missed_tombstones_at: list[float] = field(default_factory=list)
    events_at: list[float] = field(default_factory=list)
    ledger: list[Loss] = field(default_factory=list)
    firings: dict[str, list[Firing]] = field(default_factory=dict)  # by rule
    readings: list[tuple[float, float]] = field(default_factory=list)  # when, and the least time to loss of any cause

    @property
    def loses(self) -> bool:
        return bool(self.true_losses or self.missed_tombstones_at)

    @cached_property
    def first_at(self) -> float:
        return min([*(loss.first_at for loss in self.true_losses), *self.missed_tombstones_at], default=math.inf)

    @property
    def foreseeable(self) -> bool:
        return self.loses and not self.family.sudden and self._watched(self.first_at)

    @cached_property
    def later_at(self) -> list[float]:
        times = {loss.first_at for loss in self.true_losses if loss.cause in _WITH_A_DEADLINE}
        return sorted(at for at in times if at > self.first_at and self._watched(at))

    def false_alerts(self, rule: str, severity: str) -> list[Firing]:
        allowed_until = self.run.may_warn_until if severity == WARNING else self.run.may_page_until
        allowed_until += POLLS_TO_SEE_A_FIX * self.interval
        return [] if self.loses else [each for each in self._fired(rule, severity) if each.start > allowed_until]

    def notice(self, rule: str) -> float:
        """Tombstones never page."""
        fired = self._fired(rule, WARNING if self.family.tombstones else PAGE)
        return self.first_at - min((each.start for each in fired), default=math.inf)

    def unpaged(self, rule: str) -> list[float]:
        pages = self._fired(rule, PAGE)
        return [at for at in self.later_at if not any(page.start < at <= page.end for page in pages)]

    def flaps(self, rule: str) -> list[Firing]:
        """A job may warn on each of its first nights, which in a short window are minutes apart."""
        found, ended = [], dict[object, float]()
        for firing in sorted(self.firings.get(rule, ()), key=lambda firing: firing.start):
            alert = (firing.alert, firing.severity, firing.series)
            allowed = firing.severity == WARNING and self.run.may_page_until < firing.start <= self.run.may_warn_until
            if firing.start - ended.get(alert, -math.inf) <= FLAP_SECONDS and not allowed:
                found.append(firing)
            ended[alert] = firing.end
        return found

    @cached_property
    def unrecorded(self) -> list[TrueLoss]:
        """A row that last grew before a loss does not cover it: the offsets may have been used again."""
        return [
            loss
            for loss in self.true_losses
            if _covered(loss, [row for row in self.ledger if row.last_seen >= loss.first_at])
            < COVERED_SHARE * (loss.end_offset - loss.start_offset)
        ]

    def false_rows(self, certainty: Certainty) -> list[Loss]:
        rows = (row for row in self.ledger if row.certainty is certainty)
        return [row for row in rows if not any(_covered(loss, [row]) for loss in self.true_losses)]

    @cached_property
    def readings_before_later_losses(self) -> list[tuple[float, float]]:
        """What was said, and the time that there really was. Nothing can foresee an event of the scenario."""
        found, events = [], sorted(self.events_at)
        losses = [*sorted({loss.first_at for loss in self.true_losses}), math.inf]
        later = set(self.later_at)
        for at, said in self.readings:
            loss_at = losses[bisect_right(losses, at)]
            unchanged = bisect_right(events, at) == bisect_right(events, loss_at)
            if loss_at in later and loss_at - at <= self.run.window and unchanged:
                found.append((said, loss_at - at))
        return found

    @property
    def late_readings(self) -> int:
        readings = self.readings_before_later_losses
        return sum(said > max(LATE_FACTOR * real, real + LATE_SECONDS) for said, real in readings)

    def _fired(self, rule: str, severity: str) -> list[Firing]:
        return [firing for firing in self.firings.get(rule, ()) if firing.severity == severity]

    def _watched(self, at: float) -> bool:
        down = self.family.site.down(self.run.window)
        return sum(max(0, min(end, at) - max(start, at - LOOK_BACK)) for start, end in down) <= MOST_TIME_OFF


def _covered(loss: TrueLoss, rows: Sequence[Loss]) -> int:
    """How many of its offsets lie in any of the rows."""
    count, reached = 0, loss.start_offset
    for start, end in sorted((row.start_offset, row.end_offset) for row in rows if row.partition == loss.partition):
        start, end = max(start, reached), min(end, loss.end_offset)
        if start < end:
            count, reached = count + end - start, end
    return count
