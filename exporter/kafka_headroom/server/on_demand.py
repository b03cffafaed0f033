"""A connection for the routes that ask the brokers. It is never the poll's, so no request can delay a poll."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from pydantic import ValidationError

from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.names import Matching, NameFilter
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.rate_limit import BusyError
from kafka_headroom.text.validation import describe_problem

_WAIT_SECONDS = 5


class OnDemand:
    """Opened for one request at a time, and closed after it."""

    def __init__(self, connect: Callable[[], Cluster]) -> None:
        self._connect, self._lock = connect, threading.Lock()
        self._requests: Counter[str] = Counter()

    @contextmanager
    def connection(self) -> Iterator[Cluster]:
        """Raises BusyError if another request keeps it for long."""
        if not self._lock.acquire(timeout=_WAIT_SECONDS):
            raise BusyError(_WAIT_SECONDS)
        try:
            with closing(self._connect()) as cluster:
                try:
                    yield cluster
                finally:
                    self._requests = self._requests + Counter(cluster.requests_sent())
        finally:
            self._lock.release()

    @contextmanager
    def with_rows_of(self, topology: Topology) -> Iterator[Cluster]:
        """A connection on which the rows of a poll can be asked about."""
        with self.connection() as cluster:
            now = cluster.topology(NameFilter(Matching(topology.topic_index.__contains__)))
            if now.cluster_id != topology.cluster_id or not now.has_rows_of(topology):
                raise ClusterError("topics have changed since the last poll; try again after the next")
            yield cluster

    def with_requests(self, others: Callable[[], Mapping[str, int]]) -> Callable[[], Mapping[str, int]]:
        """Running totals by API: those of `others`, and these."""
        return lambda: Counter(others()) + self._requests


def last_poll(exporter: Exporter) -> Snapshot:
    """Raises ClusterError unless it reached the cluster."""
    if not (snapshot := exporter.published.snapshot):
        raise ClusterError("the first poll has not finished")
    if not snapshot.up:
        raise ClusterError(f"the last poll failed: {snapshot.error}")
    return snapshot


def asked_settings(query: Mapping[str, str], names: tuple[str, ...], served: Settings) -> Settings:
    """These parameters, read like the flags of the same names, with the exporter's owners."""
    try:
        asked = Settings.model_validate({name: query[name] for name in names if query.get(name)})
    except ValidationError as error:
        detail = error.errors()[0]
        raise UserError(f"{detail['loc'][0]}: {describe_problem(detail, Settings)}") from None
    return asked.model_copy(update={"owners": served.owners})
