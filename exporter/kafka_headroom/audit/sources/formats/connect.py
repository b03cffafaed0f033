"""The topics that Kafka Connect creates for a source connector, from its `topic.creation.*` settings."""

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import below, name_of, settings_of
from kafka_headroom.audit.sources.syntax.values import Value, tables_in
from kafka_headroom.model.audit.definition import DATA_KEYS, TopicDefinition

_DEFAULT = "topic.creation.default."


def may_hold(text: str) -> bool:
    return _DEFAULT in text


def declares_topics(text: str) -> bool:
    return False  # Connect changes no topic that exists, so a broken file hides nothing


def read(document: Value, context: ReadContext) -> None:
    for config in tables_in(document):
        if not (defaults := below(config, _DEFAULT)):
            continue
        groups = [name.strip() for name in (config.text("topic.creation.groups") or "").split(",") if name.strip()]
        for group in dict.fromkeys(["default", *groups]):
            own = below(config, f"topic.creation.{group}.")
            settings = settings_of(defaults) | settings_of(own)
            for pattern in ("include", "exclude"):
                settings.pop(pattern, None)
            context.add(
                TopicDefinition(
                    name=None if groups else name_of(config.get("topic") or config.get("kafka.topic")),
                    partitions=settings.pop("partitions", None),
                    replication_factor=settings.pop("replication.factor", None),
                    configs=settings,
                    location=own.where(next(iter(own), "")),
                    format="connect",
                    identity=f"topic.creation.{group}",
                    conditional=True,
                    kept_on_removal=True,
                    creation_only=DATA_KEYS,
                )
            )
