"""Samples of each topic's oldest records, kept so that repeated audits do not read them again and again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.poll.observation import Logs
from kafka_headroom.text.units import DAY, HOUR, MINUTE

SAMPLED_OFFSETS = 10_000
FIRST_RETRY, LONGEST_RETRY = MINUTE, 6 * HOUR


class _Taken(NamedTuple):
    sample: RecordSample | None
    until: float
    retry: float  # the wait after the next failure. It doubles, so that topics which refuse leave others their turn


class Samples:
    def __init__(self, per_audit: float) -> None:
        self._per_audit = per_audit
        self._taken: dict[tuple[str, str], _Taken] = {}  # by topic and its id

    def sampler(
        self, logs: Logs, cluster: Callable[[], Cluster | None], now: float
    ) -> Callable[[str], RecordSample | None]:
        """For one audit. It reads the longest partition of a few topics that it has not read lately."""
        topology, left = logs.topology, self._per_audit
        keys = dict(zip(topology.topics, zip(topology.topics, topology.topic_ids, strict=True), strict=True))
        self._taken = {key: taken for key, taken in self._taken.items() if keys.get(key[0]) == key}

        def sample(topic: str) -> RecordSample | None:
            nonlocal left
            if topic not in keys:
                return None
            last, rows = self._taken.get(keys[topic], _Taken(None, now, FIRST_RETRY)), topology.rows_of(topic)
            row = int(rows[np.argmax(np.where(logs.start[rows] >= 0, (logs.end - logs.start)[rows], -1))])
            start, end = int(logs.start[row]), int(logs.end[row])
            if now < last.until or left <= 0 or not 0 <= start < end:
                return last.sample
            left, client = left - 1, cluster()
            last_offset = min(end, start + SAMPLED_OFFSETS)
            read = client.sample(row, start, last_offset, SAMPLED_OFFSETS) if client else Fault.UNAVAILABLE
            if isinstance(read, Fault):
                self._taken[keys[topic]] = _Taken(None, now + last.retry, min(2 * last.retry, LONGEST_RETRY))
                return None
            self._taken[keys[topic]] = _Taken(read, now + DAY, FIRST_RETRY)
            return read

        return sample
