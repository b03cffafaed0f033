"""`AWS::MSK::Topic` in a CloudFormation template."""

from base64 import b64decode

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats import server_properties
from kafka_headroom.audit.sources.settings import config_fields, from_json, name_of, setting_of
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Value
from kafka_headroom.model.audit.definition import TopicDefinition
from kafka_headroom.text.decoding import decode

_TYPE = "AWS::MSK::Topic"


def may_hold(text: str) -> bool:
    return _TYPE in text


declares_topics = may_hold


def read(document: Value, context: ReadContext) -> None:
    resources = document.table("Resources") if isinstance(document, Table) else Table()
    for name in (name for name in resources if resources.table(name).get("Type") == _TYPE):
        resource, properties = resources.table(name), resources.table(name, "Properties")
        configs = _configs(properties)
        properties.update({key: UNKNOWN for key, value in properties.items() if isinstance(value, Table)})  # functions
        properties["Configs"] = configs
        context.judged_lines.add(resources.where(name))
        context.add(
            TopicDefinition(
                name=name_of(properties.get("TopicName")),
                cluster=name_of(properties.get("ClusterArn")),
                partitions=setting_of(properties, "PartitionCount"),
                replication_factor=setting_of(properties, "ReplicationFactor"),
                location=resources.where(name),
                format="cloudformation",
                identity=name,
                addressed=True,
                conditional="Condition" in resource,
                kept_on_removal=(resource.text("DeletionPolicy") or "").startswith("Retain"),
                **config_fields(properties, "Configs"),
            )
        )


def _configs(properties: Table) -> Value:
    """They are properties or JSON, in Base64."""
    value, place = properties.get("Configs"), properties.where("Configs")
    try:
        text = decode(b64decode(value, validate=True)) if isinstance(value, str) else None
    except ValueError:
        return UNKNOWN
    text = text or properties.table("Configs").text("Fn::Base64")
    if text is None:
        return value and UNKNOWN
    table = from_json(text, place) if text.lstrip().startswith("{") else server_properties.as_table(text, place.path)
    if isinstance(table, Table):
        table.places = dict.fromkeys(table, place)
    return table
