"""Keeps repeated audits from reading records again and again."""

from collections.abc import Callable
from dataclasses import replace

from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.text.units import HOUR

FRESH_SECONDS = 6 * HOUR


class RationedSamples:
    def __init__(self, per_audit: int, clock: Callable[[], float]) -> None:
        self._per_audit, self._clock = per_audit, clock
        self._taken: dict[str, tuple[float, RecordSample | None]] = {}

    def ration(self, cluster: LiveCluster) -> LiveCluster:
        """The cluster for one audit. It reads a few topics that it has not read lately, and remembers them."""
        names = {topic.name for topic in cluster.topics}
        self._taken = {name: taken for name, taken in self._taken.items() if name in names}
        left = self._per_audit

        def sample(name: str) -> RecordSample | None:
            nonlocal left
            at, known = self._taken.get(name, (None, None))
            if left and (at is None or self._clock() - at > FRESH_SECONDS):
                left -= 1
                known = cluster.sample(name)
                self._taken[name] = self._clock(), known
            return known

        return replace(cluster, sample=sample)
