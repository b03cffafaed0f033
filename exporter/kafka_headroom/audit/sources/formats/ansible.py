"""Tasks that use Ansible's Kafka modules: `kafka_topic`, `kafka_topics` and `kafka_lib`."""

import re

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats.documents import unknown_topic
from kafka_headroom.audit.sources.settings import config_fields, name_of, setting_of
from kafka_headroom.audit.sources.syntax.values import Table, Value, tables_in
from kafka_headroom.model.audit.definition import Location, TopicDefinition

_MODULE = re.compile(r"(?:\w+\.\w+\.)?kafka_(?:topics?|lib)")


def may_hold(text: str) -> bool:
    return "kafka_" in text and re.search(r"kafka_(?:topics?|lib):", text) is not None


def declares_topics(text: str) -> bool:
    return may_hold(text) and "replica_factor" in text


def read(document: Value, context: ReadContext) -> None:
    for task in tables_in(document) if isinstance(document, list) else ():
        for key in filter(_MODULE.fullmatch, task):
            arguments = task.table(key)
            prunes = arguments.text("mark_others_as_absent") in ("true", "True", "yes")
            for topic in arguments.tables("topics"):
                _read_topic(topic, topic.location, prunes, context)
            if "topics" in arguments and not isinstance(arguments["topics"], list):
                context.add(unknown_topic(arguments.where("topics")))
            if "name" in arguments and arguments.get("resource", "topic") == "topic":
                _read_topic(arguments, task.location, prunes, context)


def _read_topic(arguments: Table, location: Location, prunes: bool, context: ReadContext) -> None:
    topic = TopicDefinition(
        name=name_of(arguments.get("name")),
        partitions=setting_of(arguments, "partitions"),
        replication_factor=setting_of(arguments, "replica_factor"),
        location=location,
        format="ansible",
        kept_on_removal=not prunes,
        **config_fields(arguments, "options"),
    )
    (context.declared.deletions if arguments.get("state") == "absent" else context.declared.topics).append(topic)
