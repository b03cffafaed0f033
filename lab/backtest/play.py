"""Playing many runs side by side in one simulated cluster, as `replay` does."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kafka_headroom.cli.replaying import ZERO, Replay
from kafka_headroom.config.model import Settings
from lab.backtest import other_exporters
from lab.backtest.alerts import EXPRESSIONS, NEAR_RETENTION, TIME_TO_LOSS, shipped
from lab.backtest.drawing import draw, events_of, scenario_of
from lab.backtest.outcome import OURS, Outcome
from lab.backtest.prometheus import Scrape
from lab.backtest.run import Family, Site

RULES = (OURS, other_exporters.FIXED_LAG, other_exporters.OFFSET_RATIO)


def play(seed: int, window: float, interval: float, each: int, families: Sequence[Family]) -> list[Outcome]:
    by_site: dict[Site, dict[str, Outcome]] = {}
    for name, (family, run) in draw(seed, window, each, families).items():
        events_at = [event["at"] for event in events_of(name, run)]
        by_site.setdefault(family.site, {})[name] = Outcome(name, family, run, interval, events_at=events_at)
    for site, outcomes in by_site.items():
        runs = {name: outcome.run for name, outcome in outcomes.items()}
        settings = Settings.model_construct(interval=interval, down=site.down(window))
        replay = Replay(scenario_of(runs, window, site), settings)
        _watch(replay, interval, outcomes)
        _note_losses(replay, outcomes)
    return [outcome for outcomes in by_site.values() for outcome in outcomes.values()]


def _watch(replay: Replay, interval: float, outcomes: Mapping[str, Outcome]) -> None:
    ours = {key: shipped(*key) for key in EXPRESSIONS}
    others = {(rule, severity): shipped(NEAR_RETENTION, severity) for rule, severity in other_exporters.LIMITS}
    for poll in replay.polls():
        scrape, until = Scrape(poll.metrics, ZERO + poll.at), poll.at + interval
        firing = {key: alert.firing.keys() for key, alert in ours.items()}
        for key, alert in ours.items():
            alert.evaluate(EXPRESSIONS[key](scrape, firing), poll.at, until)
        lags = other_exporters.lags(replay.simulator) if poll.metrics else []
        for (rule, severity), alert in others.items():
            alert.evaluate(other_exporters.over_limit(rule, severity, lags), poll.at, until)
        for group, seconds in _least_times_to_loss(scrape).items():
            outcomes[group].readings.append((poll.at, seconds))
    for rule, alert in [*((OURS, alert) for alert in ours.values()), *((key[0], each) for key, each in others.items())]:
        for each in alert.firings:
            outcomes[each.series.group].firings.setdefault(rule, []).append(each)


def _least_times_to_loss(scrape: Scrape) -> dict[str, float]:
    least: dict[str, float] = {}
    for series, seconds in scrape[TIME_TO_LOSS].items():
        least[series.group] = min(seconds, least.get(series.group, math.inf))
    return least


def _note_losses(replay: Replay, outcomes: Mapping[str, Outcome]) -> None:
    for loss in replay.simulator.true_loss_steps():
        at = round(loss.first_at - ZERO, 3)
        outcomes[loss.group].true_losses.append(replace(loss, first_at=at, last_at=at))
    for missed in replay.missed_tombstones():
        outcomes[missed["group"]].missed_tombstones_at.append(missed["at"])
    for row in replay.store.losses():
        outcomes[row.group].ledger.append(
            replace(row, first_seen=row.first_seen - ZERO, last_seen=row.last_seen - ZERO)
        )
