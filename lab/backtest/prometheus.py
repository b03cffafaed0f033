"""As much of Prometheus as the backtest needs: a scrape's series, and an alert's `for` and `keep_firing_for`."""

import math
import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

EVALUATION_SECONDS = 30


class Series(NamedTuple):
    """Each group here reads one topic, so the group stands for the pair."""

    group: str
    label: str = ""  # the value of any further label, such as `cause` or `certainty`


class Scrape:
    """One poll's /metrics. It is empty while the exporter is off."""

    def __init__(self, text: str, time: float) -> None:
        self.time = time
        self._text = text
        self._read: dict[str, dict[Series, float]] = {}

    def __getitem__(self, metric: str) -> dict[Series, float]:
        if metric not in self._read:
            found = re.findall(rf"\n{metric}(\{{.*\}})? (\S+)", self._text)
            self._read[metric] = {_series(labels): float(value) for labels, value in found}
        return self._read[metric]


@cache
def _series(text: str) -> Series:
    (family,) = text_string_to_metric_families(f"metric{text} 0")
    labels = family.samples[0].labels
    further = (value for name, value in labels.items() if name not in ("consumergroup", "topic", "owner"))
    return Series(labels.get("consumergroup", ""), ",".join(further))


@dataclass
class Firing:
    alert: str
    severity: str
    series: Series
    start: float
    end: float = math.inf


class Alert:
    """One alerting rule's state, and every time that it fired."""

    def __init__(self, name: str, severity: str, wait: float, hold: float) -> None:
        self.name, self.severity = name, severity
        self.firings: list[Firing] = []
        self.firing: dict[Series, Firing] = {}
        self._wait, self._hold = wait, hold
        self._pending_since: dict[Series, float] = {}
        self._false_since: dict[Series, float] = {}

    def evaluate(self, holds: Set[Series], at: float, until: float) -> None:
        """The expression gives these series at each evaluation from `at` until the next poll."""
        last = at + (math.ceil((until - at) / EVALUATION_SECONDS) - 1) * EVALUATION_SECONDS
        self._pending_since = {series: self._pending_since.get(series, at) for series in holds - self.firing.keys()}
        self._false_since = {series: self._false_since.get(series, at) for series in self.firing.keys() - holds}
        for series, since in self._pending_since.items():
            if since + self._wait <= last:
                self.firing[series] = Firing(self.name, self.severity, series, max(at, since + self._wait))
                self.firings.append(self.firing[series])
        for series, since in self._false_since.items():
            if since + self._hold <= last:
                self.firing.pop(series).end = max(at, since + self._hold)
        self._pending_since = {
            series: since for series, since in self._pending_since.items() if series not in self.firing
        }
