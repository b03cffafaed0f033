"""Scenarios: a cluster, its traffic and what happens to it, from a YAML file or from plain data."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from kafka_headroom.errors import UserError
from kafka_headroom.simulator.scenario.consistency import first_inconsistency
from kafka_headroom.simulator.scenario.events import Event
from kafka_headroom.simulator.scenario.fields import (
    FROM_FILE,
    LONGEST_SECONDS,
    BrokerSettings,
    Duration,
    GroupName,
    Spec,
    TopicName,
)
from kafka_headroom.simulator.scenario.specs import GroupSpec, TopicSpec
from kafka_headroom.text.units import format_duration
from kafka_headroom.text.yaml_file import YamlFile, read_yaml

FORMAT_VERSION = 1
BUILT_IN = Path(__file__).parent / "built_in"


class Scenario(Spec):
    """A kafka-headroom scenario."""

    version: Literal[1]
    """Of this format."""
    name: str = "scenario"
    """By default the file's name."""
    description: str = Field(default_factory=str)
    seed: int = 0
    history: Duration = 0
    """How long the cluster has run before second 0."""
    duration: Duration = 3600
    """How long `simulate` runs it."""
    at: Duration = 0
    """When `status`, `explain` and the other one-shot commands look at it."""
    speed: float = Field(default=60, gt=0, le=1_000_000)
    """Simulated seconds for each real one in `demo`."""
    latency: Duration = 0
    """How far the clock moves during each request."""
    brokers: int = Field(default=1, ge=1, le=100)
    broker_config: BrokerSettings = Field(default_factory=dict)
    """Kafka's broker settings, the same on every broker."""
    topics: dict[TopicName, TopicSpec] = Field(default_factory=dict)
    groups: dict[GroupName, GroupSpec] = Field(default_factory=dict)
    events: list[Event] = Field(default_factory=list)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def load_scenario(name_or_path: str | Path, until: float | None = None) -> Scenario:
    """A built-in name wins over a file of that name, which `./name` reaches. `until` stands in for the file's `at`."""
    names = built_in_names()
    path = BUILT_IN / f"{name_or_path}.yaml" if name_or_path in names else Path(name_or_path)
    if str(name_or_path) == path.stem and not path.is_file():
        close = difflib.get_close_matches(path.stem, names, 1)
        hint = f"did you mean {close[0]}?" if close else f"the built-in ones are {', '.join(names)}"
        raise UserError(f"{path.stem!r} is neither a built-in scenario nor a file; {hint}")
    file = read_yaml(path)
    version = file.data.get("version")
    if version is None:
        raise UserError(f"{file.name}:1: is not a scenario: it must begin with `version: {FORMAT_VERSION}`")
    if str(version) != str(FORMAT_VERSION):
        raise file.error(["version"], f"this release reads format {FORMAT_VERSION}; for a later one, upgrade it")
    data = {"name": path.stem, **file.data, "version": FORMAT_VERSION}
    scenario = _validated(YamlFile(file.name, data, file.lines), FROM_FILE)
    if until is None:
        return scenario
    scenario = scenario.model_copy(update={"at": until})
    if until > LONGEST_SECONDS or first_inconsistency(scenario):
        raise UserError(f"{format_duration(until)} of {scenario.name} is too much to simulate; give a smaller --at")
    return scenario


def scenario_from(data: Mapping[str, Any] | None = None, /, **fields: Any) -> Scenario:
    """From what a file would hold. `version` may be left out, and durations may be numbers of seconds."""
    return _validated(YamlFile("scenario", {"version": FORMAT_VERSION, **(data or {}), **fields}), None)


def _validated(file: YamlFile, context: object) -> Scenario:
    try:
        scenario = Scenario.model_validate(file.data, context=context)
    except ValidationError as error:
        raise file.explain(error, Scenario) from None
    if found := first_inconsistency(scenario):
        raise file.error(*found)
    return scenario
