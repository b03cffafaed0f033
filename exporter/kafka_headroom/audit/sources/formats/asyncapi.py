"""The Kafka bindings of AsyncAPI channels, in the standard form and in SpecMesh's."""

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import config_fields, has_keys, name_of, setting_of
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import TopicDefinition

_TOPIC_KEYS = ("topic", "partitions", "replicas", "topicConfiguration", "configs")
_SPECMESH_SCOPES = ("_public", "_protected", "_private")


def may_hold(text: str) -> bool:
    return has_keys(text, "channels", "bindings", "kafka")


def declares_topics(text: str) -> bool:
    return may_hold(text) and any(has_keys(text, key) for key in ("partitions", "topicConfiguration"))


def read(document: Value, context: ReadContext) -> None:
    if not isinstance(document, Table):
        return
    channels = document.table("channels")
    for key in channels:
        channel = _followed(channels.table(key), document)
        binding = _followed(_followed(channel.table("bindings"), document).table("kafka"), document)
        if any(name in binding for name in _TOPIC_KEYS):
            context.add(
                TopicDefinition(
                    name=_name(key, channel, binding, document),
                    partitions=setting_of(binding, "partitions"),
                    replication_factor=setting_of(binding, "replicas"),
                    location=channels.where(key),
                    format="asyncapi",
                    kept_on_removal=True,
                    **config_fields(binding, "configs" if "configs" in binding else "topicConfiguration"),
                )
            )


def _followed(table: Table, document: Table) -> Table:
    reference = table.text("$ref") or ""
    if not reference.startswith("#/"):
        return table
    return document.table(*(part.replace("~1", "/").replace("~0", "~") for part in reference[2:].split("/")))


def _name(key: str, channel: Table, binding: Table, document: Table) -> str | None:
    if "topic" in binding:
        return name_of(binding["topic"])
    address, domain = name_of(channel.get("address", key)), document.text("id") or ""
    if address is None or "/" in address:  # a path: some tool of the team's makes the name from it
        return None
    if domain.startswith("urn:") and address.startswith(_SPECMESH_SCOPES):
        return f"{domain.removeprefix('urn:').replace(':', '.')}.{address}"
    return address
