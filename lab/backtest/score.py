"""Counting the outcomes. A run is harmless or losing by what happened in it, whatever its family intended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kafka_headroom.model.forecast.loss import Certainty
from lab.backtest.alerts import PAGE, WARNING
from lab.backtest.outcome import ENOUGH_NOTICE, OURS, Outcome

FLAPS_FOR_EACH_RUN = 10 / 176  # the target is ten in a set of that many runs


@dataclass(frozen=True)
class Measure:
    """Of one run and rule, `count` gives the failures and how many chances there were."""

    title: str
    short: str
    count: Callable[[Outcome, str], tuple[int, int]]
    allowed_share: float | None  # None: it is shown, but has no target
    of_alerts: bool = True  # the others are about the ledger and the forecast, which other exporters lack

    def total(self, outcomes: Sequence[Outcome], rule: str = OURS) -> tuple[int, int]:
        counts = [self.count(outcome, rule) for outcome in outcomes]
        return sum(failed for failed, _ in counts), sum(chances for _, chances in counts)

    def is_met(self, outcomes: Sequence[Outcome], rule: str = OURS) -> bool:
        failed, chances = self.total(outcomes, rule)
        return self.allowed_share is None or failed <= self.allowed_share * chances


def _false_alerts(severity: str) -> Callable[[Outcome, str], tuple[int, int]]:
    return lambda run, rule: (bool(run.false_alerts(rule, severity)), not run.loses)


def _false_rows(run: Outcome, certainty: Certainty) -> tuple[int, int]:
    return len(run.false_rows(certainty)), sum(row.certainty is certainty for row in run.ledger)


FALSE_WARNINGS = Measure("Harmless runs with a warning", "false warning", _false_alerts(WARNING), 0)
FALSE_PAGES = Measure("Harmless runs with a page", "false page", _false_alerts(PAGE), 0)
SHORT_NOTICE = Measure(
    "First losses with under 5 minutes of notice",
    "short notice",
    lambda run, rule: (run.foreseeable and run.notice(rule) < ENOUGH_NOTICE, run.foreseeable),
    0.01,
)
UNPAGED = Measure(
    "Later losses with no page firing", "unpaged", lambda run, rule: (len(run.unpaged(rule)), len(run.later_at)), 0.02
)
FLAPS = Measure(
    "Alerts that fire again within 30 minutes, for all runs",
    "flaps",
    lambda run, rule: (len(run.flaps(rule)), 1),
    FLAPS_FOR_EACH_RUN,
)
UNRECORDED = Measure(
    "True losses not in the ledger",
    "not in the ledger",
    lambda run, _: (len(run.unrecorded), len(run.true_losses)),
    0.05,
    of_alerts=False,
)
FALSELY_PROVEN = Measure(
    "Proven rows without a true loss",
    "falsely proven",
    lambda run, _: _false_rows(run, Certainty.PROVEN),
    0,
    of_alerts=False,
)
SUSPECTED_IF_HARMLESS = Measure(
    "Suspected rows, for harmless runs",
    "suspected though harmless",
    lambda run, _: (0, 0) if run.loses else (len(run.false_rows(Certainty.SUSPECTED)), 1),
    0,
    of_alerts=False,
)
SUSPECTED_IF_LOSING = Measure(
    "Suspected rows without a true loss, in losing runs",
    "wrongly suspected",
    lambda run, _: _false_rows(run, Certainty.SUSPECTED) if run.loses else (0, 0),
    None,
    of_alerts=False,
)
LATE = Measure(
    "Readings clearly late before a later loss",
    "late readings",
    lambda run, _: (run.late_readings, len(run.readings_before_later_losses)),
    0.05,
    of_alerts=False,
)
MEASURES = (
    FALSE_WARNINGS,
    FALSE_PAGES,
    SHORT_NOTICE,
    UNPAGED,
    FLAPS,
    UNRECORDED,
    FALSELY_PROVEN,
    SUSPECTED_IF_HARMLESS,
    SUSPECTED_IF_LOSING,
    LATE,
)
