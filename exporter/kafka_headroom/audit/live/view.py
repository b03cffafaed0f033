"""Turns a poll's columns into the plain values that the checks read."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from kafka_headroom.arrays import as_floats, whole
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.audit.live.changes import ConfigChanges
from kafka_headroom.audit.live.samples import Samples
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.audit.outage.traffic import peak_rates, size_limited_rows
from kafka_headroom.collect.impact import impact_of
from kafka_headroom.errors import ClusterError
from kafka_headroom.model.audit.live import Impact, LiveChange, LiveCluster, LiveTopic, ReplicaSpread, StuckTransaction
from kafka_headroom.model.audit.outage import Load
from kafka_headroom.model.cluster.protocol import Cluster, Sizes
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.consumer import Cause, Consumer, Risk
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.model.poll.observation import Logs, Survey, hidden_groups


class LiveView:
    """`connection` gives a Cluster whose rows are those of a topology, or None. It is called only when needed."""

    def __init__(self, connection: Callable[[Topology], Cluster | None], samples_per_audit: float = math.inf) -> None:
        self._connection, self._changes, self._samples = connection, ConfigChanges(), Samples(samples_per_audit)

    def of(self, snapshot: Snapshot) -> LiveCluster:
        logs, survey, now = snapshot.logs, snapshot.survey, snapshot.now
        if logs is None or survey is None:
            raise ClusterError(snapshot.error)
        topology, cluster = logs.topology, partial(self._connection, logs.topology)

        def impact(topic: str, limits: Limits) -> Impact | None:
            client = cluster()
            return impact_of(client, logs, topic, limits) if client else None

        @cache
        def outages() -> Outages:
            rows = size_limited_rows(logs)
            client = cluster() if len(rows) else None
            return Outages(snapshot, peak_rates(client, logs, rows, now) if client else None)

        def load(topic: str) -> Load:
            return outages().load(topic)

        topics = _topics(logs, survey, snapshot.pairs, self._changes.update(logs, survey, cluster, now), now)
        sample = self._samples.sampler(logs, cluster, now)
        hidden = hidden_groups(snapshot.unknown)
        return LiveCluster(
            topology.cluster_id, now, len(topology.brokers), topics, impact, sample, survey.broker_configs, load, hidden
        )


def _topics(
    logs: Logs, survey: Survey, pairs: Pairs, changes: Mapping[tuple[str, str], LiveChange], now: float
) -> list[LiveTopic]:
    topology = logs.topology
    runs = Runs(topology.topic_of_row, len(topology.topics))
    tiered = np.array([bool(config and config.limits.tiered) for config in logs.configs], np.bool_)
    size = np.where(tiered[topology.topic_of_row], np.nan, as_floats(logs.size_bytes))
    byte_rate = np.where(logs.offsets_per_second == 0, 0, logs.offsets_per_second * survey.bytes_per_offset)
    starts, ends, total_size = (
        runs.total(each).tolist() for each in (as_floats(logs.start), as_floats(logs.end), size)
    )
    largest, busiest = runs.greatest(size).tolist(), runs.greatest(byte_rate).tolist()
    oldest, newest = runs.least_known(survey.oldest).tolist(), runs.greatest_known(survey.newest).tolist()
    advancing, expired = runs.greatest_known(survey.advancing).tolist(), runs.any(survey.expired_early).tolist()
    stable_seen, replicas = runs.any(survey.stable >= 0).tolist(), runs.least(as_floats(topology.replicas)).tolist()
    stuck, spreads = _stuck_transactions(logs, survey, now), _replica_spreads(logs, survey.replica_sizes, runs)
    readers, partitions = _readers_at_risk(pairs), np.diff(topology.first_row).tolist()
    return [
        LiveTopic(
            name=name,
            partitions=partitions[index],
            replication_factor=whole(replicas[index]) or 0,
            config=logs.configs[index],
            start_offset=whole(starts[index]),
            end_offset=whole(ends[index]),
            size_bytes=whole(total_size[index]),
            largest_partition_bytes=whole(largest[index]),
            partition_bytes_per_second=_known(busiest[index]),
            oldest_timestamp=_known(oldest[index]),
            newest_timestamp=_known(newest[index]),
            end_advancing=None if math.isnan(advancing[index]) else advancing[index] > 0,
            written_and_expired=expired[index],
            stuck_transactions=stuck.get(index, ()) if stable_seen[index] else None,
            replica_spread=spreads.get(index),
            change=changes.get((name, topology.topic_ids[index])),
            readers_at_risk=readers.get(name, ()),
        )
        for index, name in enumerate(topology.topics)
    ]


def _stuck_transactions(logs: Logs, survey: Survey, now: float) -> dict[int, list[StuckTransaction]]:
    stuck = defaultdict(list)
    for row in np.flatnonzero(~np.isnan(survey.stable_since)).tolist():
        partition, seconds = int(logs.topology.partition_of_row[row]), now - float(survey.stable_since[row])
        found = StuckTransaction(partition, int(survey.stable[row]), int(survey.last_end[row]), seconds)
        stuck[int(logs.topology.topic_of_row[row])].append(found)
    return stuck


def _replica_spreads(logs: Logs, sizes: Sizes | None, runs: Runs) -> dict[int, ReplicaSpread]:
    if sizes is None:
        return {}
    excess = as_floats(sizes.largest_in_sync) - as_floats(sizes.smallest_in_sync)
    worst = runs.first(excess == runs.greatest_known(excess)[runs.owner])
    columns = logs.topology.partition_of_row, sizes.smallest_in_sync, sizes.largest_in_sync, sizes.largest_broker
    return {
        topic: ReplicaSpread(*(int(values[row]) for values in columns))
        for topic, row in enumerate(worst.tolist())
        if row >= 0
    }


def _readers_at_risk(pairs: Pairs) -> dict[str, list[Consumer]]:
    readers = defaultdict(list)
    notable = (pairs.risk < Risk.UNKNOWN) | pairs.deadlines.applies[Cause.OFFSETS]
    for index in pairs.riskiest_first[notable[pairs.riskiest_first]].tolist():
        readers[pairs.names[index][1]].append(pairs.consumer(index))
    return readers


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value
