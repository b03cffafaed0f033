"""The client properties from every source, each with the place that it was written."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth import known_keys
from kafka_headroom.kafka.auth.files import WatchedFiles
from kafka_headroom.kafka.auth.placeholders import Placeholders
from kafka_headroom.kafka.auth.properties_file import Entry, parse_entries, unescape
from kafka_headroom.text.decoding import decode


class Properties:
    """An empty value counts as absent, except to `raw`."""

    def __init__(self, client_config: Path | None, inline: Mapping[str, str], files: WatchedFiles) -> None:
        self._files = files
        self._folder = client_config.parent if client_config else Path()
        entries = [Entry(key, str(value).strip(), "`kafka` in the settings") for key, value in inline.items()]
        if client_config:
            entries += _read_client_config(client_config, files)
        self._placeholders = Placeholders({entry.key: entry.value for entry in entries}, files)
        self._entries: dict[str, Entry] = {}
        self._resolved: set[str] = set()
        for entry in entries:
            if (key := known_keys.ALIASES.get(entry.key, entry.key)) in known_keys.HONOURED:
                self._entries[key] = entry
            elif entry.value not in ("", "null") and (problem := known_keys.why_refused(key)):
                raise UserError(f"{entry.where}: {problem}")

    def with_options(self, key: str, options: Mapping[str, str], meanings: Mapping[str, str]) -> "Properties":
        """A copy in which the options inside `key` stand for the properties in `meanings`, unless those are set."""
        added = {
            meanings[name]: Entry(f"{name} in {key}", value, self._entries[key].where)
            for name, value in options.items()
            if name in meanings and not self.given(meanings[name])
        }
        merged = copy(self)
        merged._entries, merged._resolved = self._entries | added, set(added)
        return merged

    def raw(self, key: str) -> str | None:
        return self._entries[key].value if key in self._entries else None

    def text(self, key: str) -> str:
        value = self.raw(key) or ""
        return value if key in self._resolved else self.resolve(key, value)

    def secret(self, key: str, *, is_file: bool) -> str:
        """The value, or the text of the file that it names."""
        if not (text := decode(self.read(key)).strip() if is_file else self.text(key)):
            raise self.error(key, "is empty")
        return text

    def resolve(self, key: str, part: str) -> str:
        """Fill in the placeholders of a part of that key's value."""
        try:
            return self._placeholders.resolve(part)
        except ValueError as error:
            raise self.error(key, str(error)) from None

    def given(self, *keys: str) -> list[str]:
        return [key for key in keys if self.raw(key)]

    def one_of(self, *keys: str) -> str | None:
        """Which of these alternative keys is set. Setting two is an error."""
        given = self.given(*keys)
        if len(given) > 1:
            raise self.error(given[1], f"{given[0]} is set too; keep one of them")
        return given[0] if given else None

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        value = self.text(key) or default
        for choice in choices:
            if choice.lower() == value.lower():
                return choice
        raise self.error(key, f"must be one of {', '.join(choices)}, with no quotes and no comment after it")

    def path(self, key: str, scheme: str = "") -> Path:
        """A relative path starts at the working directory, as for Kafka's clients, or else beside the file."""
        text = self.text(key)
        if "-----BEGIN" in text or "\0" in text or len(text) > 255:
            raise self.error(key, "must name a file, not hold its contents")
        path = Path(text[len(scheme) :] if text.lower().startswith(scheme) else text)
        return self._folder / path if not path.exists() and (self._folder / path).exists() else path

    def read(self, key: str, path: Path | None = None) -> bytes:
        path = path or self.path(key)
        try:
            return self._files.read(path)
        except OSError as error:
            raise self.error(key, f"cannot read {path}: {error.strerror}") from None

    def error(self, key: str, problem: str) -> UserError:
        entry = self._entries.get(key) or next(iter(self._entries.values()))
        return UserError(f"{entry.where}: {entry.key if key in self._entries else key}: {problem}")


def _read_client_config(path: Path, files: WatchedFiles) -> list[Entry]:
    try:
        entries = parse_entries(files.read(path), str(path))
    except OSError as error:
        raise UserError(f"cannot read the client config {path}: {error.strerror}") from None
    # A backslash is an escape to Java and a plain character to librdkafka, so the names used decide.
    keys = {entry.key for entry in entries}
    all_plain = bool(keys & known_keys.LIBRDKAFKA_ONLY) and not keys & known_keys.JAVA_ONLY
    return [
        entry if all_plain or entry.key in known_keys.LIBRDKAFKA_ONLY else replace(entry, value=unescape(entry.value))
        for entry in entries
    ]
