"""Turning a poll's columns into the plain values that the checks read."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from kafka_headroom.arrays import as_floats, whole
from kafka_headroom.arrays.runs import Runs
from kafka_headroom.model.audit.live import LiveChange, LiveCluster, LiveTopic, ReplicaSpread, StuckTransaction
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster, Sizes
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.forecast.consumer import Cause, Consumer, Risk
from kafka_headroom.model.forecast.snapshot import Logs, Pairs
from kafka_headroom.text.units import DAY
from kafka_headroom.watch.impact import impact_of
from kafka_headroom.watch.partitions import LogState

CHANGE_SHOWN = DAY
SAMPLED_OFFSETS = 10_000


class LiveView:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._changes: dict[tuple[str, str], LiveChange] = {}  # by topic and its id
        self._samples: dict[tuple[str, str], tuple[float, RecordSample | None]] = {}

    def note_changes(self, earlier: Mapping[str, TopicConfig], logs: Logs, state: LogState, now: float) -> None:
        """A change is a finding for a day, or until it is undone."""
        topology = logs.topology
        for name, before in earlier.items():
            index, rows = topology.topic_index[name], topology.rows_of(name)
            key, config = (name, topology.topic_ids[index]), logs.configs[index]
            if pending := self._changes.pop(key, None):
                before = pending.before
            if config and config.limits != before.limits:
                impact = impact_of(self._cluster, logs, name, config.limits, state.start_at_config)
                was_empty = bool((state.start_at_config[rows] == state.end[rows]).all())
                self._changes[key] = LiveChange(before, now, impact, was_empty)
        self._changes = {key: change for key, change in self._changes.items() if now - change.at < CHANGE_SHOWN}

    def cluster(
        self,
        logs: Logs,
        state: LogState,
        sizes: Sizes | None,
        pairs: Pairs,
        brokers: Mapping[int, Mapping[str, str]],
        now: float,
    ) -> LiveCluster:
        topology = logs.topology
        runs = Runs(topology.topic_of_row, len(topology.topics))
        tiered = np.array([bool(config and config.limits.tiered) for config in logs.configs], np.bool_)
        size = np.where(tiered[topology.topic_of_row], np.nan, as_floats(logs.size_bytes))
        byte_rate = np.where(logs.offsets_per_second == 0, 0, logs.offsets_per_second * state.bytes_per_offset)
        starts, ends, total_size = (
            runs.total(each).tolist() for each in (as_floats(logs.start), as_floats(logs.end), size)
        )
        largest, busiest = runs.greatest(size).tolist(), runs.greatest(byte_rate).tolist()
        oldest, newest = runs.least_known(state.oldest).tolist(), runs.greatest_known(state.newest).tolist()
        advancing, expired = runs.greatest_known(state.advancing).tolist(), runs.any(state.expired_early).tolist()
        stable_seen, replicas = runs.any(state.stable >= 0).tolist(), runs.least(as_floats(topology.replicas)).tolist()
        stuck, spreads = _stuck_transactions(logs, state, now), _replica_spreads(logs, sizes, runs)
        readers, partitions = _readers_at_risk(pairs), np.diff(topology.first_row).tolist()
        topics = [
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
                change=self._changes.get((name, topology.topic_ids[index])),
                readers_at_risk=readers.get(name, ()),
            )
            for index, name in enumerate(topology.topics)
        ]
        self._samples = {key: sample for key, sample in self._samples.items() if now - sample[0] < DAY}
        impact, sample = partial(impact_of, self._cluster, logs), partial(self._sample, logs, now)
        return LiveCluster(topology.cluster_id, now, len(topology.brokers), topics, impact, sample, brokers)

    def _sample(self, logs: Logs, now: float, topic: str) -> RecordSample | None:
        """The oldest records of the longest partition, read once a day at most."""
        if (index := logs.topology.topic_index.get(topic)) is None:
            return None
        key, rows = (topic, logs.topology.topic_ids[index]), logs.topology.rows_of(topic)
        if key not in self._samples:
            row = int(rows[np.argmax(np.where(logs.start[rows] >= 0, (logs.end - logs.start)[rows], -1))])
            start, end = int(logs.start[row]), int(logs.end[row])
            if not 0 <= start < end:
                return None
            sample = self._cluster.sample(row, start, min(end, start + SAMPLED_OFFSETS), SAMPLED_OFFSETS)
            self._samples[key] = (now, None if isinstance(sample, Fault) else sample)
        return self._samples[key][1]


def _stuck_transactions(logs: Logs, state: LogState, now: float) -> dict[int, list[StuckTransaction]]:
    stuck = defaultdict(list)
    for row in np.flatnonzero(~np.isnan(state.stable_since)).tolist():
        partition, seconds = int(logs.topology.partition_of_row[row]), now - float(state.stable_since[row])
        found = StuckTransaction(partition, int(state.stable[row]), int(state.end[row]), seconds)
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
