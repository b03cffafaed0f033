"""The settings of all commands in one model, so that one file serves them all. load.py fills it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

from kafka_headroom.audit.engine.options import Section
from kafka_headroom.config.audit import AuditSections
from kafka_headroom.config.readers import Readers
from kafka_headroom.config.values import (
    Addresses,
    BrokerSettings,
    Exporters,
    ExternalUrl,
    FilePath,
    Listen,
    Period,
    Spans,
    Speed,
    TopicSettings,
)
from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.model.names import NameFilter, Owner, Owners
from kafka_headroom.model.watch_options import Assumptions, WatchOptions
from kafka_headroom.text.setting_types import Count, Duration, Regex, Text, Texts

CLUSTERS_FOLDER = "clusters"  # in the state directory

LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"],
    BeforeValidator(lambda value: {"warn": "warning"}.get(str(value).lower(), str(value).lower())),
]


class OwnerSection(Section):
    groups: Regex | None = None
    topics: Regex | None = None
    contact: Text | None = None

    @model_validator(mode="after")
    def _owns_something(self) -> Self:
        if not (self.groups or self.topics):
            raise ValueError("needs groups or topics")
        return self


class AssumeSection(Section):
    topics: dict[Regex, TopicSettings] = Field(default_factory=dict)
    broker: BrokerSettings = Field(default_factory=dict)


def _default_state_dir() -> Path:
    home = Path(os.environ.get("XDG_STATE_HOME", ""))
    # Unlike Path.home(), this does not raise for a user id that has no home, as in a container.
    return (home if home.is_absolute() else Path(os.path.expanduser("~/.local/state"))) / "kafka-headroom"  # noqa: PTH111


class ClusterSettings(AuditSections):
    """Those that an entry of `clusters` can have."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    bootstrap: Addresses | None = None
    scenario: Text | None = None
    at: Duration | None = None
    client_config: FilePath | None = None
    timeout: Period = 20.0
    topics: Regex | None = None
    exclude_topics: Regex | None = None
    groups: Regex | None = None
    exclude_groups: Regex | None = None
    expect_groups: Regex | None = None
    interval: Period = 30.0
    state_dir: FilePath = Field(default_factory=_default_state_dir)
    max_pairs: Count = 20_000
    declared: Texts = ()
    compat: Exporters = ()
    downtime: Duration | None = None

    kafka: dict[str, Text] = Field(default_factory=dict, repr=False)
    owners: dict[str, OwnerSection] = Field(default_factory=dict)
    assume: AssumeSection = Field(default_factory=AssumeSection)
    readers: Readers = ()


def _entry(value: object) -> object:
    """A key without a value sets the top level's aside, where a setting can be left without one."""
    if not isinstance(value, dict):
        return {} if value is None else value
    required = {key for key, field in ClusterSettings.model_fields.items() if field.default is not None}
    kept = {key: each for key, each in value.items() if each is not None or key not in required}
    return {"kafka": {}} | kept if "kafka" in value else kept


def _cluster_name(name: str) -> str:
    if not (0 < len(name.encode()) <= 80 and name.isprintable() and name == name.strip()):
        raise ValueError("a cluster's name must be printable, of 1 to 80 bytes, and have no space around it")
    return name


ClusterName = Annotated[str, AfterValidator(_cluster_name)]


class Settings(ClusterSettings):
    listen: Listen = "127.0.0.1:9797"
    external_url: ExternalUrl | None = None
    web_config: FilePath | None = None
    speed: Speed | None = None
    until: Duration | None = None
    down: Spans = ()
    url: Annotated[SecretStr, BeforeValidator(str)] | None = None  # it may hold a password
    since: Duration | None = None
    owner: Text | None = None
    limit: Count | None = None

    base: Text | None = None
    before: Text | None = None
    values: Texts = ()
    var_file: Texts = ()
    new_only: bool = False
    baseline: FilePath | None = None
    write_baseline: FilePath | None = None
    cluster: Text | None = None
    show_info: bool = False
    allow_empty: bool = False

    format: Literal["table", "json", "sarif", "github", "junit", "markdown", "gitlab", "csv"] = "table"
    fail_on: Literal["never", "warning", "critical", "error"] = "never"
    log_level: LogLevel = "warning"
    log_format: Literal["logfmt", "json"] = "logfmt"
    config: FilePath | None = None

    clusters: dict[ClusterName, Annotated[ClusterSettings, BeforeValidator(_entry)]] = Field(default_factory=dict)

    @property
    def entry_name(self) -> str | None:
        """Set if these are the settings of one of `clusters`, whose results then carry its name."""
        return self.cluster if self.clusters else None

    def each_cluster(self) -> dict[str, "Settings"]:
        """`state_dir` stays that of the top level: see `own_state_dir`."""
        return {
            name: self.model_copy(
                update={key: getattr(entry, key) for key in entry.model_fields_set - {"state_dir"}}
                | {"cluster": name, "clusters": {name: entry}}
            )
            for name, entry in self.clusters.items()
        }

    def with_every_owner(self) -> "Settings":
        """Only to tell whether any cluster knows an owner's name."""
        owners = {name: owner for entry in (self, *self.clusters.values()) for name, owner in entry.owners.items()}
        return self.model_copy(update={"owners": owners})

    def entry_sets(self, key: str) -> bool:
        return self.entry_name is not None and key in self.clusters[self.entry_name].model_fields_set

    def own_state_dir(self) -> Path:
        if (name := self.entry_name) is None:
            return self.state_dir
        if self.entry_sets("state_dir"):
            return self.clusters[name].state_dir
        return self.state_dir / CLUSTERS_FOLDER / re.sub(r"^\.", "%2E", quote(name, safe=""))

    def contacts(self) -> dict[str, str]:
        return {name: " ".join(owner.contact.split()) for name, owner in self.owners.items() if owner.contact}

    def owner_map(self) -> Owners:
        return Owners(tuple(Owner(name, owner.groups, owner.topics) for name, owner in self.owners.items()))

    def command_config(self) -> str | None:
        """The file that printed commands name. Kafka's tools cannot read properties from the settings file."""
        return str(self.client_config.absolute()) if self.client_config else "client.properties" if self.kafka else None

    def known_owner(self, recorded: Iterable[str | None] = ()) -> str | None:
        """`recorded` are the owners in the ledger's rows. They are read only if the settings lack this one."""
        if self.owner is None or self.owner in self.owners:
            return self.owner
        if self.owner in (others := sorted(set(filter(None, recorded)) - self.owners.keys())):
            return self.owner
        also = f", and the ledger {', '.join(others)}" if others else ""
        raise UserError(
            f"there is no owner {self.owner!r}; the settings file has {', '.join(self.owners) or 'none'}{also}"
        )

    def loss_query(self, now: float) -> LossQuery:
        since = 0 if self.since is None else int(now - self.since)  # times in the ledger's JSON are whole seconds
        groups, topics = NameFilter(self.groups), NameFilter(self.topics)
        return LossQuery(since, groups, topics, self.owner, self.owner_map(), self.limit)

    def watch_options(self, *, one_shot: bool) -> WatchOptions:
        return WatchOptions(
            topics=NameFilter(self.topics, self.exclude_topics),
            groups=NameFilter(self.groups, self.exclude_groups),
            expect_groups=self.expect_groups,
            owners=self.owner_map(),
            assume=Assumptions(tuple(self.assume.topics.items()), self.assume.broker),
            readers=tuple(section.reader(self.timeout) for section in self.readers),
            cluster=self.entry_name,
            one_shot=one_shot,
            each_partition="kafka-lag-exporter" in self.compat and not one_shot,
            count_members="kafka-exporter" in self.compat,
        )
