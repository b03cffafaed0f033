"""The settings of each topic and broker, as last seen."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from kafka_headroom.arrays import Flags
from kafka_headroom.collect.commits import Positions
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll.focus import Focus
from kafka_headroom.model.poll.observation import LimitColumns
from kafka_headroom.model.watch_options import Assumptions
from kafka_headroom.text.units import MINUTE


class Configs:
    """A config that cannot be read again stays as it was, and is counted in `faults`."""

    def __init__(self, cluster: Cluster, assume: Assumptions) -> None:
        self._cluster, self._assume = cluster, assume
        self._topology = Topology.empty()
        self._shown: dict[str, TopicConfig] = {}
        self._faults: dict[str, Fault] = {}
        self.of_topics: list[TopicConfig | None] = []
        self.limits = LimitColumns.of((), ())
        self.faults: Counter[Fault] = Counter()
        self.brokers: dict[int, Mapping[str, str]] = {}
        self.shown: Flags = np.zeros(0, np.bool_)  # for each topic: by the cluster, and not only assumed
        self.full_reads = 0

    def refresh(self, topology: Topology, focus: Focus, commits: Positions, *, everything: bool) -> None:
        """On every poll where a reader is behind, so that a cut shows at once and a raise clears a page at once."""
        names, last = focus.index.pairs.names, focus.commits
        overtaken = (commits.offset >= 0) & (commits.start > np.maximum(last.covered, last.start))
        losing = {names[pair][1] for pair in np.unique(focus.index.pair[overtaken]).tolist()}
        self._read(topology, topology.topics if everything else {*focus.topics_behind, *losing})
        self.full_reads += everything

    def _read(self, topology: Topology, wanted: Iterable[str]) -> None:
        """Read the wanted topics and any new ones."""
        same_rows = topology.has_rows_of(self._topology)
        asked = {*wanted, *(name for name, fault in self._faults.items() if fault is Fault.UNAVAILABLE)}
        if not same_rows:
            self._forget_others(topology)
            asked.update(name for name in topology.topics if name not in self._shown and name not in self._faults)
        asked &= topology.topic_index.keys()
        replies = self._cluster.configs(sorted(asked)) if asked else {}
        changed = not same_rows
        for name in asked:
            reply, before = replies.get(name, Fault.UNAVAILABLE), self._shown.get(name)
            if isinstance(reply, Fault):
                changed |= self._faults.get(name) is not reply
                self._faults[name] = reply
            elif self._faults.pop(name, None) or (reply is not before and reply != before):
                changed, self._shown[name] = True, reply
        self._topology = topology
        if changed:
            self._tabulate(topology)

    def refresh_brokers(self) -> None:
        replies = self._cluster.broker_configs()
        kept = {node: self.brokers[node] for node in replies if node in self.brokers}
        self.brokers = kept | {node: reply for node, reply in replies.items() if not isinstance(reply, Fault)}

    def commit_retention(self) -> float:
        """The shortest of any broker, since a coordinator may move there; NaN if none shows it."""
        key = "offsets.retention.minutes"
        values = [each[key] for each in self.brokers.values() if key in each] or [self._assume.broker.get(key, "")]
        return min((int(value) * MINUTE for value in values if value.strip().isdecimal()), default=math.nan)

    def _forget_others(self, topology: Topology) -> None:
        kept = {topology.topics[at] for at in np.flatnonzero(topology.topics_in(self._topology) >= 0).tolist()}
        self._shown = {name: config for name, config in self._shown.items() if name in kept}
        self._faults = {name: fault for name, fault in self._faults.items() if name in kept}

    def _tabulate(self, topology: Topology) -> None:
        self.of_topics = [self._with_assumptions(name, self._shown.get(name)) for name in topology.topics]
        self.limits = LimitColumns.of(topology.topics, self.of_topics)
        self.shown = np.array([name in self._shown for name in topology.topics], np.bool_)
        self.faults = Counter(
            self._faults.get(name, Fault.UNSUPPORTED)
            for name, known in zip(topology.topics, self.limits.known.tolist(), strict=False)
            if not known or (name in self._faults and name in self._shown)
        )

    def _with_assumptions(self, name: str, shown: TopicConfig | None) -> TopicConfig | None:
        assumed = next((values for pattern, values in self._assume.topics if pattern.fullmatch(name)), {})
        shown = shown or (TopicConfig({}) if assumed else None)
        if shown is None or assumed.keys() <= shown.values.keys():
            return shown
        sources = dict.fromkeys(assumed.keys() - shown.values.keys(), Source.ASSUMED)
        return TopicConfig({**assumed, **shown.values}, {**shown.sources, **sources}, shown.inherited)
