"""The start of a poll: find a broker that answers, and learn the cluster's layout from it."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import cache, partial

from kafka.protocol.metadata import MetadataResponse

from kafka_headroom.errors import ClusterError
from kafka_headroom.kafka.requests.layout import Layout
from kafka_headroom.kafka.wire import metadata
from kafka_headroom.kafka.wire.apis import METADATA, OFFSET_FETCH, Error, fault_of
from kafka_headroom.kafka.wire.pool import Pool, Request, ThrottledError, UnsupportedError
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.names import NameFilter

log = logging.getLogger(__name__)

_POLLS_PER_BROKER = 10  # how long one broker is asked for metadata before the next one is
_EXPLAIN_SECONDS = (1.0, 5.0)  # least and most; within that, what is left of the timeout


class MetadataLookup:
    def __init__(self, pool: Pool, bootstrap: Sequence[str], explain: Callable[[Sequence[str], float], str]) -> None:
        """`explain` says, within the given seconds, why these addresses cannot be reached."""
        self._pool, self._bootstrap, self._explain_failure = pool, list(bootstrap), explain
        self._metadata: metadata.Metadata | None = None
        self._built: tuple[NameFilter, Layout] | None = None
        self._brokers: list[str] = []  # in the order in which to ask them
        self._polls_left = _POLLS_PER_BROKER

    @property
    def cluster_id(self) -> str:
        return self._metadata.cluster_id if self._metadata else ""

    def switch_broker(self) -> None:
        """A broker that is cut off from the controller keeps giving old metadata, so ask another next time."""
        self._polls_left = 0

    def lists(self, topic: str) -> bool:
        """Whether the cluster has this topic, even if the topic filter leaves it out."""
        return bool(self._metadata and any(name == topic for name, _, _ in self._metadata.partitions.topics))

    def missing(self, topics: Sequence[str]) -> dict[str, Fault]:
        """Asked for by name, a topic that we may not describe gets another error than one that does not exist."""
        request = Request(METADATA, partial(metadata.metadata_request, topics), _why_missing)
        answer = self._pool.ask_any(request, self._pool.deadline()) if topics else {}
        return {name: answer if isinstance(answer, Fault) else answer.get(name, Fault.UNAVAILABLE) for name in topics}

    def refresh(self, names: NameFilter) -> Layout:
        old, new = self._metadata, self._fetch()
        self._metadata = new
        self._pool.begin_poll(new.brokers)
        if not self._built or self._built[0] != names or old != new:
            self._built = names, Layout.of(new, names, self._built[1] if self._built else None)
        return self._built[1]

    def _fetch(self) -> metadata.Metadata:
        pool, deadline = self._pool, self._pool.deadline()
        silent = {pool.brokers[node] for node in pool.silent}
        self._polls_left -= 1
        if self._polls_left < 0 or silent:
            self._polls_left = _POLLS_PER_BROKER
            self._brokers = sorted(self._brokers[1:] + self._brokers[:1], key=silent.__contains__)
        request = Request(METADATA, _all_topics, self._decode, needs=[OFFSET_FETCH])
        source, found = self._from_our_cluster(request, deadline)
        advertised = list(found.brokers.values())
        if source not in advertised:
            source = self._reach_one(advertised, source)
        known = [address for address in self._brokers if address in advertised]
        self._brokers = list(dict.fromkeys([source, *known, *advertised]))
        return found

    def _from_our_cluster(self, request: Request[metadata.Metadata], deadline: float) -> tuple[str, metadata.Metadata]:
        """Only a bootstrap address may introduce a new cluster id. Any other may just have been handed on."""
        while True:
            answer = self._pool.first(list(dict.fromkeys(self._brokers + self._bootstrap)), request, deadline)
            if isinstance(answer, dict):
                raise ClusterError(self._explain(answer, deadline))
            source, found = answer
            if source in self._bootstrap or found.cluster_id == self.cluster_id:
                return answer
            fields = {"address": source, "cluster_id": self.cluster_id, "found_cluster_id": found.cluster_id}
            log.warning("a broker's address now belongs to another cluster; not following it", extra=fields)
            self._brokers.remove(source)

    def _decode(self, data: bytes, version: int) -> metadata.Metadata:
        found = metadata.decode(data, version, self._metadata)
        if not found.brokers:
            raise _NoBrokersError
        return found

    def _reach_one(self, advertised: list[str], source: str) -> str:
        answer = self._pool.first(advertised, Request(METADATA, _no_topics, lambda *_: None), self._pool.deadline())
        if isinstance(answer, dict):
            self._check_open()
            address, error = next(iter(answer.items()))
            raise ClusterError(
                f"{source} answers, but none of the brokers that it advertises does ({address}: {error}). "
                "Make those addresses reachable from here, or correct the brokers' advertised.listeners."
            )
        return answer[0]

    def _explain(self, failures: dict[str, Exception], deadline: float) -> str:
        self._check_open()
        for address, error in failures.items():
            if isinstance(error, UnsupportedError) and error.args == (OFFSET_FETCH,):
                return f"The broker at {address} is too old: it lacks OffsetFetch v6. Kafka 2.8 or later is needed."
            if isinstance(error, ThrottledError):
                return f"The broker at {address} was not asked: {error}. Raise its request quota, or --timeout."
            if isinstance(error, _NoBrokersError):
                return f"The broker at {address} knows of no live brokers. Wait until the cluster has started."
        least, most = _EXPLAIN_SECONDS
        seconds = min(most, max(least, deadline - time.monotonic()))
        explained = self._pool.run(lambda: self._explain_failure(self._bootstrap, seconds), seconds + least)
        self._check_open()
        return explained or (
            f"No broker at {', '.join(self._bootstrap)} answered within {self._pool.timeout:g}s. "
            "Check the address and the brokers, or raise --timeout."
        )

    def _check_open(self) -> None:
        if self._pool.closed:
            raise ClusterError("The connection to the cluster was closed.")


class _NoBrokersError(Exception):
    pass


def _why_missing(data: bytes, version: int) -> dict[str, Fault]:
    return {
        topic.name: Fault.NONE if topic.error_code == Error.UNKNOWN_TOPIC_OR_PARTITION else fault_of(topic.error_code)
        for topic in MetadataResponse.decode(data, version=version).topics
        if topic.error_code
    }


@cache
def _all_topics(version: int) -> bytes:
    return metadata.metadata_request(None, version)


def _no_topics(version: int) -> bytes:
    return metadata.metadata_request([], version)
