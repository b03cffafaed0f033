"""The changes that a plan, a proposal or the live cluster gives."""

from collections.abc import Iterator, Mapping
from functools import partial

from kafka_headroom.audit.engine.inventory.declared import DeclaredInventory
from kafka_headroom.audit.engine.inventory.live import LiveInventory
from kafka_headroom.audit.engine.subjects.topics import Basis, Change, Topic
from kafka_headroom.model.audit.definition import Declared
from kafka_headroom.model.audit.live import Impact, LiveTopic
from kafka_headroom.model.cluster.topic_config import Limits, Source, TopicConfig


def against_live(after: Topic, live: LiveTopic, cluster: LiveInventory) -> Change:
    return Change(
        Basis.CLUSTER,
        cluster.topic(live, live.config),
        after,
        empty=live.is_empty,
        measure=lambda limits: cluster.cluster.qualified(cluster.cluster.impact(live.name, limits)),
        sample=partial(cluster.cluster.sample, live.name),
    )


def planned(declared: Declared, files: DeclaredInventory) -> Iterator[Change]:
    for plan in declared.planned:
        after = files.topic(plan.after) if plan.after else None
        destroyed = f"The plan {'replaces' if after else 'removes'} the topic" if plan.destroyed else ""
        yield Change(Basis.REVISION, files.topic(plan.before), after, destroyed)


def observed(cluster: LiveInventory) -> Iterator[Change]:
    for topic in cluster.topics:
        if topic.live and (seen := topic.live.change):
            yield Change(
                Basis.OBSERVED,
                cluster.topic(topic.live, seen.before),
                topic,
                empty=seen.was_empty,
                measure=partial(_recorded_impact, cluster.cluster.qualified(seen.impact)),
                sample=partial(cluster.cluster.sample, topic.live.name),
            )


def _recorded_impact(impact: Impact | None, limits: Limits) -> Impact | None:
    return impact


def config_with(cluster: LiveInventory, config: TopicConfig, changes: Mapping[str, str | None]) -> TopicConfig:
    values, sources = dict(config.values), dict(config.sources)
    for key, text in changes.items():
        sources[key] = Source.BROKER if text is None else Source.TOPIC
        if text is None and (inherited := cluster.without_override(config, key)):
            text = inherited.text
        if text is None:
            values.pop(key, None)
        else:
            values[key] = text
    beneath = {key: cluster.without_override(config, key) for key, source in sources.items() if source is Source.TOPIC}
    return TopicConfig(values, sources, {key: value.text for key, value in beneath.items() if value and value.text})
