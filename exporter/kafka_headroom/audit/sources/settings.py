"""From a file's values to settings as the broker would be given them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import Any

from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.syntax.placeholders import is_placeholder
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Bare, Table, Unknown, Value, parse_number, text_of
from kafka_headroom.audit.sources.syntax.yaml_parser import parse_documents
from kafka_headroom.model.audit.definition import Location, Setting

Rename = Callable[[str, Setting], tuple[str, Setting] | None]

_TRUTH = {"yes": "true", "on": "true", "true": "true", "no": "false", "off": "false", "false": "false"}
_SECRET_WORDS = ("password", "secret", "jaas", "token", ".key", "credential")


def has_keys(text: str, *keys: str) -> bool:
    """Whether YAML or JSON seems to have all these keys, judged without parsing it."""
    for key in keys:
        if key not in text:
            return False
    return all(_key_pattern(key).search(text) for key in keys)


@cache
def _key_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf"""{key}["']?[ \t]*:""")


def name_of(value: Value) -> str | None:
    text = text_of(value)
    return None if text is None or is_placeholder(text) else text


def setting_of(table: Table, key: str) -> Setting | None:
    value = table.find(key)
    return None if value is None else Setting(_broker_text(key, value), table.where(key))


def setting_at(table: Table, path: tuple[str, ...]) -> Setting | None:
    return setting_of(table.table(*path[:-1]), path[-1]) if path else None


def value_at(table: Table, path: tuple[str, ...]) -> Value:
    return table.table(*path[:-1]).get(path[-1]) if path else None


def settings_of(table: Table, rename: Rename | None = None) -> dict[str, Setting]:
    settings = {}
    for key, value in table.items():
        if value is None or is_placeholder(key):
            continue
        setting = Setting(_broker_text(key, value), table.where(key))
        if rename is None:
            settings[key] = setting
        elif renamed := rename(key, setting):
            name, setting = renamed
            settings[name] = setting if name == key else Setting(setting.value, setting.location, key)
    return settings


def config_fields(parent: Table, key: str, rename: Rename | None = None) -> dict[str, Any]:
    """The fields of a TopicDefinition that come from the map of configs under this key."""
    value, table = parent.find(key), parent.table(key)
    configs = settings_of(table, rename)
    fields: dict[str, Any] = {"configs": configs}
    if table.open or (len(configs) < len(table) and any(map(is_placeholder, table))):
        fields.update(configs_complete=False, configs_opaque=not configs)
    elif value and not table and not (isinstance(value, list) and isinstance(value[0], Table)):
        fields.update(configs_complete=False, configs_opaque=True)
        if _broker_text(key, value) is not None:
            fields["conflicts"] = [(f"`{key}` must be a map of settings, one `key: value` a line.", parent.where(key))]
    if table.shadowed:
        earlier = Table(table.path)
        for name, first_value, line in table.shadowed:
            if first_value != table[name]:
                earlier.put(name, first_value, line)
        fields["shadowed"] = settings_of(earlier, rename)
    return fields


def from_json(text: str, place: Location) -> Value:
    """A map that stands in a string. Anything else is unknown."""
    try:
        value = next(parse_documents(text, place.path, place.line), None)
    except UnreadableError:
        return UNKNOWN
    return value if isinstance(value, Table) else UNKNOWN


def flattened(table: Table, prefix: str = "") -> Table:
    """Nested maps as one, with dots between the keys."""
    flat = Table(table.path, table.line)
    for key, value in table.items():
        inner = flattened(value, f"{prefix}{key}.") if isinstance(value, Table) else None
        for name, item, place in [(name, inner[name], inner.where(name)) for name in inner] if inner else ():
            flat.put(name, item, place)
        if inner is None:
            flat.put(prefix + key.strip("[]"), value, table.where(key))
    return flat


def below(table: Table, prefix: str) -> Table:
    """The entries whose keys have this prefix, without it."""
    inner = Table(table.path, table.line)
    for key in (key for key in table if key.startswith(prefix)):
        inner.put(key.removeprefix(prefix), table[key], table.where(key))
    return inner


def from_snake_case(key: str, setting: Setting) -> tuple[str, Setting]:
    return key.replace("_", "."), setting


def in_milliseconds(setting: Setting, unit_ms: int) -> Setting:
    """Negative values are codes, not durations. What is no whole number stays as written, for the checks to name."""
    number = parse_number(setting.value or "")
    if number is None or number < 0 or number != number.to_integral_value():
        return setting
    return replace(setting, value=str(int(number) * unit_ms))


def literal_setting(text: str, location: Location) -> Setting:
    return Setting(None if is_placeholder(text) else text, location)


def without_secrets(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    """A broker's configuration holds passwords, which no check needs."""
    return {key: setting for key, setting in settings.items() if not any(word in key for word in _SECRET_WORDS)}


def whole_number(value: Value) -> int | None:
    number = parse_number(text_of(value) or "")
    return int(number) if number is not None and number == number.to_integral_value() else None


def _broker_text(key: str, value: Value) -> str | None:
    if type(value) is int or (type(value) is str and value.isalnum()):  # most are, and none of these is a placeholder
        return str(value)
    if isinstance(value, Bare):
        number = value.number()
        if number is None:
            is_switch = key.lower().endswith(("enable", "disable", "preallocate", "delete", "validation"))
            return _TRUTH.get(value.lower(), str(value)) if is_switch else str(value)
        is_whole = number == number.to_integral_value() and not key.lower().endswith("version")  # 3.0 is a release
        return text_of(number) if is_whole else str(value)
    if isinstance(value, str | bool | Decimal):
        return name_of(value)
    if isinstance(value, Unknown):
        return None
    if isinstance(value, Table):
        return None if value.open or any(map(is_placeholder, value)) or _is_one_word(value) else "{...}"
    listed = value if isinstance(value, list) else []
    items = ["[...]" if isinstance(item, list) else _broker_text(key, item) for item in listed]
    return None if None in items else ",".join(filter(None, items))


def _is_one_word(table: Table) -> bool:
    """`{retention}`, as Python's `format` takes it, is a map to YAML."""
    return list(table.values()) == [None]
