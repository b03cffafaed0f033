"""Where each provider's resource keeps a topic. The same table serves source files and plans."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from kafka_headroom.audit.sources.formats.kubernetes import resources as kubernetes
from kafka_headroom.audit.sources.formats.kubernetes.kinds import KeyPath
from kafka_headroom.audit.sources.settings import (
    Rename,
    config_fields,
    from_json,
    from_snake_case,
    in_milliseconds,
    name_of,
    setting_at,
    settings_of,
    value_at,
)
from kafka_headroom.audit.sources.syntax.values import Table, Unknown, Value
from kafka_headroom.model.audit.definition import DATA_KEYS, PARTITIONS, BrokerDefinition, Setting, TopicDefinition
from kafka_headroom.text.units import HOUR

SUFFIXES = (".tf", ".tofu", ".tf.json")
_ID_ATTRIBUTE = re.compile(r"(.+\..+)\.(?:id|arn|cluster_id|service_name|cluster_api_url)$")
_ENUM_PREFIX = re.compile(r"^(?:CLEANUP_POLICY|COMPRESSION_TYPE)_")


def _from_block(key: str, setting: Setting) -> tuple[str, Setting] | None:
    """Providers with a typed block spell keys with underscores, and some spell values their own way."""
    if setting.value == "":
        return None
    if setting.value and _ENUM_PREFIX.match(setting.value):
        setting = replace(setting, value=_ENUM_PREFIX.sub("", setting.value).lower())
    if key == "cleanup_policy" and setting.value in ("compact_and_delete", "compact_delete"):
        setting = replace(setting, value="compact,delete")
    return from_snake_case(key, setting)


@dataclass(frozen=True)
class TopicResource:
    name: KeyPath = ("name",)
    partitions: KeyPath = ("partitions",)
    replication_factor: KeyPath = ("replication_factor",)
    configs: tuple[KeyPath, ...] = (("config",),)  # the first that is set; none if its settings are not read
    cluster: KeyPath = ("cluster_id",)
    rename: Rename | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)  # of the resource itself, and the settings they are

    @cached_property
    def keys(self) -> frozenset[str]:
        paths = (self.name, self.partitions, self.replication_factor, self.cluster, *self.configs)
        return frozenset(path[0] for path in paths if path).union(self.arguments)


_INSTACLUSTR = TopicResource(name=("topic",), configs=())
_IONOS = TopicResource(
    partitions=("number_of_partitions",),
    configs=(),
    arguments={"retention_time": "retention.ms", "segment_bytes": "segment.bytes"},
)
TOPIC_RESOURCES = {
    "kafka_topic": TopicResource(configs=(("config",), ("configuration",), ("config_entries",)), cluster=("provider",)),
    "confluent_kafka_topic": TopicResource(
        name=("topic_name",), partitions=("partitions_count",), replication_factor=(), cluster=("kafka_cluster", "id")
    ),
    "aiven_kafka_topic": TopicResource(
        name=("topic_name",),
        replication_factor=("replication",),
        cluster=("service_name",),
        rename=_from_block,
        arguments={
            "retention_hours": "retention.ms",
            "retention_bytes": "retention.bytes",
            "cleanup_policy": "cleanup.policy",
            "minimum_in_sync_replicas": "min.insync.replicas",
        },
    ),
    "aws_msk_topic": TopicResource(partitions=("partition_count",), configs=(("configs",),), cluster=("cluster_arn",)),
    "redpanda_topic": TopicResource(
        partitions=("partition_count",), configs=(("configuration",),), cluster=("cluster_api_url",)
    ),
    "google_managed_kafka_topic": TopicResource(
        name=("topic_id",), partitions=("partition_count",), configs=(("configs",),), cluster=("cluster",)
    ),
    "yandex_mdb_kafka_topic": TopicResource(configs=(("topic_config",),), rename=_from_block),
    "conduktor_console_topic_v2": TopicResource(
        partitions=("spec", "partitions"),
        replication_factor=("spec", "replication_factor"),
        configs=(("spec", "configs"),),
        cluster=("cluster",),
    ),
    "digitalocean_database_kafka_topic": TopicResource(partitions=("partition_count",), rename=_from_block),
    "ionoscloud_kafka_topic": _IONOS,
    "ionoscloud_kafka_cluster_topic": _IONOS,
    "instaclustr_kafka_topic_v2": _INSTACLUSTR,
    "instaclustr_kafka_topic_v3": _INSTACLUSTR,
    "herokux_kafka_topic": TopicResource(configs=(), cluster=("kafka_id",)),
}
MANIFEST_RESOURCES = {"kubernetes_manifest": "manifest", "kubectl_manifest": "yaml_body"}
SERVICE_RESOURCE = "aiven_kafka"
SERVICE_KEYS = ("service_name", "kafka_user_config")

_TYPES = "|".join([*TOPIC_RESOURCES, SERVICE_RESOURCE])
_DECLARATION = re.compile(rf'^[ \t]*resource\s+"?(?:{_TYPES})\b', re.MULTILINE)
_IN_JSON = re.compile(rf'"(?:{_TYPES})"\s*:')


def may_hold(text: str) -> bool:
    """Whether HCL may have a resource that is read here."""
    if "resource" not in text:
        return False
    declares = _DECLARATION.search(text) or ('"resource"' in text and _IN_JSON.search(text))
    return bool(declares) or ("_manifest" in text and "Topic" in text and kubernetes.may_hold(text))


def topic_of(resource_type: str, arguments: Table, **fields: Any) -> TopicDefinition | None:
    """`fields` are those of the definition that the arguments do not give."""
    if resource_type in MANIFEST_RESOURCES:
        topic = kubernetes.topic_of(arguments.get(MANIFEST_RESOURCES[resource_type]))
        return topic and replace(topic, **fields)
    resource = TOPIC_RESOURCES[resource_type]
    return TopicDefinition(
        name=name_of(value_at(arguments, resource.name)),
        cluster=_cluster(value_at(arguments, resource.cluster)),
        partitions=setting_at(arguments, resource.partitions),
        replication_factor=setting_at(arguments, resource.replication_factor),
        recreated_on_partition_cut=True,
        redpanda=resource_type == "redpanda_topic",
        **_config_fields(resource, arguments),
        **fields,
    )


def ignored_keys(resource_type: str, paths: Sequence[KeyPath]) -> frozenset[str]:
    """The settings that these entries of `ignore_changes` cover."""
    resource = TOPIC_RESOURCES.get(resource_type)
    if ("all",) in paths or resource is None:
        return DATA_KEYS if ("all",) in paths else frozenset()
    covered = {resource.partitions: PARTITIONS} | {(argument,): key for argument, key in resource.arguments.items()}
    for key in DATA_KEYS - {PARTITIONS}:
        covered |= {(*path, key.replace(".", "_") if resource.rename else key): key for path in resource.configs}
    plain = [tuple(step for step in path if step != "0") for path in paths]
    return DATA_KEYS & {
        key for path, key in covered.items() if any(each and path[: len(each)] == each for each in plain)
    }


def broker_of(arguments: Table, address: str) -> BrokerDefinition:
    config = arguments.table("kafka_user_config")
    service = arguments.get("service_name")
    return BrokerDefinition(
        settings=settings_of(config.table("kafka"), _from_block),
        location=arguments.location,
        cluster=_cluster(service) or address,
        kafka_version=name_of(config.get("kafka_version")),
    )


def _config_fields(resource: TopicResource, arguments: Table) -> dict[str, Any]:
    fields: dict[str, Any] = {"configs": {}, "configs_complete": False}
    if resource.configs:
        path = next((path for path in resource.configs if value_at(arguments, path)), resource.configs[0])
        parent = arguments.table(*path[:-1])
        if isinstance(text := parent.get(path[-1]), str) and text.lstrip().startswith("{"):  # as MSK takes them
            parent[path[-1]] = from_json(text, parent.where(path[-1]))
        fields = config_fields(parent, path[-1], resource.rename)
    for argument, key in resource.arguments.items():
        if (setting := setting_at(arguments, (argument,))) and setting.value != "":
            setting = in_milliseconds(setting, HOUR * 1000) if argument.endswith("_hours") else setting
            fields["configs"].setdefault(key, replace(setting, written_key=argument))
            fields["configs_opaque"] = False
    return fields


def _cluster(value: Value) -> str | None:
    """A cluster whose id only Terraform will learn goes by the reference to it."""
    if isinstance(value, Unknown):
        return name_of(_ID_ATTRIBUTE.sub(r"\1", value.hint)) or None
    return name_of(value) or None
