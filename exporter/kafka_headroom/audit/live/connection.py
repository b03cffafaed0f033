"""The audit's own connection, so that its reads never hold up a poll."""

from collections import Counter
from collections.abc import Callable

from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter


class AuditConnection:
    """Most audits ask the cluster nothing, so it is opened on demand and closed after each."""

    def __init__(self, connect: Callable[[], Cluster], topics: NameFilter) -> None:
        self._connect, self._topics = connect, topics
        self._cluster: Cluster | None = None
        self._topology = Topology.empty()
        self.requests_sent: Counter[str] = Counter()

    def to(self, topology: Topology) -> Cluster | None:
        """None if the cluster does not answer, or its rows are no longer those of this topology."""
        if self._cluster is None:
            try:
                self._cluster = self._connect()
                self._topology = self._cluster.topology(self._topics)
            except UserError:
                return None
        return self._cluster if self._topology.has_rows_of(topology) else None

    def close(self) -> None:
        cluster, self._cluster, self._topology = self._cluster, None, Topology.empty()
        if cluster:
            self.requests_sent = self.requests_sent + Counter(cluster.requests_sent())
            cluster.close()
