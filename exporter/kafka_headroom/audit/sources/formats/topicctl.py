"""topicctl's topic files."""

import re
from dataclasses import replace

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import config_fields, has_keys, in_milliseconds, name_of, setting_of
from kafka_headroom.audit.sources.syntax.values import Table, Value
from kafka_headroom.model.audit.definition import TopicDefinition
from kafka_headroom.text.units import MINUTE


def may_hold(text: str) -> bool:
    return has_keys(text, "meta", "partitions", "spec", "cluster")


def declares_topics(text: str) -> bool:
    return may_hold(text) and re.search(r"^meta:", text, re.MULTILINE) is not None


def read(document: Value, context: ReadContext) -> None:
    if not isinstance(document, Table):
        return
    meta, spec = document.table("meta"), document.table("spec")
    if not ("name" in meta and "cluster" in meta and "partitions" in spec):
        return
    fields = config_fields(spec, "settings")
    minutes = setting_of(spec, "retentionMinutes")
    if minutes and minutes.value != "0":
        if minutes.value and minutes.value.startswith("-"):
            conflict = "topicctl refuses a negative `retentionMinutes`; to keep all, set `retention.ms: -1` instead."
        elif minutes.value and "retention.ms" in fields["configs"]:
            conflict = "topicctl refuses `retentionMinutes` together with `retention.ms`; keep one."
        else:
            conflict = ""
            retention = replace(in_milliseconds(minutes, MINUTE * 1000), written_key="retentionMinutes")
            fields["configs"].setdefault("retention.ms", retention)
            fields["configs_opaque"] = False
        if conflict:
            fields.setdefault("conflicts", []).append((conflict, spec.where("retentionMinutes")))
    context.add(
        TopicDefinition(
            name=name_of(meta["name"]),
            cluster=name_of(meta["cluster"]),
            partitions=setting_of(spec, "partitions"),
            replication_factor=setting_of(spec, "replicationFactor"),
            location=document.location,
            format="topicctl",
            conditional=document.conditional,
            kept_on_removal=True,
            **fields,
        )
    )
