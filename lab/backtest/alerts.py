"""The expressions of the shipped alerts, in Python. A test holds them to what promtool makes of rules/."""

from collections.abc import Callable, Set
from pathlib import Path

import yaml

from kafka_headroom.model.forecast import thresholds
from kafka_headroom.text.units import HOUR, parse_duration
from lab.backtest.prometheus import Alert, Scrape, Series

RULES = Path(__file__).resolve().parents[2] / "rules" / "kafka-headroom.yml"
NEAR_RETENTION, RECORDS_LOST = "KafkaLagNearRetention", "KafkaRecordsLost"
WARNING, PAGE = "warning", "critical"
TIME_TO_LOSS = "kafka_headroom_time_to_loss_seconds"

Expression = Callable[[Scrape, Set[Series]], Set[Series]]  # from a scrape and the series that are firing


def _seen(scrape: Scrape, found: Set[Series]) -> Set[Series]:
    active = scrape["kafka_headroom_last_active_timestamp_seconds"]
    return {series for series in found if Series(series.group) in active}


def _nearer_than(share: float, scrape: Scrape) -> Set[Series]:
    left, window = scrape[TIME_TO_LOSS], scrape["kafka_headroom_window_seconds"]
    return _seen(scrape, {series for series in left.keys() & window.keys() if left[series] < share * window[series]})


def near_retention_warning(scrape: Scrape, _firing: Set[Series]) -> Set[Series]:
    return _nearer_than(thresholds.WARNING_WINDOW_SHARE, scrape)


def near_retention_page(scrape: Scrape, firing: Set[Series]) -> Set[Series]:
    """It is held while the exporter is off or blind. The rule lets go after a day, which no outage here lasts."""
    near, left = _nearer_than(thresholds.CRITICAL_WINDOW_SHARE, scrape), scrape[TIME_TO_LOSS]
    due = {series for series in near if series.label != "tombstones" and left[series] < thresholds.CRITICAL_SECONDS}
    return due if 1 in scrape["kafka_headroom_up"].values() else due | set(firing)


def _lost_lately(scrape: Scrape) -> Set[Series]:
    times = scrape["kafka_headroom_last_loss_timestamp_seconds"]
    return _seen(scrape, {series for series, time in times.items() if scrape.time - time < HOUR})


def records_lost_warning(scrape: Scrape, _firing: Set[Series]) -> Set[Series]:
    return {series for series in _lost_lately(scrape) if series.label != "proven"}


def records_lost_page(scrape: Scrape, _firing: Set[Series]) -> Set[Series]:
    return {series for series in _lost_lately(scrape) if series.label == "proven"}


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
