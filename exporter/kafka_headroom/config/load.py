"""The sources of a command's settings, for pydantic-settings: a flag beats a variable, which beats the file."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from kafka_headroom.config.audit import AuditSections
from kafka_headroom.config.clusters import for_command, problem_in
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.text.yaml_file import read_yaml

ENV_PREFIX = "KAFKA_HEADROOM_"
FILE_ONLY = {"kafka", "owners", "assume", "readers", "clusters", *AuditSections.model_fields}
# Both settings of a pair say where to look, so either one overrides the other in a weaker source.
_ALTERNATIVES = (
    {"bootstrap", "scenario"},
    {"bootstrap", "at"},
    {"url", "bootstrap"},
    {"url", "scenario"},
    {"url", "at"},
    {"url", "state_dir"},
    {"base", "before"},
)

Choices = Mapping[str, Collection[str]]  # one command's values for the settings whose values differ between commands
Read = Callable[[Mapping[str, Any]], Mapping[str, Any]]


def load_settings(flags: Mapping[str, Any], choices: Choices, defaults: Mapping[str, Any]) -> Settings:
    """`flags` has every flag of the command, None where it was not given. Settings of other commands stay default."""
    given = {key: value for key, value in flags.items() if value not in (None, "", [])}
    _check_flags(given, choices)
    variables: set[str] = set()

    def read_file(stronger: Mapping[str, Any]) -> dict[str, Any]:
        variables.update(stronger.keys() - given.keys())
        return _read_file(stronger)

    class CommandSettings(BaseSettings, Settings):
        model_config = SettingsConfigDict(
            env_prefix=ENV_PREFIX, env_ignore_empty=True, enable_decoding=False, validate_default=False
        )

        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return (
                init_settings,
                _CommandSource(settings_cls, flags.keys(), choices, lambda _: env_settings()),
                _CommandSource(settings_cls, flags.keys() | FILE_ONLY, choices, read_file),
                InitSettingsSource(settings_cls, dict(defaults)),
            )

    try:
        settings = CommandSettings(**given)
    except ValidationError as error:  # in a flag or a variable, since the file was checked when it was read
        first = error.errors()[0]
        key, problem = str(first["loc"][0]), first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise UserError(f"{flag_name(key) if key in given else ENV_PREFIX + key.upper()}: {problem}") from None
    if settings.bootstrap and settings.scenario is not None:
        raise UserError("bootstrap and scenario are both set; keep one, or choose with -b or --scenario")
    return for_command(settings, flags.keys() | FILE_ONLY, given.keys(), variables) if settings.clusters else settings


def flag_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def _check_flags(given: Mapping[str, Any], choices: Choices) -> None:
    for key, values in choices.items():
        if key in given and given[key] not in values:
            raise UserError(f"{flag_name(key)}: {given[key]!r} is not one of {', '.join(values)}")
    for pair in _ALTERNATIVES:
        if pair <= given.keys():
            raise UserError(" and ".join(map(flag_name, sorted(pair))) + " cannot be used together; give one")


class _CommandSource(PydanticBaseSettingsSource):
    """The values of a source that apply to one command. `read` gets the values of the stronger sources."""

    def __init__(self, settings_cls: type[BaseSettings], keys: Collection[str], choices: Choices, read: Read) -> None:
        super().__init__(settings_cls)
        self._keys, self._choices, self._read = keys, choices, read

    def __call__(self) -> dict[str, Any]:
        return {key: value for key, value in self._read(self.current_state).items() if self._applies(key, value)}

    def _applies(self, key: str, value: Any) -> bool:
        if key not in self._keys or any({key, stronger} in _ALTERNATIVES for stronger in self.current_state):
            return False
        # A choice that only other commands have is passed over. One that no command has is kept, and so refused.
        known = get_args(Settings.model_fields[key].annotation)
        return key not in self._choices or value in self._choices[key] or value not in known

    def get_field_value(self, field: Any, field_name: str) -> tuple[Any, str, bool]:
        return self().get(field_name), field_name, False


def _read_file(stronger: Mapping[str, Any]) -> dict[str, Any]:
    """The file that a flag or variable names. All of it is checked, whichever command reads it."""
    if not (path := Settings(config=stronger.get("config")).config):
        return {}
    file = read_yaml(path)
    if "config" in file.data:
        raise file.error(("config",), "a settings file cannot name another")
    # A key without a value is not set.
    data = {key: value for key, value in file.data.items() if value is not None or key not in Settings.model_fields}
    if problem := problem_in(replace(file, data=data).validate(Settings)):
        raise file.error(*problem)
    return data
