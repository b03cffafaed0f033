"""A slice of benchmarks/backtest: one run of each family, with a window of an hour."""

from lab.backtest.alerts import COMPARED, OURS
from lab.backtest.play import play
from lab.backtest.score import Score


def test_the_shipped_alert_is_quiet_when_harmless_and_early_when_not():
    outcomes = play(seed=7, window=3600, interval=30, each=1)
    assert [run.name for run in outcomes if run.loses != run.family.loses] == []
    ours, *others = (Score.of(outcomes, rule.name) for rule in COMPARED)
    assert COMPARED[0] is OURS
    assert ours.meets_targets()
    assert not any(other.meets_targets() for other in others)
