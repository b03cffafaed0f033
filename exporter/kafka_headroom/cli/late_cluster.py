"""The connection of `serve`'s polls, which a poll opens if nothing has before."""

import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from kafka_headroom.cli.source import open_cluster
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter

if TYPE_CHECKING:
    from kafka_headroom.simulator.simulator import Simulator


class LateCluster:
    """So a login or a scenario that cannot be read is a failed poll, and the next one tries again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: Cluster | None = None
        self._closed = threading.Event()

    def open(self) -> Cluster:
        """Raises UserError."""
        if self._opened is None:
            self._opened = open_cluster(self._settings)
        return self._opened

    def another(self) -> Cluster:
        """A second connection to the same cluster."""
        if not self._settings.scenario:
            return open_cluster(self._settings)
        if self._opened is None:
            raise ClusterError("the scenario has not started")
        return cast("Simulator", self._opened).connect()

    def topology(self, topics: NameFilter) -> Topology:
        """Every poll begins with this."""
        cluster = self.open()
        if self._closed.is_set():
            raise ClusterError("the exporter is stopping")
        if self._settings.scenario:  # which runs in real time here
            cast("Simulator", cluster).advance(max(0, time.time() - cluster.now()))
        return cluster.topology(topics)

    def now(self) -> float:
        return self._opened.now() if self._opened else time.time()

    def requests_sent(self) -> Mapping[str, int]:
        return self._opened.requests_sent() if self._opened else {}

    def close(self) -> None:
        self._closed.set()
        if self._opened:
            self._opened.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.open(), name)
