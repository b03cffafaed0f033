"""The `readers` of the settings file."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from kafka_headroom.audit.engine.options import Section
from kafka_headroom.config.values import FilePath, as_path
from kafka_headroom.model.reader import Reader
from kafka_headroom.text.setting_types import Regex, Text, as_text

LONGEST_WAIT = 10  # seconds
_KINDS = ("connect", "spark_checkpoint", "positions", "topics")
_FOR_URLS = ("password_file", "ca_file", "cert_file", "key_file")


def _url(value: object) -> SecretStr:
    try:
        parts = urlsplit(as_text(value))
        # A password with a raw / ? or # would end up in the path.
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.path
    except ValueError:
        sound = False
    if not sound or "@" in parts.query + parts.fragment:
        raise ValueError("write it as http[s]://[USER:PASSWORD@]HOST:PORT, with any / ? # in the password %-encoded")
    return SecretStr(as_text(value))


def _local(value: object) -> Path:
    if "://" in (text := as_text(value).removeprefix("file://")):
        raise ValueError("must be a path on this machine; mount the storage, or copy the positions to a file")
    return as_path(text)


def _file_or_url(value: object) -> Path | SecretStr:
    return _url(value) if as_text(value).lower().startswith(("http://", "https://")) else _local(value)


class ReaderSection(Section):
    name: Annotated[Text, Field(min_length=1)]
    connect: Annotated[SecretStr, BeforeValidator(_url)] | None = None
    connector: Text = "MirrorSourceConnector"
    spark_checkpoint: Annotated[Path, BeforeValidator(_local)] | None = None
    positions: Annotated[Path | SecretStr, BeforeValidator(_file_or_url)] | None = None
    topics: Regex | None = None
    password_file: FilePath | None = None
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, key) is not None for key in _KINDS) != 1:
            raise ValueError(f"needs exactly one of {', '.join(_KINDS)}")
        if "connector" in self.model_fields_set and not self.connect:
            raise ValueError("`connector` goes with `connect`")
        if not self._url and (given := [key for key in _FOR_URLS if getattr(self, key)]):
            raise ValueError(f"`{given[0]}` goes with a URL")
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` goes with `cert_file`")
        if self.password_file and not urlsplit(self._url or "").username:
            raise ValueError("`password_file` needs a user in the URL, as in https://USER@HOST:PORT")
        return self

    @property
    def _url(self) -> str | None:
        url = self.connect or self.positions
        return url.get_secret_value() if isinstance(url, SecretStr) else None

    def reader(self, timeout: float) -> Reader:
        from kafka_headroom.readers import access, connect, positions, spark

        timeout = min(timeout, LONGEST_WAIT)
        endpoint = access.Endpoint(self._url or "", timeout, *(getattr(self, key) for key in _FOR_URLS))
        if self.connect:
            read = partial(connect.read_mirror, endpoint, self.connector)
        elif self.spark_checkpoint:
            read = partial(spark.read_checkpoint, self.spark_checkpoint)
        elif self.positions:
            read = partial(positions.read_positions, self.positions if isinstance(self.positions, Path) else endpoint)
        else:
            return Reader(self.name, topics=self.topics)
        return Reader(self.name, read, timeout=timeout)


def _distinct(readers: tuple[ReaderSection, ...]) -> tuple[ReaderSection, ...]:
    if twice := [name for name, count in Counter(reader.name for reader in readers).items() if count > 1]:
        raise ValueError(f"two readers are named {twice[0]!r}; give each its own name")
    return readers


Readers = Annotated[tuple[ReaderSection, ...], AfterValidator(_distinct)]
