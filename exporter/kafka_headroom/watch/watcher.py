"""Polls one cluster again and again, and remembers what the forecast needs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kafka_headroom.errors import ClusterError
from kafka_headroom.model.audit.finding import AuditResult
from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.model.forecast.snapshot import Snapshot, Unknown, UnknownKind
from kafka_headroom.model.store import Store
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.watch import figures
from kafka_headroom.watch.configs import Configs
from kafka_headroom.watch.groups import Groups
from kafka_headroom.watch.knowledge import Knowledge
from kafka_headroom.watch.live import LiveView
from kafka_headroom.watch.losses import LossKeeper
from kafka_headroom.watch.poll import Poll
from kafka_headroom.watch.roster import Roster
from kafka_headroom.watch.rota import Chore

SAVED_EVERY_POLL = 2_000  # commits; with more, memory is saved every few minutes and whenever an alert depends on it


class Watcher:
    """For one thread at a time. `clock` stamps what people read; the cluster's own clock times the forecast."""

    def __init__(
        self,
        cluster: Cluster,
        options: WatchOptions,
        *,
        store: Store | None = None,
        audit: Callable[[LiveCluster], AuditResult] | None = None,
        clock: Callable[[], float] | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self._cluster, self._options, self._store, self._audit = cluster, options, store, audit
        self._clock, self._progress = clock or cluster.now, progress or (lambda _: None)
        self._known: Knowledge | None = None
        self._view = LiveView(cluster)
        self._last: Snapshot | None = None
        self._findings: AuditResult | None = None
        self._whole = True  # False while a poll is part of the way through

    def poll(self) -> Snapshot:
        if not self._whole:  # an error cut the last poll short, so start again from what was saved
            self._known = None
        try:
            self._progress("Connecting")
            topology = self._cluster.topology(self._options.topics)
            if self._known is None or self._known.cluster_id != topology.cluster_id:
                self._known = self._recall(topology.cluster_id)
            self._whole = False
            snapshot = self._poll(self._known, topology)
        except ClusterError as error:
            return self._blind(str(error))
        self._whole = True
        return snapshot

    def live(self) -> LiveCluster:
        known, last = self._known, self._last
        if known is None or last is None or last.logs is None:
            raise ClusterError("the cluster has not answered yet")
        logs = known.partitions.logs
        return self._view.cluster(last.logs, logs, known.sizes, last.pairs, known.configs.brokers, last.now)

    def close(self) -> None:
        if self._known and self._known.rota.polls and self._whole:
            self._save(self._known, with_memory=True)

    def _poll(self, known: Knowledge, topology: Topology) -> Snapshot:
        configs_before = known.configs.of_topics
        poll = Poll(self._cluster, self._options, known, topology, self._clock, self._progress)
        polled = poll.run()
        small = len(known.roster.row) <= SAVED_EVERY_POLL
        self._save(known, with_memory=small or polled.someone_woke or Chore.CHECKPOINT in poll.chores)

        pairs, state = figures.publish(known.roster), known.partitions.logs
        known.topics_at_risk = {pairs.names[at][1] for at in np.flatnonzero(pairs.risk < Risk.UNKNOWN).tolist()}
        self._view.note_changes(polled.earlier_configs, polled.logs, state, polled.now)
        if Chore.CONFIGS in poll.chores:
            state.start_at_config[:] = state.start
        self._last = Snapshot(True, polled.stamp, polled.now, known.cluster_id, pairs, polled.logs, polled.unknown)
        if self._audit and (Chore.CONFIGS in poll.chores or known.configs.of_topics is not configs_before):
            self._findings = self._audit(self.live())
        return replace(self._last, audit=self._findings)

    def _blind(self, error: str) -> Snapshot:
        """A restart during an outage must not resolve a page either, so the saved pairs count down too."""
        known = self._known = self._known or self._recall((self._store and self._store.last_cluster_id()) or "")
        now, roster = self._cluster.now(), known.roster
        figures.count_down(roster.pairs, now)
        counts = {
            UnknownKind.GROUP: len(roster.groups_with_commits()),
            UnknownKind.PARTITION: len(known.partitions.logs.end),
        }
        unknown = [Unknown(kind, count, "the cluster did not answer") for kind, count in counts.items() if count]
        pairs = figures.publish(roster)
        return Snapshot(
            False, self._clock(), now, known.cluster_id or None, pairs, None, unknown, self._findings, error
        )

    def _recall(self, cluster_id: str) -> Knowledge:
        store, options = self._store, self._options
        roster = Roster(options, store.recall(cluster_id) if store else None)
        losses = LossKeeper(cluster_id, roster, store.losses() if store else (), one_shot=options.one_shot)
        configs, groups = Configs(self._cluster, options.assume), Groups(self._cluster, options)
        return Knowledge(cluster_id, roster, losses, configs, groups, saw_every_group=bool(roster.keys))

    def _save(self, known: Knowledge, *, with_memory: bool) -> None:
        """A new loss is saved together with the commits that gave it, so that a crash cannot record it twice."""
        with_memory |= known.losses.book.has_new_rows
        losses = known.losses.book.take_changes()
        if self._store and (losses or with_memory):
            self._store.save(known.cluster_id, losses, known.roster.memory() if with_memory else None)
