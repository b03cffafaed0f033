"""The backtest's output: the table of measures, the runs that fail, and the story of one run."""

import math
from collections.abc import Iterator, Sequence

from kafka_headroom.text.units import format_duration
from lab.backtest.outcome import OURS, Outcome
from lab.backtest.play import RULES
from lab.backtest.score import MEASURES, SHORT_NOTICE, Measure


def run_id(outcome: Outcome) -> str:
    """What `--run` takes."""
    return f"{outcome.name}@{outcome.run.window / 3600:g}h:{outcome.interval:g}s"


def table(title: str, outcomes: Sequence[Outcome]) -> Iterator[str]:
    losing, families = sum(each.loses for each in outcomes), len({each.family for each in outcomes})
    yield f"{title}: {len(outcomes)} runs of {families}, {len(outcomes) - losing} harmless and {losing} that lose\n"
    yield f"| | {OURS} | Target | {' | '.join(RULES[1:])} |"
    yield "|---" * (len(RULES) + 2) + "|"
    for measure in MEASURES:
        others = (f"{measure.total(outcomes, rule)[0]:,}" if measure.of_alerts else "" for rule in RULES[1:])
        yield f"| {' | '.join([measure.title, _figure(measure, outcomes), _target(measure, outcomes), *others])} |"


def failures(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for family in dict.fromkeys(outcome.family for outcome in outcomes):
        runs = [outcome for outcome in outcomes if outcome.family is family]
        if lines := [f"  {run_id(run)}  {', '.join(faults)}" for run in runs if (faults := list(_faults(run)))]:
            yield f"{family.name} ({len(lines)} of {len(runs)} runs)"
            yield from lines


def story(outcome: Outcome) -> Iterator[str]:
    """The alerts, true losses and ledger rows of one run, in order of time."""
    lines = [(at, "true loss: tombstones") for at in outcome.missed_tombstones_at[:1]]
    for firing in outcome.firings.get(OURS, ()):
        what = f"{firing.alert} {firing.severity} ({firing.series.label})"
        lines += [(firing.start, f"fires: {what}"), (firing.end, f"resolves: {what}")]
    unpaged = outcome.unpaged(OURS)
    for loss in outcome.true_losses:
        notes = ", no page" * (loss.first_at in unpaged) + ", not in the ledger" * (loss in outcome.unrecorded)
        offsets = f"{loss.partition} [{loss.start_offset}, {loss.end_offset})"
        lines.append((loss.first_at, f"true loss: {offsets} {loss.cause}{notes}"))
    for row in outcome.ledger:
        offsets = f"{row.partition} [{row.start_offset}, {row.end_offset})"
        lines.append((row.first_seen, f"ledger: {offsets} {row.cause}, {row.certainty}"))
    return (f"{at:>9.0f}s  {text}" for at, text in sorted(lines, key=lambda line: line[0]) if at < math.inf)


def _faults(run: Outcome) -> Iterator[str]:
    if run.loses != run.family.loses:
        yield "loses, though meant to be harmless" if run.loses else "harmless, though meant to lose"
    for measure in MEASURES:
        failed, chances = measure.count(run, OURS)
        if failed and measure is SHORT_NOTICE:
            yield f"notice {format_duration(max(0, run.notice(OURS)))}"
        elif failed:
            yield measure.short + (f" {failed}/{chances}" if chances > 1 else f" {failed}" if failed > 1 else "")


def _figure(measure: Measure, outcomes: Sequence[Outcome]) -> str:
    failed, chances = measure.total(outcomes)
    return f"{failed:,} of {chances:,}" + (f" ({failed / chances:.1%})" if failed and chances else "")


def _target(measure: Measure, outcomes: Sequence[Outcome]) -> str:
    if measure.allowed_share is None:
        return ""
    most = int(measure.allowed_share * measure.total(outcomes)[1])
    return f"{most:,}" + ("" if measure.is_met(outcomes) else ", missed")
