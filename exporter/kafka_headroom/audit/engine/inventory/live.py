"""A running cluster's topics and brokers, made ready for the checks."""

from collections.abc import Hashable
from functools import cached_property, partial

from kafka_headroom.audit.engine.options import PathRule, Role
from kafka_headroom.audit.engine.subjects.roles import role_of
from kafka_headroom.audit.engine.subjects.scope import ASSUMED, Scope, inherited_from, least_version
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Broker, Topic
from kafka_headroom.audit.engine.subjects.values import PARTITIONS, REPLICAS, Origin, Value
from kafka_headroom.model.audit.definition import Setting, TopicDefinition
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig

STREAMS_ROLES = (Role.CHANGELOG, Role.REPARTITION)
FROM_BROKER = "is the broker's default"
_HIDDEN = TopicConfig({})


class LiveInventory:
    def __init__(self, cluster: LiveCluster, rule: PathRule) -> None:
        self.cluster = cluster
        broker = next(iter(cluster.broker_configs.values()), {})
        self.defaults = inherited_from({key: Setting(text) for key, text in broker.items()}, "on the broker")
        self.scope = Scope(
            cluster=rule.cluster,
            rule=rule,
            defaults=ASSUMED | inherited_from(declared_defaults(rule), "in the settings file"),
            single_broker=cluster.broker_count == 1,
            kafka_version=rule.kafka_version,
            kafka_at_least=rule.kafka_version or least_version(broker),
        )
        self.by_name = {topic.name: topic for topic in cluster.topics}
        self._contents: dict[int, tuple[TopicConfig, int]] = {}  # holds each config, so that its id stays its own
        self._numbers: dict[Hashable, int] = {}
        self._alike: dict[Hashable, tuple[Settings, dict[str, Setting], Setting, Setting]] = {}

    @cached_property
    def topics(self) -> list[Topic]:
        return [self.topic(topic, topic.config) for topic in self.cluster.topics]

    def brokers(self, topics: list[Topic]) -> list[Broker]:
        return [
            Broker(f"Broker {node}", {key: Setting(text) for key, text in settings.items()}, self.scope, topics)
            for node, settings in self.cluster.broker_configs.items()
        ]

    def sharing_key(self, live: LiveTopic, config: TopicConfig | None = None) -> Hashable:
        """A key that is equal for topics with the same counts and configs, so that they can share one Settings."""
        config = config or live.config or _HIDDEN
        if id(config) not in self._contents:
            content = tuple(tuple(part.items()) for part in (config.values, config.sources, config.inherited))
            self._contents[id(config)] = config, self._numbers.setdefault(content, len(self._numbers))
        return self._contents[id(config)][1], live.partitions, live.replication_factor

    def topic(self, live: LiveTopic, config: TopicConfig | None) -> Topic:
        """The live topic as it is, was or would be under `config`."""
        role = role_of(live.name, self.scope.rule.roles)
        shown = config or _HIDDEN
        key = self.sharing_key(live, shown), role.role
        if key not in self._alike:
            partitions, replicas = str(live.partitions), str(live.replication_factor)
            settings = Settings(
                own={**shown.overrides, PARTITIONS: partitions, REPLICAS: replicas},
                layers=(partial(_inherited, shown), self.scope.defaults.get),
                scope=self.scope,
                streams=role.role in STREAMS_ROLES,
                changelog=role.role is Role.CHANGELOG,
                live=True,
                complete=config is not None,
            )
            overrides = {name: Setting(text) for name, text in shown.overrides.items()}
            self._alike[key] = settings, overrides, Setting(partitions), Setting(replicas)
        settings, overrides, partition_count, replica_count = self._alike[key]
        definition = TopicDefinition(
            live.name, self.scope.cluster, partition_count, replica_count, overrides, config is not None, config is None
        )
        return Topic(definition, settings, role, live=live, cluster=self.cluster)

    def without_override(self, config: TopicConfig | None, key: str) -> Value | None:
        """What the broker would give a topic that did not set this itself."""
        return (config and _inherited(config, key)) or self.defaults.get(key)


def declared_defaults(rule: PathRule) -> dict[str, Setting]:
    return {key: Setting(text) for key, text in rule.broker_defaults.items()}


def _inherited(config: TopicConfig, key: str) -> Value | None:
    if key in config.inherited:
        return Value(config.inherited[key], Origin.INHERITED, FROM_BROKER)
    source = config.sources.get(key)
    if key not in config.values or source is Source.TOPIC:
        return None
    whence = "comes from `assume` in the settings file" if source is Source.ASSUMED else FROM_BROKER
    return Value(config.values[key], Origin.INHERITED, whence)
