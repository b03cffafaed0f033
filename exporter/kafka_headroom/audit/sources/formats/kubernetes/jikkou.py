"""Jikkou's ConfigMaps, which topics refer to by name."""

from dataclasses import replace

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import name_of, settings_of
from kafka_headroom.audit.sources.syntax.values import Table
from kafka_headroom.model.audit.definition import TopicDefinition

CONFIG_MAP = "core.jikkou.io/ConfigMap"


def with_config_maps(topic: TopicDefinition, resource: Table, context: ReadContext) -> TopicDefinition:
    """A ConfigMap's values overwrite the topic's own."""
    references = resource.table("spec").get("configMapRefs")
    configs, complete = dict(topic.configs), topic.configs_complete
    for reference in references if isinstance(references, list) else [references]:
        data = context.nearest(CONFIG_MAP, name_of(reference) or "", resource.path)
        complete = complete and data is not None and not data.open
        if data is not None:
            configs.update(settings_of(data))
    return replace(topic, configs=configs, configs_complete=complete)
