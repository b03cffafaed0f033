"""Broker defaults in Strimzi's and Confluent's `Kafka` resources, and in a ConfigMap that holds server.properties."""

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.tree import folder_of
from kafka_headroom.audit.sources.formats import server_properties
from kafka_headroom.audit.sources.settings import literal_setting, name_of, settings_of, whole_number, without_secrets
from kafka_headroom.audit.sources.syntax.values import Table
from kafka_headroom.model.audit.definition import BrokerDefinition

_NODE_POOL = "kafka.strimzi.io/KafkaNodePool"


def read(group: str, kind: str, resource: Table, context: ReadContext) -> None:
    match group, kind:
        case "kafka.strimzi.io", "Kafka":
            context.postponed.append(lambda: context.declared.brokers.append(_strimzi(resource, context)))
        case "kafka.strimzi.io", "KafkaNodePool":
            cluster = name_of(resource.table("metadata", "labels").get("strimzi.io/cluster"))
            context.register(_NODE_POOL, cluster or "", resource)
        case "platform.confluent.io", "Kafka":
            context.declared.brokers.append(_confluent(resource, context))
        case "v1", "ConfigMap":
            data = resource.table("data")
            for key in data:
                if key.endswith("server.properties") and (text := data.text(key)):
                    server_properties.read(text, data.path, context, data.where(key).line + 1)


def _strimzi(resource: Table, context: ReadContext) -> BrokerDefinition:
    cluster, kafka = name_of(resource.table("metadata").get("name")), resource.table("spec", "kafka")
    pools = context.named.get((_NODE_POOL, cluster or "?"), [])
    own = [pool for pool in pools if pool.path == resource.path]
    pools = own or [pool for pool in pools if folder_of(pool.path) == folder_of(resource.path)]
    return BrokerDefinition(
        settings=without_secrets(settings_of(kafka.table("config"))),
        location=resource.location,
        cluster=cluster,
        broker_count=_brokers_in(pools) if pools else whole_number(kafka.get("replicas")),
        kafka_version=name_of(kafka.get("version")),
    )


def _brokers_in(pools: list[Table]) -> int | None:
    total = 0
    for spec in (pool.table("spec") for pool in pools):
        roles, replicas = spec.get("roles"), whole_number(spec.get("replicas"))
        if not isinstance(roles, list) or replicas is None:
            return None
        total += replicas if "broker" in roles else 0
    return total or None


def _confluent(resource: Table, context: ReadContext) -> BrokerDefinition:
    overrides, settings = resource.table("spec", "configOverrides"), {}
    pairs = overrides.get("server")
    for pair in pairs if isinstance(pairs, list) else ():
        if isinstance(pair, str) and "=" in pair:
            key, _, value = (part.strip() for part in pair.partition("="))
            settings[key] = literal_setting(value, context.find(key, overrides.where("server")))
    return BrokerDefinition(
        settings=without_secrets(settings),
        location=resource.location,
        cluster=name_of(resource.table("metadata").get("name")),
        broker_count=whole_number(resource.table("spec").get("replicas")),
    )
