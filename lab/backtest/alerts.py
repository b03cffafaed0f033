"""KafkaLagNearRetention as shipped, and the two rules that other exporters make possible."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from kafka_headroom.arrays import Flags, Floats, Ints
from kafka_headroom.model.forecast import thresholds
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.text.units import parse_duration

RULES = Path(__file__).resolve().parents[2] / "rules"


@dataclass(frozen=True)
class Rule:
    """`conditions` gives those of the warning and of the page, with a column for each pair."""

    name: str
    conditions: Callable[[Snapshot], tuple[Flags, Flags]]


def _near_retention(snapshot: Snapshot) -> tuple[Flags, Flags]:
    left, window = snapshot.pairs.deadlines.time_to_loss, snapshot.pairs.deadlines.window
    seen = ~np.isnan(snapshot.pairs.last_active)
    page = seen & (left < thresholds.CRITICAL_WINDOW_SHARE * window) & (left < thresholds.CRITICAL_SECONDS)
    page[Cause.TOMBSTONES] = False
    return seen & (left < thresholds.WARNING_WINDOW_SHARE * window), page


def _fixed_lag(snapshot: Snapshot) -> tuple[Flags, Flags]:
    lag = snapshot.pairs.lag_offsets[None, :]
    return lag > 10_000, lag > 100_000


def _offset_ratio(snapshot: Snapshot) -> tuple[Flags, Flags]:
    """The worst partition's (end - commit) / (end - start). Each group here reads one topic, named as it is."""
    assert snapshot.logs
    logs, commits = snapshot.logs, snapshot.logs.commits
    ratio = (logs.end[commits.row] - commits.offset) / np.maximum((logs.end - logs.start)[commits.row], 1)
    worst = np.zeros(len(logs.groups))
    np.maximum.at(worst, commits.group, ratio)
    of_group = dict(zip(logs.groups, worst.tolist(), strict=True))
    of_pair = np.array([[of_group.get(group, 0) for group, _, _ in snapshot.pairs.names]])
    return of_pair > 0.5, of_pair > 0.75


OURS = Rule("KafkaLagNearRetention", _near_retention)
COMPARED = (
    OURS,
    Rule("Lag over 10,000 and 100,000", _fixed_lag),
    Rule("Offset ratio over 0.5 and 0.75", _offset_ratio),
)


def shipped_waits() -> dict[str, float]:
    """The `for` of each severity, which every rule is given."""
    groups = (group for path in RULES.glob("*.y*ml") for group in yaml.safe_load(path.read_text()).get("groups", ()))
    rules = (rule for group in groups for rule in group["rules"] if rule.get("alert") == OURS.name)
    return {rule["labels"]["severity"]: parse_duration(rule["for"]) for rule in rules}


class Alert:
    """When each run's alert first fired. Prometheus sees a poll's values until the next poll."""

    def __init__(self, runs: int, wait: float) -> None:
        self._wait = wait
        self._pending_since = np.full((len(Cause), runs), np.nan)
        self.fired_at: Floats = np.full(runs, np.nan)

    def evaluate(self, condition: Flags, run_of_pair: Ints, now: float, next_poll: float) -> None:
        holds = np.zeros(self._pending_since.shape, np.bool_)
        holds[: len(condition), run_of_pair] = condition
        self._pending_since = np.where(holds, np.fmin(self._pending_since, now), np.nan)
        fires = np.fmin.reduce(self._pending_since, axis=0) + self._wait
        self.fired_at = np.fmin(self.fired_at, np.where(fires < next_poll, fires, np.nan))
