"""Playing many runs side by side in one simulated cluster, as `replay` does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from kafka_headroom.cli.replaying import Replay
from kafka_headroom.config.model import Settings
from kafka_headroom.model.forecast.loss import Certainty, LossCause
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.text.units import YEAR
from lab.backtest.alerts import COMPARED, Alert, shipped_waits
from lab.backtest.families import FAMILIES, HISTORY, RECORD_BYTES, WATCHED, Family, Run


@dataclass(frozen=True)
class Outcome:
    """Times are NaN for never. What was lost, and when, is the simulator's own record."""

    name: str
    family: Family
    window: float
    lost_at: float
    warned_at: dict[str, float]  # by rule
    paged_at: dict[str, float]
    in_ledger: bool  # a row overlaps what retention really deleted unread
    proven: bool

    @property
    def loses(self) -> bool:
        return not math.isnan(self.lost_at)

    def notice(self, rule: str) -> float:
        """Tombstones never page."""
        return self.lost_at - (self.warned_at if self.family.tombstones else self.paged_at)[rule]


def scenario_of(runs: dict[str, Run], window: float) -> Scenario:
    topics, groups = {}, {}
    events: list[dict[str, Any]] = []
    for name, run in runs.items():
        topics[name] = {"partitions": run.partitions, "config": run.config, "producer": run.producer}
        group = {"topics": [name], **run.group}
        if run.joins_at is None:
            groups[name] = group
        else:
            events.append({"at": run.joins_at, "do": "add_group", "group": name, **group})
        if run.records_grow_at is not None:
            events.append(
                {"at": run.records_grow_at, "do": "change_producer", "topic": name, "record_bytes": RECORD_BYTES}
            )
        events += [{"at": at, "do": "change_group", "group": name, **change} for at, change in run.changes]
    broker = {"offsets.retention.minutes": YEAR // 60}  # so that each run has the one cause
    times = {"history": HISTORY * window, "duration": WATCHED * window}
    return scenario_from(times, broker_config=broker, topics=topics, groups=groups, events=events)


def draw(seed: int, window: float, each: int, families: Sequence[Family]) -> dict[str, tuple[Family, Run]]:
    drawn = {}
    for family in families:
        for number in range(each):
            run = Run(window, Random(f"{seed}/{window}/{family.name}/{number}"))
            family.draw(run)
            drawn[f"run-{FAMILIES.index(family)}-{number}"] = (family, run)
    return drawn


def play(seed: int, window: float, interval: float, each: int, families: Sequence[Family] = FAMILIES) -> list[Outcome]:
    drawn = draw(seed, window, each, families)
    scenario = scenario_of({name: run for name, (_, run) in drawn.items()}, window)
    replay = Replay(scenario, Settings.model_construct(interval=interval))
    simulator, store, waits = replay.simulator, replay.store, shipped_waits()
    number = {name: index for index, name in enumerate(drawn)}
    warnings = {rule.name: Alert(len(drawn), waits["warning"]) for rule in COMPARED}
    pages = {rule.name: Alert(len(drawn), waits["critical"]) for rule in COMPARED}
    for poll in replay.polls():
        snapshot = poll.snapshot
        assert snapshot
        run_of_pair = np.array([number[group] for group, _, _ in snapshot.pairs.names], np.int64)
        for rule in COMPARED:
            for alert, condition in zip(
                (warnings[rule.name], pages[rule.name]), rule.conditions(snapshot), strict=True
            ):
                alert.evaluate(condition, run_of_pair, snapshot.now, snapshot.now + interval)

    deleted = [loss for loss in simulator.true_losses() if loss.cause in (LossCause.TIME, LossCause.SIZE)]
    lost_at = {each.group: each.at for each in reversed(simulator.missed_tombstones())}
    lost_at |= {loss.group: loss.first_at for loss in reversed(deleted)}
    rows = {name: [loss for loss in store.losses() if loss.group == name] for name in drawn}
    recorded = {
        true.group
        for true in deleted
        for row in rows[true.group]
        if row.partition == true.partition and row.start_offset < true.end_offset and true.start_offset < row.end_offset
    }
    return [
        Outcome(
            name=name,
            family=family,
            window=window,
            lost_at=lost_at.get(name, math.nan),
            warned_at={rule: float(alert.fired_at[number[name]]) for rule, alert in warnings.items()},
            paged_at={rule: float(alert.fired_at[number[name]]) for rule, alert in pages.items()},
            in_ledger=name in recorded,
            proven=any(row.certainty is Certainty.PROVEN for row in rows[name]),
        )
        for name, (family, _) in drawn.items()
    ]
