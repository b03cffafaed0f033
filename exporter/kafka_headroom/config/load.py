"""A flag beats KAFKA_HEADROOM_<FLAG>, which beats the settings file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource

from kafka_headroom.config.audit import AuditSections
from kafka_headroom.config.model import ENV_PREFIX, Settings
from kafka_headroom.errors import UserError
from kafka_headroom.text.yaml_file import YamlFile, read_yaml

FILE_ONLY = {"kafka", "owners", "assume", *AuditSections.model_fields}
# Both of a pair say where to look, so either silences the other in a weaker layer.
_RIVALS = (
    {"bootstrap", "scenario"},
    {"bootstrap", "at"},
    {"url", "bootstrap"},
    {"url", "scenario"},
    {"url", "at"},
    {"url", "state_dir"},
)


@dataclass(frozen=True)
class Choice:
    """The values that one command takes for a setting whose values differ between commands."""

    values: tuple[str, ...]
    default: str


def load_settings(flags: Mapping[str, Any], choices: Mapping[str, Choice]) -> Settings:
    """`flags` has every flag of the command, None where it was not given. Settings of other commands stay default."""
    given = {key: value for key, value in flags.items() if value not in (None, "", [])}
    _check_flags(given, choices)
    # Only this command's own variables are read: Kubernetes injects others, such as KAFKA_HEADROOM_PORT.
    environment = {key: value for key, value in EnvSettingsSource(Settings)().items() if key in flags.keys() - given}
    layers = [_parsed(given, flag_name), _parsed(environment, lambda key: ENV_PREFIX + key.upper())]
    if path := layers[0].get("config") or layers[1].get("config"):
        wanted = flags.keys() | FILE_ONLY
        layers.append({key: value for key, value in _from_file(read_yaml(path)).items() if key in wanted})

    merged: dict[str, Any] = {}
    for layer in layers:
        stronger = set(merged)
        for key, value in layer.items():
            for_another_command = key in choices and value not in choices[key].values
            if not for_another_command and not any({key, other} in _RIVALS for other in stronger):
                merged.setdefault(key, value)
    if "bootstrap" in merged and "scenario" in merged:
        raise UserError("bootstrap and scenario are both set; keep one, or choose with -b or --scenario")
    return Settings.of({key: choice.default for key, choice in choices.items()}).model_copy(update=merged)


def flag_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def _check_flags(given: Mapping[str, Any], choices: Mapping[str, Choice]) -> None:
    for key, choice in choices.items():
        if given.get(key, choice.default) not in choice.values:
            raise UserError(f"{flag_name(key)}: {given[key]!r} is not one of {', '.join(choice.values)}")
    for rivals in _RIVALS:
        if rivals <= given.keys():
            raise UserError(" and ".join(map(flag_name, sorted(rivals))) + " cannot be used together; give one")


def _parsed(values: Mapping[str, Any], name_of: Callable[[str], str]) -> dict[str, Any]:
    try:
        settings = Settings.of(values)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise UserError(f"{name_of(str(first['loc'][0]))}: {problem}") from None
    return {key: getattr(settings, key) for key in values}


def _from_file(file: YamlFile) -> dict[str, Any]:
    """All of it is checked, whichever command reads it. A key without a value is not set."""
    if "config" in file.data:
        raise file.error(("config",), "a settings file cannot name another")
    data = {key: value for key, value in file.data.items() if value is not None or key not in Settings.model_fields}
    try:
        settings = Settings.of(data)
    except ValidationError as error:
        raise file.explain(error, Settings) from None
    return {key: getattr(settings, key) for key in data}
