"""The series of each topic. A figure over its partitions is absent if any of them is unknown."""

import math
from collections.abc import Iterator

import numpy as np

from kafka_headroom.model.arrays import Floats, as_floats
from kafka_headroom.model.snapshot import Logs
from kafka_headroom.model.topic_config import Limits
from kafka_headroom.model.topology import Topology
from kafka_headroom.report.metrics.series import PREFIX, Latest, Texts, family, labels, texts

_POLICY_LABELS = {
    (False, False): ',cleanup_policy=""',
    (False, True): ',cleanup_policy="delete"',
    (True, False): ',cleanup_policy="compact"',
    (True, True): ',cleanup_policy="compact,delete"',
}


def topic_labels(topology: Topology) -> Texts:
    return texts(labels(topic=topic) for topic in topology.topics)


class TopicSeries:
    def __init__(self) -> None:
        self._labels = Latest(topic_labels)
        self.last_settings: list[str] = []  # which still hold while the cluster is down

    def render(self, logs: Logs, now: float) -> Iterator[str]:
        topology, names = logs.topology, self._labels(logs.topology)
        limits = [config.limits if config else None for config in logs.configs]
        self.last_settings = list(_settings(limits, names))
        yield from self.last_settings

        # Brokers report local bytes, which on a tiered topic are not its size.
        all_local = np.array([each is not None and not each.tiered for each in limits], dtype=bool)
        sizes = np.where(all_local[topology.topic_of_row], as_floats(logs.size_bytes), np.nan)
        empty = (logs.start == logs.end) & (logs.start >= 0)
        ages = np.where(empty, -np.inf, np.maximum(now - logs.oldest_timestamp, 0))
        for name, meaning, values in (
            ("log_start_offset", "Sum of the partitions' first offsets.", _sum(topology, as_floats(logs.start))),
            ("log_end_offset", "Sum of the partitions' end offsets.", _sum(topology, as_floats(logs.end))),
            ("size_bytes", "Size of one replica of every partition.", _sum(topology, sizes)),
            ("partition_max_bytes", "Size of the largest partition.", _largest(topology, sizes)),
            ("oldest_record_age_seconds", "Age of the oldest record.", _largest(topology, ages)),
        ):
            yield from _family(name, meaning, values, names)


def _settings(limits: list[Limits | None], names: Texts) -> Iterator[str]:
    policies = texts(_POLICY_LABELS[each.compacts, each.deletes] if each else "" for each in limits)
    described = np.where(policies.astype(bool), 1.0, np.nan)
    yield from _family("info", "Always 1; carries the cleanup policy.", described, names, policies)
    seconds, limit_bytes = _limit(limits, "retention_seconds"), _limit(limits, "retention_bytes")
    yield from _family("retention_seconds", "retention.ms, where it applies.", seconds, names)
    yield from _family("partition_limit_bytes", "retention.bytes, where it applies.", limit_bytes, names)


def _family(name: str, meaning: str, values: Floats, *label_texts: Texts) -> Iterator[str]:
    return family(f"{PREFIX}topic_{name}", meaning, np.where(np.isinf(values), np.nan, values), *label_texts)


def _limit(limits: list[Limits | None], name: str) -> Floats:
    return np.array([getattr(each, name, math.nan) for each in limits], dtype=np.float64)


def _sum(topology: Topology, values: Floats) -> Floats:
    return _over_partitions(np.add, topology, values)


def _largest(topology: Topology, values: Floats) -> Floats:
    return _over_partitions(np.maximum, topology, values)


def _over_partitions(operation: np.ufunc, topology: Topology, values: Floats) -> Floats:
    has_rows = np.diff(topology.first_row) > 0
    result = np.full(len(topology.topics), np.nan)
    result[has_rows] = operation.reduceat(values, topology.first_row[:-1][has_rows])
    return result
