"""Loads and validates a scenario: a built-in one, a YAML file or plain data."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kafka_headroom.errors import UserError
from kafka_headroom.simulator.scenario.consistency import first_inconsistency
from kafka_headroom.simulator.scenario.fields import FROM_FILE, LONGEST_SECONDS
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.text.units import format_duration
from kafka_headroom.text.yaml_file import YamlFile, read_yaml

FORMAT_VERSION = 1
BUILT_IN = Path(__file__).parent / "built_in"


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.yaml"))


def load_scenario(name_or_path: str | Path, until: float | None = None, flag: str = "--at") -> Scenario:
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
        raise UserError(f"{format_duration(until)} of {scenario.name} is too much to simulate; give a smaller {flag}")
    return scenario


def scenario_from(data: Mapping[str, Any] | None = None, /, **fields: Any) -> Scenario:
    """A scenario from plain data. `version` may be left out, and durations may be numbers of seconds."""
    return _validated(YamlFile("scenario", {"version": FORMAT_VERSION, **(data or {}), **fields}), None)


def _validated(file: YamlFile, context: object) -> Scenario:
    try:
        scenario = Scenario.model_validate(file.data, context=context)
    except ValidationError as error:
        raise file.explain(error, Scenario) from None
    if found := first_inconsistency(scenario):
        raise file.error(*found)
    return scenario
