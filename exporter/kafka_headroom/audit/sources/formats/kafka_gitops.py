"""kafka-gitops state files. They have no identifying key, so they are recognised by their structure."""

import re

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import config_fields, has_keys, name_of, setting_of
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import TopicDefinition

_SECTIONS = frozenset({"settings", "topics", "services", "users", "customServiceAcls", "customUserAcls"})
_TOPIC_KEYS = frozenset({"partitions", "replication", "configs"})
_TOP_LEVEL_KEY = re.compile(r"^([\w-]+):", re.MULTILINE)


def may_hold(text: str) -> bool:
    return has_keys(text, "partitions", "topics")


def declares_topics(text: str) -> bool:
    sections = set(_TOP_LEVEL_KEY.findall(text))
    return "topics" in sections and sections <= _SECTIONS and has_keys(text, "partitions", "replication")


def read(document: Value, context: ReadContext) -> None:
    if not isinstance(document, Table) or not document.keys() <= _SECTIONS:
        return
    topics = document.get("topics")
    if not isinstance(topics, Table):
        return
    # Half is enough, so that one mistyped key does not hide the file.
    fitting = sum("partitions" in topics.table(name) and topics.table(name).keys() <= _TOPIC_KEYS for name in topics)
    if 2 * fitting < len(topics):
        return
    default_replication = setting_of(document.table("settings", "topics", "defaults"), "replication")
    for name in topics:
        topic = topics.table(name)
        context.add(
            TopicDefinition(
                name=name_of(name),
                partitions=setting_of(topic, "partitions"),
                replication_factor=setting_of(topic, "replication") or default_replication,
                location=topics.where(name),
                format="kafka-gitops",
                **config_fields(topic, "configs"),
            )
        )
