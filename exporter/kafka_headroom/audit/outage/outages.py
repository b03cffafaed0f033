"""The calculation for one poll. `review`, `plan` and the audit all ask it, so that they cannot disagree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kafka_headroom.arrays import Floats
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.audit.outage import traffic
from kafka_headroom.audit.outage.cover import MARGIN, Cover
from kafka_headroom.audit.outage.disks import Volumes
from kafka_headroom.audit.outage.readers import Readers
from kafka_headroom.audit.outage.survival import Survival, survivals
from kafka_headroom.errors import ClusterError
from kafka_headroom.model.audit.outage import Disk, Load
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.poll.observation import LimitColumns
from kafka_headroom.text.units import MINUTE, format_duration

Changes = Mapping[str, Mapping[str, str]]  # new values of settings, by topic


@dataclass(frozen=True)
class Cost:
    """The disk that changes take, once their limits are full at today's rates. NaN is unknown."""

    extra_bytes: Mapping[str, float]  # by topic, on all replicas together
    disks: list[Disk]
    cautions: list[str]  # sentences on what the disks' figures leave out


class Outages:
    """Asks no broker. Without `peak_rates` (see traffic.py), a quiet hour counts as the log's average.

    outages = Outages(snapshot)
    outages.survival("orders").seconds
    raised = outages.cover("orders", downtime).raised(outages.values("orders"))
    cost = outages.cost({"orders": raised})
    cost.extra_bytes["orders"], fullest(cost.disks)
    """

    def __init__(self, snapshot: Snapshot, peak_rates: Floats | None = None) -> None:
        if snapshot.logs is None or snapshot.survey is None:
            raise ClusterError(snapshot.error)
        self.snapshot, self.logs, self.survey = snapshot, snapshot.logs, snapshot.survey
        self.topology = topology = self.logs.topology
        self.limits = LimitColumns.of(topology.topics, self.logs.configs)
        self.partitions = Runs(topology.topic_of_row, len(topology.topics))
        each = traffic.bytes_per_offset(self.logs, self.survey, self.limits.tiered[topology.topic_of_row])
        rates = traffic.usual_rates(self.logs, snapshot.now)
        rates = rates if peak_rates is None else np.fmax(rates, peak_rates)
        self.byte_rates: Floats = np.where(rates == 0, 0, rates * each)
        self.readers = Readers(snapshot.pairs, self.logs, each, self.byte_rates)

    def values(self, topic: str) -> Mapping[str, str]:
        """Its settings in force; none if the cluster hides them."""
        config = self.logs.configs[self.topology.topic_index[topic]]
        return config.values if config else {}

    def survival(self, topic: str) -> Survival:
        return self._survivals[self.topology.topic_index[topic]]

    def load(self, topic: str) -> Load:
        return self._loads[self.topology.topic_index[topic]]

    def cover(self, topic: str, downtime: float) -> Cover:
        return Cover(downtime, self.load(topic))

    def cost(self, changes: Changes, within: float = math.inf) -> Cost:
        """`within` counts only what is written in so many seconds."""
        topology, growth, extra = self.topology, np.zeros(self.topology.row_count), dict.fromkeys(changes, 0.0)
        for topic, settings in changes.items():
            if settings:
                index, values = topology.topic_index[topic], self.values(topic)
                rows = slice(topology.first_row[index], topology.first_row[index + 1])
                before, after = traffic.on_disk(values), traffic.on_disk({**values, **settings})
                growth[rows] = traffic.growth(before, after, self.byte_rates[rows], within)
                extra[topic] = float(growth[rows] @ topology.replicas[rows])
        return Cost(extra, self._volumes.after(growth), list(self._volumes.cautions(growth)))

    @property
    def commit_retention(self) -> float:
        """In seconds, or NaN if it is neither shown nor assumed."""
        return self.survey.commit_retention

    def commit_cautions(self, downtime: float) -> Iterator[str]:
        """No setting of a topic helps here."""
        if self.commit_retention <= downtime * (1 + MARGIN):
            yield (
                f"A stopped group's commits expire after {format_duration(self.commit_retention)}, and it then restarts"
                " at auto.offset.reset. Raise offsets.retention.minutes on the brokers to"
                f" {math.ceil(Cover(downtime).seconds / MINUTE)}."
            )
        elif math.isnan(self.commit_retention):
            yield "A stopped group's commits expire after offsets.retention.minutes, which the brokers do not show."

    @cached_property
    def _survivals(self) -> list[Survival]:
        return survivals(self.readers, self.limits, self.commit_retention)

    @cached_property
    def _loads(self) -> list[Load]:
        readers = self.readers
        lags, unread = (
            np.nan_to_num(readers.by_topic.greatest_known(each), posinf=0).tolist()
            for each in (readers.lag_seconds, readers.unread_bytes)
        )
        return list(map(Load, lags, unread, self.partitions.greatest(self.byte_rates).tolist()))

    @cached_property
    def _volumes(self) -> Volumes:
        sizes = self.survey.replica_sizes
        return Volumes(self.topology, sizes.log_dirs if sizes else ())
