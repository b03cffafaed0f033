"""A slice of benchmarks/backtest: one run of each design family, with a window of an hour."""

from lab.backtest.families import FAMILIES
from lab.backtest.outcome import OURS
from lab.backtest.play import RULES, play
from lab.backtest.score import FALSE_PAGES, FALSE_WARNINGS, FALSELY_PROVEN, SHORT_NOTICE


def test_the_shipped_alerts_are_quiet_when_harmless_and_early_when_not():
    outcomes = play(seed=7, window=3600, interval=30, each=1, families=FAMILIES)
    assert [run.name for run in outcomes if run.loses != run.family.loses] == []
    measures = (FALSE_WARNINGS, FALSE_PAGES, SHORT_NOTICE)
    assert [rule for rule in RULES if all(measure.is_met(outcomes, rule) for measure in measures)] == [OURS]
    assert FALSELY_PROVEN.is_met(outcomes)
    assert [run.name for run in outcomes if run.true_losses and run.unrecorded == run.true_losses] == []
