"""The topics and brokers that files declare, made ready for the checks."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from kafka_headroom.audit.engine.inventory.live import STREAMS_ROLES, LiveInventory, declared_defaults
from kafka_headroom.audit.engine.inventory.nearest_brokers import (
    PlacedBroker,
    agreed_defaults,
    disputed_by,
    nearest_brokers,
)
from kafka_headroom.audit.engine.options import PathRule, Role
from kafka_headroom.audit.engine.path_rules import PathRules, folder_of
from kafka_headroom.audit.engine.subjects.roles import role_of
from kafka_headroom.audit.engine.subjects.scope import ASSUMED, Scope, inherited_from
from kafka_headroom.audit.engine.subjects.settings import Layer, Settings
from kafka_headroom.audit.engine.subjects.topics import Broker, Topic
from kafka_headroom.audit.engine.subjects.values import PARTITIONS, REPLICAS, Origin, Value, canonical
from kafka_headroom.model.audit.definition import DATA_KEYS, Declared, Setting, TopicDefinition
from kafka_headroom.model.audit.live import LiveTopic
from kafka_headroom.model.cluster.kafka_settings import broker_synonym, parse_integer, parse_version

_FORMAT_COUNTS = {"partitions": PARTITIONS, "replication_factor": REPLICAS}


class DeclaredInventory:
    """The declared topics and brokers. With `live`, topics inherit their defaults from that cluster's brokers."""

    def __init__(self, declared: Declared, rules: PathRules, live: LiveInventory | None = None) -> None:
        self._live = live
        self._place = cache(lambda path, variant: (rules.at(path, variant), variant or folder_of(path)))
        self._placed = []
        for broker in declared.brokers:
            rule, folder = self._place(broker.location.path, broker.variant)
            self._placed.append(PlacedBroker(broker, rule.cluster or broker.cluster, folder))
        self._broker_paths = {broker.location.path for broker in declared.brokers}
        self._nearest = cache(partial(nearest_brokers, self._placed))
        self._replicated = {
            _cluster_key(*self._locate(definition)[1:])
            for definition in declared.topics
            if _stated_replicas(definition) > 1
        }
        self._scopes: dict[Hashable, Scope] = {}
        self._alike: dict[Hashable, Settings] = {}
        self._shared: dict[Hashable, tuple[Sequence[Layer], dict[str, str]]] = {}
        self._served: dict[PlacedBroker, list[Topic]] = {broker: [] for broker in self._placed}
        self.topics = [self.topic(definition) for definition in declared.topics]

    def brokers(self) -> list[Broker]:
        brokers = []
        for placed, topics in self._served.items():
            at = placed.definition.location
            scope = self._scope(
                self._place(at.path, placed.definition.variant)[0], placed.cluster, (placed,), replicated=True
            )
            brokers.append(Broker("The broker", placed.definition.settings, scope, topics, at))
        described: dict[Hashable, list[Topic]] = defaultdict(list)
        for topic in self.topics:
            if defaults := topic.scope.rule.broker_defaults:
                described[topic.scope.cluster, *defaults.items()].append(topic)
        for topics in described.values():
            scope = topics[0].scope
            brokers.append(Broker("The broker in the settings file", declared_defaults(scope.rule), scope, topics))
        return brokers

    def defaults(self) -> list[Topic]:
        """For each broker, a topic that stands for all that are declared nowhere and so take its defaults."""
        topics = []
        for broker in (placed.definition for placed in self._placed):
            configs = {
                key: Setting(value.text, broker.settings[broker_synonym(key, broker.settings) or ""].location)
                for key, value in inherited_from(broker.settings, "").items()
                if key in DATA_KEYS - {PARTITIONS}
            }
            topics.append(
                self.topic(
                    TopicDefinition(
                        None,
                        broker.cluster,
                        configs=configs,
                        identity="the broker's defaults",
                        location=broker.location,
                        variant=broker.variant,
                        kept_on_removal=True,
                    )
                )
            )
        return topics

    def topic(self, definition: TopicDefinition) -> Topic:
        rule, cluster, folder = self._locate(definition)
        path = definition.location.path if definition.location else None
        brokers = self._nearest(cluster, folder, path if path in self._broker_paths else None)
        elsewhere = not rule.cluster and not any(broker.is_above(folder) for broker in brokers)
        scope = self._scope(rule, cluster, brokers, _cluster_key(cluster, folder) in self._replicated, elsewhere)
        role = role_of(definition.name, rule.roles)
        live = self._live.by_name.get(definition.name or "") if self._live else None
        if cluster != definition.cluster:
            definition = replace(definition, cluster=cluster)
        settings = self._settings(definition, scope, role.role, live)
        topic = Topic(definition, settings, role, folder, live, self._live.cluster if self._live else None)
        for broker in brokers:
            self._served[broker].append(topic)
        return topic

    def _locate(self, definition: TopicDefinition) -> tuple[PathRule, str | None, str]:
        rule, folder = self._place(definition.location.path if definition.location else "", definition.variant)
        return rule, rule.cluster or definition.cluster, folder

    def _scope(
        self,
        rule: PathRule,
        cluster: str | None,
        brokers: tuple[PlacedBroker, ...],
        replicated: bool,
        elsewhere: bool = False,
    ) -> Scope:
        """The shared Scope for these arguments. With `elsewhere`, only a name links the topic to the brokers."""
        key = id(rule), cluster, brokers, replicated, elsewhere
        if key not in self._scopes:
            namesakes = [broker for broker in self._placed if elsewhere and broker.cluster == cluster]
            defaults = ASSUMED | disputed_by(namesakes, agreed_defaults(brokers))
            defaults |= inherited_from(declared_defaults(rule), "in the settings file")
            count = rule.brokers or max((broker.definition.broker_count or 0 for broker in brokers), default=0)
            replicated = replicated or (parse_integer(defaults[REPLICAS].text or "") or 0) > 1
            versions = (parse_version(broker.definition.kafka_version or "") for broker in brokers)
            version = rule.kafka_version or min(filter(None, versions), default=None)
            live = self._live and self._live.scope
            self._scopes[key] = Scope(
                cluster=cluster,
                rule=rule,
                defaults=defaults,
                single_broker=live.single_broker if live else count == 1 or not (count or replicated),
                kafka_version=version,
                kafka_at_least=version or (live.kafka_at_least if live else (0, 0)),
            )
        return self._scopes[key]

    def _settings(self, definition: TopicDefinition, scope: Scope, role: Role, live: LiveTopic | None) -> Settings:
        own = {key: setting.value for key, setting in definition.configs.items()}
        for count, setting in ((PARTITIONS, definition.partitions), (REPLICAS, definition.replication_factor)):
            if setting and setting.value != "-1":  # which asks for the broker's default
                own[count] = setting.value
        of_format = definition.format_defaults
        live_key = self._live.sharing_key(live) if self._live and live else None
        complete = definition.configs_complete and not definition.patch
        redpanda = definition.redpanda or "redpanda." in "".join(own)
        around = scope, tuple(of_format.items()), complete, definition.patch, redpanda, live_key
        if (shared := self._shared.get(around)) is None:
            shared = self._shared[around] = (() if definition.patch else self._layers(scope, of_format, live), {})
        key = around, tuple(own.items()), role
        if (settings := self._alike.get(key)) is None:
            settings = self._alike[key] = Settings(
                own=own,
                layers=shared[0],
                inherited=shared[1],
                scope=scope,
                streams=role in STREAMS_ROLES,
                changelog=role is Role.CHANGELOG,
                complete=complete,
                redpanda=redpanda,
            )
        return settings

    def _layers(self, scope: Scope, of_format: Mapping[str, str], live: LiveTopic | None) -> list[Layer]:
        defaults = {
            _FORMAT_COUNTS.get(key, key): Value(text, Origin.INHERITED, "is the default of this kind of file")
            for key, text in of_format.items()
        }
        if not self._live:
            return [defaults.get, scope.defaults.get]
        config = live.config if live else None
        # An operator writes its format's defaults to the topic, so applying the file would not remove those.
        overrides = {key: canonical(key, text) for key, text in config.overrides.items()} if config else {}
        written = {
            key: value
            for key, value in defaults.items()
            if key in _FORMAT_COUNTS.values() or overrides.get(key) == canonical(key, value.text or "")
        }
        counts = {PARTITIONS: live.partitions, REPLICAS: live.replication_factor} if live else {}
        written = {
            key: Value(str(n), Origin.INHERITED, "is what the live topic has") for key, n in counts.items()
        } | written
        return [written.get, partial(self._live.without_override, config), defaults.get, scope.defaults.get]


def _cluster_key(cluster: str | None, folder: str) -> tuple[str | None, str]:
    """Topics that name no cluster are taken to share one with their folder."""
    return cluster, folder if cluster is None else ""


def _stated_replicas(definition: TopicDefinition) -> int:
    stated = definition.replication_factor
    text = stated.value if stated else definition.format_defaults.get("replication_factor")
    return parse_integer(text or "") or 0
