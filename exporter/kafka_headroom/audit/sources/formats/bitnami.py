"""Values for Bitnami's Kafka chart, at the top or nested under a parent chart's keys."""

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import config_fields, has_keys, name_of, setting_of
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import TopicDefinition

_DEEPEST_SUBCHART = 4


def may_hold(text: str) -> bool:
    return has_keys(text, "provisioning", "topics", "name")


declares_topics = may_hold


def read(document: Value, context: ReadContext, depth: int = 0) -> None:
    if not isinstance(document, Table) or depth > _DEEPEST_SUBCHART or _is_off(document):
        return
    provisioning = document.table("provisioning")
    for topic in [] if _is_off(provisioning) else provisioning.tables("topics"):
        if "name" not in topic:
            continue
        context.add(
            TopicDefinition(
                name=name_of(topic["name"]),
                partitions=setting_of(topic, "partitions") or setting_of(provisioning, "numPartitions"),
                replication_factor=setting_of(topic, "replicationFactor")
                or setting_of(provisioning, "replicationFactor"),
                location=topic.location,
                format="bitnami",
                # Without `enabled`, another values file decides.
                conditional=topic.conditional or provisioning.get("enabled") is not True,
                kept_on_removal=True,
                **config_fields(topic, "config"),
            )
        )
    for key, child in document.items():
        if key != "valuesObject":  # which the reader of Argo CD's files hands over
            read(child, context, depth + 1)


def _is_off(values: Table) -> bool:
    return (values.text("enabled") or "").lower() in ("false", "no", "off")
