"""Each definition of docs/how-well.md, on a run that is spelled out."""

import math
from random import Random
from types import SimpleNamespace

import pytest

from kafka_headroom.model.forecast.loss import Certainty, LossCause
from kafka_headroom.simulator.journal import TrueLoss
from lab.backtest import report, score
from lab.backtest.alerts import NEAR_RETENTION, PAGE, RECORDS_LOST, WARNING
from lab.backtest.outcome import OURS, Outcome
from lab.backtest.prometheus import Firing, Series
from lab.backtest.run import Family, Run, Site


def outcome(*firings, family=None, run=None, **happened):
    family = Family("f", print, loses=True, **family or {})
    return Outcome("f-0", family, Run(3600, Random(0), **run or {}), 30, firings={OURS: list(firings)}, **happened)


def lost(at, start=0, end=100, cause="time", partition=0):
    return TrueLoss("g", "t", partition, start, end, LossCause(cause), at, at)


def fired(severity, start, end=math.inf, alert=NEAR_RETENTION):
    return Firing(alert, severity, Series("g"), start, end)


def row(start, end, at=1000, certainty="proven", partition=0):
    return SimpleNamespace(
        partition=partition, start_offset=start, end_offset=end, last_seen=at, certainty=Certainty(certainty)
    )


def test_either_alert_is_false_only_if_nothing_is_lost():
    runs = [
        outcome(),
        outcome(fired(WARNING, 10, 20), fired(WARNING, 30, alert=RECORDS_LOST)),
        outcome(fired(PAGE, 10, alert=RECORDS_LOST)),
        outcome(fired(WARNING, 10), fired(PAGE, 10), true_losses=[lost(1000)]),
    ]
    assert (score.FALSE_WARNINGS.total(runs), score.FALSE_PAGES.total(runs)) == ((1, 3), (1, 3))


@pytest.mark.parametrize(("start", "false"), [(1060, 0), (1090, 1)])
def test_a_job_may_warn_on_its_first_nights_but_not_page(start, false):
    runs = [outcome(fired(WARNING, start), fired(PAGE, 500), run={"may_warn_until": 1000})]
    assert (score.FALSE_WARNINGS.total(runs), score.FALSE_PAGES.total(runs)) == ((false, 1), (1, 1))


@pytest.mark.parametrize(
    ("firing", "family", "counted"),
    [
        (fired(PAGE, 700), {}, (0, 1)),
        (fired(PAGE, 730), {}, (1, 1)),
        (fired(WARNING, 0), {}, (1, 1)),
        (fired(WARNING, 0), {"tombstones": True}, (0, 1)),
        (fired(PAGE, 1030), {"sudden": True}, (0, 0)),
        (fired(PAGE, 1030), {"site": Site(4, outages=((0.1, 0.1),))}, (0, 0)),
        (fired(PAGE, 1030), {"site": Site(4, outages=((0.1, 0),))}, (1, 1)),
    ],
)
def test_notice_of_a_first_loss(firing, family, counted):
    assert score.SHORT_NOTICE.total([outcome(firing, family=family, true_losses=[lost(1000)])]) == counted


def test_a_later_loss_is_a_moment_of_deletion_and_needs_a_page_from_before_it():
    losses = [lost(1000), lost(2000), lost(2000, partition=1), lost(3000), lost(3500, cause="skipped"), lost(4000)]
    pages = [fired(PAGE, 1500, 2100), fired(WARNING, 0), fired(PAGE, 3000, alert=RECORDS_LOST)]
    run = outcome(*pages, true_losses=losses)
    assert (score.UNPAGED.total([run]), run.unpaged(OURS)) == ((1, 3), [3000])


def test_a_flap_is_the_same_alert_again_within_half_an_hour():
    others = [fired(WARNING, 200), fired(PAGE, 200, alert=RECORDS_LOST)]
    run = outcome(fired(PAGE, 0, 100), fired(PAGE, 1900, 2000), fired(PAGE, 3830), *others)
    assert [firing.start for firing in run.flaps(OURS)] == [1900]


@pytest.mark.parametrize(
    ("rows", "missing"),
    [
        ([row(0, 90)], 0),
        ([row(0, 40), row(40, 500, certainty="suspected")], 0),
        ([row(0, 89)], 1),
        ([row(0, 50), row(0, 50)], 1),
        ([row(0, 100, partition=1)], 1),
        ([row(0, 100, at=970)], 1),
    ],
)
def test_the_ledger_must_cover_nearly_all_of_a_loss(rows, missing):
    assert score.UNRECORDED.total([outcome(true_losses=[lost(1000)], ledger=rows)]) == (missing, 1)


def test_a_row_is_false_if_none_of_its_offsets_was_lost():
    rows = [row(99, 200), row(100, 200), row(100, 200, certainty="suspected")]
    runs = [outcome(true_losses=[lost(1000)], ledger=rows), outcome(ledger=rows[2:] * 2)]
    assert score.FALSELY_PROVEN.total(runs) == (1, 2)
    assert (score.SUSPECTED_IF_HARMLESS.total(runs), score.SUSPECTED_IF_LOSING.total(runs)) == ((2, 1), (1, 1))


@pytest.mark.parametrize(
    ("reading", "counted"),
    [
        ((5000, 1500), (0, 1)),
        ((5000, 1501), (1, 1)),
        ((5900, 400), (0, 1)),
        ((5900, math.inf), (1, 1)),
        ((500, math.inf), (0, 0)),  # before the first loss
        ((4000, math.inf), (0, 0)),  # before an event
        ((6000, math.inf), (0, 0)),  # more than a window before the next loss
        ((10_000, math.inf), (0, 0)),
    ],
)
def test_a_reading_is_clearly_late_by_a_half_and_by_five_minutes(reading, counted):
    run = outcome(true_losses=[lost(1000), lost(6000), lost(10_000)], events_at=[4500], readings=[reading])
    assert score.LATE.total([run]) == counted


def test_the_report_marks_a_missed_target_and_names_the_run():
    runs = [outcome(fired(PAGE, 880), true_losses=[lost(1000)])]
    assert "| First losses with under 5 minutes of notice | 1 of 1 (100.0%) | 0, missed | 1 | 1 |" in report.table(
        "Title", runs
    )
    assert list(report.failures(runs)) == ["f (1 of 1 runs)", "  f-0@1h:30s  notice 2m, not in the ledger"]
