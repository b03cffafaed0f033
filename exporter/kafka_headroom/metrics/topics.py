"""The series of each topic. A figure over its partitions is never partial: it keeps its last whole value."""

import math
from collections.abc import Iterator

import numpy as np

from kafka_headroom.arrays import Floats, as_floats, pick
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.metrics import families
from kafka_headroom.metrics.series import Latest, Texts, labels, texts, whole_family
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.observation import Logs

_POLICY_LABELS = {
    (False, False): ',cleanup_policy=""',
    (False, True): ',cleanup_policy="delete"',
    (True, False): ',cleanup_policy="compact"',
    (True, True): ',cleanup_policy="compact,delete"',
}
_OVER_PARTITIONS = (
    families.LOG_START,
    families.LOG_END,
    families.TOPIC_SIZE,
    families.LARGEST_PARTITION,
    families.OLDEST_RECORD,
)


def topic_labels(topology: Topology) -> Texts:
    return texts(labels(topic=topic) for topic in topology.topics)


class TopicSeries:
    def __init__(self) -> None:
        self._labels = Latest(topic_labels)
        self._topology: Topology | None = None
        self._limits: list[Limits | None] = []
        self._values = np.zeros((len(_OVER_PARTITIONS), 0))

    def render(self, logs: Logs | None, now: float) -> Iterator[str]:
        """Without `logs` the cluster is down, and every series stays as it was."""
        if logs:
            self._limits = [config.limits if config else None for config in logs.configs]
            fresh = _over_partitions(logs, self._limits, now)
            self._values = np.where(np.isnan(fresh), self._last_values(logs.topology), fresh)
            self._topology = logs.topology
        if self._topology:
            names = self._labels(self._topology)
            yield from _settings(self._limits, names)
            for family, values in zip(_OVER_PARTITIONS, self._values, strict=True):
                yield from _family(family, values, names)

    def _last_values(self, topology: Topology) -> Floats:
        """Of the topics that still have the same id."""
        if self._topology and topology.has_rows_of(self._topology):
            return self._values
        source = topology.topics_in(self._topology)
        return np.array([pick(values, source, np.nan) for values in self._values])


def _over_partitions(logs: Logs, limits: list[Limits | None], now: float) -> Floats:
    """In the order of _OVER_PARTITIONS. NaN is unknown, and minus infinity is none."""
    topology = logs.topology
    partitions = Runs(topology.topic_of_row, len(topology.topics))
    # Brokers report local bytes, which on a tiered topic are not its size.
    all_local = np.array([each is not None and not each.tiered for each in limits], dtype=bool)
    sizes = np.where(all_local[topology.topic_of_row], as_floats(logs.size_bytes), -np.inf)
    empty = (logs.start == logs.end) & (logs.start >= 0)
    ages = np.where(empty, -np.inf, np.maximum(now - logs.oldest_timestamp, 0))
    sums = [partitions.total(values) for values in (as_floats(logs.start), as_floats(logs.end), sizes)]
    return np.array([*sums, partitions.greatest(sizes), partitions.greatest(ages)])


def _settings(limits: list[Limits | None], names: Texts) -> Iterator[str]:
    policies = texts(_POLICY_LABELS[each.compacts, each.deletes] if each else "" for each in limits)
    described = np.where(policies.astype(bool), 1.0, np.nan)
    yield from _family(families.TOPIC_INFO, described, names, policies)
    seconds, limit_bytes = _limit(limits, "retention_seconds"), _limit(limits, "retention_bytes")
    yield from _family(families.RETENTION, seconds, names)
    yield from _family(families.PARTITION_LIMIT, limit_bytes, names)


def _family(family: families.Family, values: Floats, *label_texts: Texts) -> Iterator[str]:
    return whole_family(family, np.where(np.isinf(values), np.nan, values), *label_texts)


def _limit(limits: list[Limits | None], name: str) -> Floats:
    return np.array([getattr(each, name, math.nan) for each in limits], dtype=np.float64)
