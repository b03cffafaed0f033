"""Draws runs from families, and makes a scenario of them."""

import re
from collections.abc import Mapping, Sequence
from random import Random

import yaml

from kafka_headroom.simulator.scenario.fields import to_ms
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.scenario.model import Scenario
from lab.backtest.families import FAMILIES
from lab.backtest.run import DESIGN_SITE, RECORD_BYTES, Family, Fields, Run, Site

_DURATIONS = {"at", "history", "duration", "every", "lasts", "first", "delay", "commit_every", "oldest", "newest"}
_DURATIONS |= {"timestamp_grain", "timestamp_skew"}


def run_name(family: Family, number: int) -> str:
    """It seeds the topic's noise. A Connect sink's begins with `connect-`, as its group's does."""
    stem = f"run-{FAMILIES.index(family)}" if family in FAMILIES else re.sub(r"\W+", "-", family.name)
    return f"{stem}-{number}"


def draw(seed: int, window: float, each: int, families: Sequence[Family]) -> dict[str, tuple[Family, Run]]:
    drawn = {}
    for family in families:
        for number in range(each if family.shortest <= window <= family.longest else 0):
            run = Run(window, Random(f"{seed}/{window}/{family.name}/{number}"))
            family.draw(run)
            drawn[run_name(family, number)] = (family, run)
    return drawn


def scenario_of(runs: Mapping[str, Run], window: float, site: Site = DESIGN_SITE) -> Scenario:
    return scenario_from(_fields(runs, window, site))


def scenario_file(name: str, run: Run, site: Site, interval: float) -> str:
    """One run alone, under a comment with the command that replays it."""
    down = "".join(f" --down {start}s:{end}s" for start, end in site.down(run.window))
    fields = {"version": 1, **_fields({name: run}, run.window, site)}
    text = yaml.safe_dump(_with_units(fields), sort_keys=False, default_flow_style=None, width=120)
    return f"# kafka-headroom replay FILE --interval {interval:g}s{down}\n{text}"


def events_of(name: str, run: Run) -> list[Fields]:
    events: list[Fields] = []
    if run.joins_at is not None:
        events.append({"at": run.joins_at, "do": "add_group", "group": name, "topics": [name], **run.group})
    if run.records_grow_at is not None:
        events.append({"at": run.records_grow_at, "do": "change_producer", "topic": name, "record_bytes": RECORD_BYTES})
    events += [{"at": at, "do": "change_group", "group": name, **change} for at, change in run.changes]
    events += [{**event, "topic": name} | ({"group": name} if event["do"] == "commit" else {}) for event in run.events]
    return events


def _fields(runs: Mapping[str, Run], window: float, site: Site) -> Fields:
    fields = site.scenario_fields(window)
    events = fields.pop("events") + [event for name, run in runs.items() for event in events_of(name, run)]
    topics = {
        name: {"partitions": run.partitions, "config": run.config, "producer": run.producer}
        for name, run in runs.items()
    }
    groups = {name: {"topics": [name], **run.group} for name, run in runs.items() if run.joins_at is None}
    return fields | {"topics": topics, "groups": groups, "events": events}


def _with_units(value: object, key: str = "") -> object:
    if isinstance(value, dict):
        return {name: _with_units(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_units(item) for item in value]
    if key in _DURATIONS and isinstance(value, int | float):
        return f"{to_ms(value) / 1000:.3f}".rstrip("0").rstrip(".") + "s"
    return value
