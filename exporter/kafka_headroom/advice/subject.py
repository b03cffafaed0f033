"""The one topic that `explain` or `plan` was asked about."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kafka_headroom.arrays import Ints
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.audit.outage.traffic import peak_rates
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS, NO_LIMIT, parse_double
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topic_config import Limits, TopicConfig
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.poll.observation import Logs
from kafka_headroom.text.nearest import nearest_names


@dataclass(frozen=True)
class Subject:
    cluster: Cluster
    snapshot: Snapshot
    logs: Logs
    live: LiveCluster
    topic: LiveTopic
    config: TopicConfig
    watched: Pairs | None = None  # from a running exporter, which knows each group's pace

    @classmethod
    def named(
        cls, name: str, cluster: Cluster, snapshot: Snapshot, live: LiveCluster, known: NameFilter | None = None
    ) -> "Subject":
        topic = next((each for each in live.topics if each.name == name), None)
        if topic is None or snapshot.logs is None:
            raise _no_such_topic(name, cluster.topology(known or NameFilter()).topics)
        if topic.config is None or math.isnan(topic.config.limits.retention_seconds):
            raise UserError(
                f"the cluster does not show the settings of {name}; grant DescribeConfigs on the topic, or state them"
                " under `assume` in the settings file"
            )
        return cls(cluster, snapshot, snapshot.logs, live, topic, topic.config)

    @property
    def rows(self) -> Ints:
        return self.logs.topology.rows_of(self.topic.name)

    @cached_property
    def outages(self) -> Outages:
        return Outages(self.snapshot, peak_rates(self.cluster, self.logs, self.rows, self.snapshot.now))

    @cached_property
    def values(self) -> dict[str, str]:
        """Kafka's default stands in for a setting that the cluster does not list."""
        return {**DEFAULTS, **self.config.values}

    @cached_property
    def limits(self) -> Limits:
        return Limits.of(self.values)

    def text(self, key: str) -> str:
        return self.values.get(key, "")

    def number(self, key: str) -> float:
        value = parse_double(self.text(key))
        return math.nan if value is None else math.inf if value >= NO_LIMIT else value

    def seconds(self, key: str) -> float:
        return self.number(key) / 1000

    @property
    def roll_key(self) -> str:
        """The setting that closes a segment by time."""
        lag_is_shorter = self.number("max.compaction.lag.ms") < self.number("segment.ms")
        return "max.compaction.lag.ms" if self.limits.compacts and lag_is_shorter else "segment.ms"

    @property
    def segment_bytes(self) -> float:
        return self.number("internal.segment.bytes" if self.text("internal.segment.bytes") else "segment.bytes")

    def broker_numbers(self, key: str) -> Iterator[float]:
        """One for each broker that shows the setting."""
        values = (parse_double(settings.get(key, "")) for settings in self.live.broker_configs.values())
        return (value for value in values if value is not None)


def _no_such_topic(name: str, topics: Sequence[str]) -> UserError:
    if nearest := nearest_names(name, topics):
        return UserError(f"no topic is named {name!r}; did you mean {' or '.join(nearest)}?")
    return UserError(f"no topic is named {name!r}, or this user may not describe it; check the name and the ACLs")
