"""The expressions of the shipped alerts, in Python. A test holds them to what promtool makes of rules/."""

from collections.abc import Callable, Mapping, Set
from pathlib import Path

import yaml

from kafka_headroom.model.forecast import thresholds
from kafka_headroom.text.units import HOUR, parse_duration
from lab.backtest.prometheus import Alert, Scrape, Series

RULES = Path(__file__).resolve().parents[2] / "rules" / "kafka-headroom.yml"
NEAR_RETENTION, RECORDS_LOST = "KafkaLagNearRetention", "KafkaRecordsLost"
WARNING, PAGE = "warning", "critical"
TIME_TO_LOSS = "kafka_headroom_time_to_loss_seconds"

STAYS_WARNING = 1.5  # times the warning's threshold

Firing = Mapping[tuple[str, str], Set[Series]]  # by alert and severity
Expression = Callable[[Scrape, Firing], Set[Series]]


def _seen(scrape: Scrape, found: Set[Series]) -> Set[Series]:
    active = scrape["kafka_headroom_last_active_timestamp_seconds"]
    return {series for series in found if Series(series.group) in active}


def _nearer_than(share: float, scrape: Scrape) -> Set[Series]:
    left, window = scrape[TIME_TO_LOSS], scrape["kafka_headroom_window_seconds"]
    return _seen(scrape, {series for series in left.keys() & window.keys() if left[series] < share * window[series]})


def _held_while_blind(scrape: Scrape, firing: Set[Series]) -> Set[Series]:
    """The rule lets go after a day, which no outage here lasts."""
    return set() if 1 in scrape["kafka_headroom_up"].values() else set(firing)


def near_retention_warning(scrape: Scrape, firing: Firing) -> Set[Series]:
    own, share = firing[NEAR_RETENTION, WARNING], thresholds.WARNING_WINDOW_SHARE
    staying = (_nearer_than(STAYS_WARNING * share, scrape) & own) - firing[NEAR_RETENTION, PAGE]
    return _nearer_than(share, scrape) | staying | _held_while_blind(scrape, own)


def near_retention_page(scrape: Scrape, firing: Firing) -> Set[Series]:
    near, left = _nearer_than(thresholds.CRITICAL_WINDOW_SHARE, scrape), scrape[TIME_TO_LOSS]
    due = {series for series in near if series.label != "tombstones" and left[series] < thresholds.CRITICAL_SECONDS}
    return due | _held_while_blind(scrape, firing[NEAR_RETENTION, PAGE])


def _lost(scrape: Scrape, own: Set[Series], near_retention: Set[Series]) -> Set[Series]:
    times, at_risk = scrape["kafka_headroom_last_loss_timestamp_seconds"], {each.group for each in near_retention}
    lately = _seen(scrape, {series for series, time in times.items() if scrape.time - time < HOUR})
    return lately | {series for series in times.keys() & own if series.group in at_risk}


def records_lost_warning(scrape: Scrape, firing: Firing) -> Set[Series]:
    near_retention = firing[NEAR_RETENTION, WARNING] | firing[NEAR_RETENTION, PAGE]
    return {each for each in _lost(scrape, firing[RECORDS_LOST, WARNING], near_retention) if each.label != "proven"}


def records_lost_page(scrape: Scrape, firing: Firing) -> Set[Series]:
    lost = _lost(scrape, firing[RECORDS_LOST, PAGE], firing[NEAR_RETENTION, PAGE])
    return {series for series in lost if series.label == "proven"}


EXPRESSIONS: dict[tuple[str, str], Expression] = {
    (NEAR_RETENTION, WARNING): near_retention_warning,
    (NEAR_RETENTION, PAGE): near_retention_page,
    (RECORDS_LOST, WARNING): records_lost_warning,
    (RECORDS_LOST, PAGE): records_lost_page,
}


def shipped(name: str, severity: str) -> Alert:
    """With the `for` and `keep_firing_for` of the rule file."""
    rules = (rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"])
    (rule,) = (rule for rule in rules if rule.get("alert") == name and rule["labels"]["severity"] == severity)
    return Alert(name, severity, *(parse_duration(rule.get(key, "0s")) for key in ("for", "keep_firing_for")))
