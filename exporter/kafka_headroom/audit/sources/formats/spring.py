"""The topics that Spring Cloud Stream's Kafka binder provisions, from an application's properties or YAML."""

import re

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import below, flattened, name_of, setting_of, settings_of
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import DATA_KEYS, PARTITIONS, TopicDefinition

_PROVISIONED = re.compile(r"kafka\.bindings\.(.+?)\.(producer|consumer)\.topic\.")


def may_hold(text: str) -> bool:
    return "bindings" in text and "spring" in text and "topic" in text


def declares_topics(text: str) -> bool:
    return False


def read(document: Value, context: ReadContext) -> None:
    if not isinstance(document, Table):
        return
    stream = Table(document.path)
    for key, value in (written := below(flattened(document), "spring.cloud.stream.")).items():
        # Spring takes `partitionCount` for `partition-count`, and a key of a map in brackets.
        head, dot, last = key.replace("[", ".").replace("]", "").rpartition(".")
        stream.put(head + dot + re.sub(r"[A-Z]", lambda found: f"-{found[0].lower()}", last), value, written.where(key))
    # Unless it is told to, the binder leaves a topic that exists as it is.
    fixed = DATA_KEYS - {PARTITIONS} if stream.text("kafka.binder.auto-add-partitions") == "true" else DATA_KEYS
    fixed = fixed & {PARTITIONS} if stream.text("kafka.binder.auto-alter-topics") == "true" else fixed
    for binding, side in dict.fromkeys(found.groups() for key in stream if (found := _PROVISIONED.match(key))):
        topic, general = below(stream, f"kafka.bindings.{binding}.{side}.topic."), below(stream, f"bindings.{binding}.")
        destination = name_of(general.get("destination", binding))
        for name in destination.split(",") if destination else [None]:
            context.add(
                TopicDefinition(
                    name=name and name.strip(),
                    partitions=setting_of(general, "producer.partition-count"),
                    replication_factor=setting_of(topic, "replication-factor"),
                    configs=settings_of(below(topic, "properties.")),
                    location=general.where("destination") if "destination" in general else topic.where(min(topic)),
                    format="spring",
                    identity=binding,
                    conditional=True,  # profiles, and a producer and a consumer, may each state it
                    kept_on_removal=True,
                    creation_only=fixed,
                )
            )
