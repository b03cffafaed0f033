"""Kafka's config providers: `${env:NAME}`, `${file:/path:key}` and `${dir:/path:file}`, and `${file:/path}` whole."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from kafka_headroom.kafka.auth.files import WatchedFiles
from kafka_headroom.kafka.auth.properties_file import parse_entries, unescape
from kafka_headroom.text.decoding import decode

PLACEHOLDER = re.compile(r"\$\{(?:([\w.-]+):([^}]*)|([A-Z][A-Z0-9_]*))\}")
_KIND_OF_CLASS = {"EnvVarConfigProvider": "env", "FileConfigProvider": "file", "DirectoryConfigProvider": "dir"}
_KIND_OF_NAME = {"env": "env", "file": "file", "dir": "dir", "directory": "dir"}


class Placeholders:
    def __init__(self, values: Mapping[str, str], files: WatchedFiles) -> None:
        self._files = files
        self._kinds = dict(_KIND_OF_NAME)
        for key, value in values.items():
            if named := re.fullmatch(r"config\.providers\.(.+)\.class", key):
                self._kinds[named[1]] = _KIND_OF_CLASS.get(value.rpartition(".")[2], "")

    def resolve(self, text: str) -> str:
        """Raises ValueError with the cause. What is put in is not searched again."""
        return PLACEHOLDER.sub(self._value, text)

    def _value(self, match: re.Match[str]) -> str:
        provider, argument, bare = match.groups()
        if bare:
            raise ValueError(f"{match[0]} names no provider; write ${{env:{bare}}}")
        kind = self._kinds.get(provider)
        if kind == "env":
            return _environment(argument.removeprefix(":"))
        if not kind:
            raise ValueError("its placeholder names a provider that is not supported; use env, file or dir")
        path, _, key = argument.rpartition(":")
        if not path:
            return decode(self._read(Path(argument))).strip()
        if kind == "dir":
            return decode(self._read(Path(path, key))).strip()
        values = {entry.key: entry.value for entry in parse_entries(self._read(Path(path)), path)}
        if key not in values:
            raise ValueError(f"{path} has no key {key!r}")
        return unescape(values[key])

    def _read(self, path: Path) -> bytes:
        try:
            return self._files.read(path)
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None


def _environment(name: str) -> str:
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name].strip()
