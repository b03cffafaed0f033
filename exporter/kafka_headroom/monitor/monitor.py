"""One cluster's loop: observe, forecast, save."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kafka_headroom.collect.collector import Collector
from kafka_headroom.errors import describe_unexpected
from kafka_headroom.forecast.history import History
from kafka_headroom.forecast.pipeline import Forecast, forecast
from kafka_headroom.forecast.results import focus_of
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.model.names import NameFilter, exactly
from kafka_headroom.model.poll.observation import Observation
from kafka_headroom.model.store import Store
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.clock_step import move_moments
from kafka_headroom.store.history import memory_of, recall

log = logging.getLogger(__name__)

SAVED_EVERY_POLL = 2_000  # commits; with more, the history is saved every few minutes and when an alert depends on it


class Monitor:
    """The forecast runs on the cluster's clock; `wall_clock` gives the times that people read."""

    def __init__(
        self,
        cluster: Cluster,
        options: WatchOptions,
        store: Store | None = None,
        *,
        wall_clock: Callable[[], float] | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._cluster, self._options, self._store = cluster, options, store
        self._wall_clock, self._progress = wall_clock or cluster.now, progress
        self._last: Pairs | None = None
        self._reached: str | None = None
        self._polling = threading.Lock()
        # The saved pairs count down even if the cluster never answers, so that a restart resolves no page.
        self._start((store and store.last_cluster_id()) or "")

    def poll(self) -> Snapshot:
        """Whatever stops a poll, the forecast goes on from an observation in which everything is missing."""
        with self._polling:
            return self._poll()

    def for_group(self, group: str, cluster: Cluster) -> "Monitor":
        """A monitor of one group, which knows what this one does, lists each partition and stores nothing.

        It polls over `cluster`, so it delays no poll here. Raises ClusterError if that does not answer.
        """
        topics = NameFilter(exactly(topic for name, topic, _ in self._history.index.pairs.names if name == group))
        groups = NameFilter(exactly([group]))
        options = replace(
            self._options, topics=topics, groups=groups, one_shot=True, each_partition=True, count_members=False
        )
        topology = cluster.topology(topics)
        closer = Monitor(cluster, options, wall_clock=self._wall_clock, progress=self._progress)
        with self._polling:
            kept = np.array([name == group for name, _, _ in self._history.index.pairs.names], np.bool_)
            closer._history = self._history.part(kept, topology)
            closer._collector = self._collector.part(cluster, options, topology)
        return closer

    def _poll(self) -> Snapshot:
        seen = self._observe()
        try:
            result = forecast(self._history, seen, self._options)
        except Exception as error:
            self._start(self._history.cluster_id)  # the tables may be half updated
            seen = self._missing(error)
            result = forecast(self._history, seen, self._options)
        self._last = result.pairs
        if seen.error is None:
            self._save(result, seen)
        snapshot = Snapshot.of(self._history.cluster_id, seen, result.pairs, result.unknown, result.partitions)
        return replace(snapshot, cluster=self._options.cluster)

    def close(self) -> None:
        if self._store and self._unsaved:
            self._store.save(self._history.cluster_id, (), memory_of(self._history))

    def clock_stepped(self, seconds: float) -> None:
        """Between polls. A rate measured across the step would be wrong for as long as the step was."""
        with self._polling:
            if seconds < 0:  # a step forward may be a machine that slept, so it counts as a gap between polls
                move_moments(self._history, seconds)
            self._collector = self._new_collector()

    def _start(self, cluster_id: str) -> None:
        self._history: History = recall(self._store, cluster_id, self._options)
        self._collector = self._new_collector()
        self._last = None
        self._unsaved = False

    def _new_collector(self) -> Collector:
        return Collector(self._cluster, self._options, self._wall_clock, self._progress)

    def _observe(self) -> Observation:
        self._progress("Connecting")
        topology = None
        try:
            topology = self._cluster.topology(self._options.topics)
            if topology.cluster_id != self._reached:
                self._reach(topology.cluster_id)
            return self._collector.observe(topology, focus_of(self._history, self._last))
        except Exception as error:
            if topology:
                self._collector = self._new_collector()  # its caches may be half updated
            return self._missing(error)

    def _reach(self, cluster_id: str) -> None:
        if (before := self._history.cluster_id) != cluster_id:
            if before:
                ids = {"cluster_id": cluster_id, "previous_cluster_id": before}
                log.warning("the bootstrap address now leads to another cluster; watching that one", extra=ids)
            self._start(cluster_id)
        if self._store:
            self._store.save(cluster_id, (), None)  # at once, so that no rewind for an earlier cluster is offered
        self._reached = cluster_id

    def _missing(self, error: Exception) -> Observation:
        log.debug("a poll failed", exc_info=error)
        return self._collector.missing(focus_of(self._history, self._last), describe_unexpected(error))

    def _save(self, result: Forecast, seen: Observation) -> None:
        """A new loss is saved together with the commits that gave it, so that a crash cannot record it twice."""
        due = result.urgent or seen.checkpoint or len(self._history.index) <= SAVED_EVERY_POLL
        if self._store:  # with nothing new, it only writes what it could not before
            self._store.save(self._history.cluster_id, result.losses, memory_of(self._history) if due else None)
        self._unsaved = not due
