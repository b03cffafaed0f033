"""The cluster as `audit --url` needs it. The checks run on the asker's side, so no file is sent here."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kafka_headroom.audit.live.samples import Samples
from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.collect.impact import impact_of
from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster.kafka_settings import TOPIC_KEY_OF
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.transfer import MOST_QUESTIONS, ClusterAnswer, LogAnswer, LogQuestion, SharedTopic, packed
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.reviews import Reviews

_MOST_SAMPLES = 50  # each reads up to 10,000 records
# The rest of a broker's settings tell of its listeners, stores and logins, which the checks never read.
_CHECKED = (
    "log.cleaner.",
    "log.message.",
    "offsets.retention.",
    "num.partitions",
    "default.replication.factor",
    "remote.log.storage.system.enable",
    "confluent.tier.feature",
    "group.streams.",
    "transaction.max.timeout.ms",
)


class SharedCluster:
    def __init__(self, on_demand: OnDemand, reviews: Reviews) -> None:
        self._on_demand, self._reviews, self._samples = on_demand, reviews, Samples(_MOST_SAMPLES)
        self._lock = threading.Lock()
        self._configs: tuple[object, Sequence[TopicConfig | None]] = None, ()

    def document(self, snapshot: Snapshot) -> Mapping[str, object]:
        snapshot = self._with_new_configs(snapshot)
        live, outages = LiveView(lambda _: None).of(snapshot), Outages(snapshot, self._reviews.peak_rates(snapshot))
        configs = {id(topic.config): topic.config for topic in live.topics if topic.config}
        numbers = {key: number for number, key in enumerate(configs)}
        topics = [
            SharedTopic(replace(topic, config=None), numbers.get(id(topic.config)), outages.load(topic.name))
            for topic in live.topics
        ]
        brokers = {
            broker: {key: value for key, value in settings.items() if key in TOPIC_KEY_OF or key.startswith(_CHECKED)}
            for broker, settings in live.broker_configs.items()
        }
        answer = ClusterAnswer(
            live.cluster_id, live.now, live.broker_count, topics, list(configs.values()), brokers, live.hidden_groups
        )
        return packed(ClusterAnswer, answer)

    def answers(self, snapshot: Snapshot, questions: Sequence[LogQuestion]) -> list[LogAnswer]:
        if len(questions) > MOST_QUESTIONS:
            raise UserError(f"a request may ask about at most {MOST_QUESTIONS} logs")
        logs = self._with_new_configs(snapshot).logs
        assert logs
        with self._on_demand.with_rows_of(logs.topology) as cluster:
            sample = self._samples.sampler(logs, lambda: cluster, snapshot.now)
            return [
                LogAnswer(impact=impact_of(cluster, logs, each.topic, each.limits))
                if each.limits
                else LogAnswer(sample=sample(each.topic))
                for each in questions
            ]

    def _with_new_configs(self, snapshot: Snapshot) -> Snapshot:
        """A poll's configs can be minutes old, which would show as drift. They are read anew, once a poll."""
        logs, poll = snapshot.logs, (snapshot.time, snapshot.now)
        assert logs
        with self._lock:
            if self._configs[0] != poll:
                with self._on_demand.with_rows_of(logs.topology) as cluster:
                    replies = cluster.configs(logs.topology.topics)
                pairs = zip(map(replies.get, logs.topology.topics), logs.configs, strict=True)
                self._configs = (
                    poll,
                    [new if isinstance(new, TopicConfig) and not _assumed(old) else old for new, old in pairs],
                )
            return replace(snapshot, logs=replace(logs, configs=self._configs[1]))


def _assumed(config: TopicConfig | None) -> bool:
    return config is not None and Source.ASSUMED in config.sources.values()
