"""Where each operator's custom resource keeps a topic."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from kafka_headroom.audit.sources.formats.kubernetes import nais
from kafka_headroom.audit.sources.settings import Rename, from_snake_case
from kafka_headroom.audit.sources.syntax.values import Table

KeyPath = tuple[str, ...]


@dataclass(frozen=True)
class TopicKind:
    format: str
    kind: str
    name: KeyPath  # `metadata.name` stands in where this is unset
    partitions: KeyPath
    replication_factor: KeyPath
    configs: KeyPath
    cluster: KeyPath
    keeps_data: Callable[[Table], bool] = lambda _: False  # when the resource is deleted
    rename: Rename | None = None
    defaults: Mapping[str, str] = field(default_factory=dict)


def annotation(resource: Table, key: str) -> str:
    metadata = resource.table("metadata")
    return (metadata.table("annotations").text(key) or "") if "annotations" in metadata else ""


def _crossplane_keeps_data(resource: Table) -> bool:
    spec = resource.table("spec")
    policies = spec.get("managementPolicies")
    may_not_delete = isinstance(policies, list) and "*" not in policies and "Delete" not in policies
    return may_not_delete or spec.text("deletionPolicy") == "Orphan"


def _aiven_keeps_data(resource: Table) -> bool:
    protected = resource.table("spec").text("termination_protection") == "true"
    return protected or annotation(resource, "controllers.aiven.io/deletion-policy") == "Orphan"


_CROSSPLANE = TopicKind(
    "crossplane",
    "Topic",
    name=("metadata", "annotations", "crossplane.io/external-name"),
    partitions=("spec", "forProvider", "partitions"),
    replication_factor=("spec", "forProvider", "replicationFactor"),
    configs=("spec", "forProvider", "config"),
    cluster=("spec", "providerConfigRef", "name"),
    keeps_data=_crossplane_keeps_data,
)

# By API group, since five products call their kind KafkaTopic.
TOPIC_KINDS = {
    "kafka.strimzi.io": TopicKind(
        "strimzi",
        "KafkaTopic",
        name=("spec", "topicName"),
        partitions=("spec", "partitions"),
        replication_factor=("spec", "replicas"),
        configs=("spec", "config"),
        cluster=("metadata", "labels", "strimzi.io/cluster"),
        keeps_data=lambda resource: annotation(resource, "strimzi.io/managed") == "false",
    ),
    "kafka.nais.io": TopicKind(
        "nais",
        "Topic",
        name=(),
        partitions=("spec", "config", "partitions"),
        replication_factor=("spec", "config", "replication"),
        configs=("spec", "config"),
        cluster=("spec", "pool"),
        keeps_data=lambda resource: annotation(resource, "kafka.nais.io/removeDataWhenResourceIsDeleted") != "true",
        rename=nais.rename,
        defaults=nais.DEFAULTS,
    ),
    "platform.confluent.io": TopicKind(
        "cfk",
        "KafkaTopic",
        name=("spec", "name"),
        partitions=("spec", "partitionCount"),
        replication_factor=("spec", "replicas"),
        configs=("spec", "configs"),
        cluster=("spec", "kafkaClusterRef", "name"),
    ),
    "aiven.io": TopicKind(
        "aiven-operator",
        "KafkaTopic",
        name=("spec", "topicName"),
        partitions=("spec", "partitions"),
        replication_factor=("spec", "replication"),
        configs=("spec", "config"),
        cluster=("spec", "serviceName"),
        keeps_data=_aiven_keeps_data,
        rename=from_snake_case,
    ),
    "cluster.redpanda.com": TopicKind(
        "redpanda",
        "Topic",
        name=("spec", "overwriteTopicName"),
        partitions=("spec", "partitions"),
        replication_factor=("spec", "replicationFactor"),
        configs=("spec", "additionalConfig"),
        cluster=("spec", "cluster", "clusterRef", "name"),
    ),
    "topic.kafka.crossplane.io": _CROSSPLANE,
    "topic.kafka.m.crossplane.io": _CROSSPLANE,
    "kafka.banzaicloud.io": TopicKind(
        "koperator",
        "KafkaTopic",
        name=("spec", "name"),
        partitions=("spec", "partitions"),
        replication_factor=("spec", "replicationFactor"),
        configs=("spec", "config"),
        cluster=("spec", "clusterRef", "name"),
    ),
    "kafka.jikkou.io": TopicKind(
        "jikkou",
        "KafkaTopic",
        name=(),
        partitions=("spec", "partitions"),
        replication_factor=("spec", "replicas"),
        configs=("spec", "configs"),
        cluster=(),
        keeps_data=lambda _: True,
    ),
}

_CONDUKTOR = TopicKind(
    "conduktor",
    "Topic",
    name=(),
    partitions=("spec", "partitions"),
    replication_factor=("spec", "replicationFactor"),
    configs=("spec", "configs"),
    cluster=("metadata", "cluster"),
    keeps_data=lambda _: True,
)
# These only look like Kubernetes resources, and have no group of their own.
UNGROUPED_KINDS = {"kafka": _CONDUKTOR, "v2": _CONDUKTOR, "v1": replace(_CONDUKTOR, format="ns4kafka")}
