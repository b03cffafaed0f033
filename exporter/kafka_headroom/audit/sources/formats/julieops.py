"""JulieOps descriptors, and the plans that fill in their settings."""

from functools import partial

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import config_fields, has_keys, name_of, settings_of
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import Setting, TopicDefinition

_PLAN = "julieops/plan"


def may_hold(text: str) -> bool:
    return declares_topics(text) or has_keys(text, "plans", "config")


def declares_topics(text: str) -> bool:
    return has_keys(text, "projects", "context", "topics")


def read(document: Value, context: ReadContext) -> None:
    if not isinstance(document, Table):
        return
    plans = document.table("plans")
    for name in plans:
        context.register(_PLAN, name, plans.table(name, "config"))
    if "context" not in document or "projects" not in document:
        return
    others = [
        value for key, value in document.items() if key != "context" and not isinstance(value, Table | list | None)
    ]
    for project in document.tables("projects"):
        for topic in project.tables("topics"):
            parts = [document["context"], *others, project.get("name"), topic.get("name")]
            parts += [topic["dataType"]] if topic.get("dataType") else []
            context.postponed.append(partial(_read_topic, topic, parts, context))
    for topic in document.tables("special_topics"):
        context.postponed.append(partial(_read_topic, topic, [topic.get("name")], context))


def _read_topic(topic: Table, name_parts: list[Value], context: ReadContext) -> None:
    fields = config_fields(topic, "config")
    configs = fields.pop("configs")
    if topic.get("plan") is not None:
        plan = context.nearest(_PLAN, name_of(topic["plan"]) or "", topic.path)
        if plan is None:
            fields["configs_complete"] = False
        else:
            configs = settings_of(plan) | configs
    unstated = None if fields.get("configs_complete", True) else Setting(None, topic.location)
    names = [name_of(part) for part in name_parts]
    context.add(
        TopicDefinition(
            name=None if None in names else ".".join(filter(None, names)),
            partitions=configs.pop("num.partitions", unstated),
            replication_factor=configs.pop("replication.factor", unstated),
            configs=configs,
            location=topic.location,
            format="julieops",
            conditional=topic.conditional,
            kept_on_removal=True,
            **fields,
        )
    )
