"""The whole text of /metrics."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from kafka_headroom import __version__
from kafka_headroom.metrics import families
from kafka_headroom.metrics.disks import disk_series
from kafka_headroom.metrics.kafka_exporter import KafkaExporterSeries
from kafka_headroom.metrics.kafka_lag_exporter import KafkaLagExporterSeries
from kafka_headroom.metrics.pairs import PairSeries, exported_pairs
from kafka_headroom.metrics.series import Latest, labels, small_family
from kafka_headroom.metrics.topics import TopicSeries
from kafka_headroom.model.audit.finding import AuditResult, Level
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.poll.observation import UnknownKind


@dataclass(frozen=True)
class Health:
    """How polling goes. None until there is something to say."""

    polls: int = 0
    up: bool | None = None
    last_success: float | None = None
    poll_seconds: float | None = None
    requests: Mapping[str, int] = field(default_factory=dict)
    state_saved: bool | None = None


@dataclass(frozen=True)
class Directions:
    """What an alert tells its reader of where to look and whom to ask."""

    scheme: str = "http"
    url: str = ""
    contacts: Mapping[str, str] = field(default_factory=dict)  # by owner


class Exposition:
    """Keeps labels from one poll to the next, so use one for all polls, from one thread."""

    def __init__(
        self,
        max_pairs: int,
        compat: Collection[str] = (),
        cluster_name: str | None = None,
        directions: Directions | None = None,
    ) -> None:
        self._max_pairs, self._directions = max_pairs, _direction_series(directions or Directions())
        self._pairs, self._topics = PairSeries(), TopicSeries()
        self.findings = Latest(_finding_series)
        self._kafka_exporter = KafkaExporterSeries() if "kafka-exporter" in compat else None
        self._lag_exporter = KafkaLagExporterSeries(cluster_name) if "kafka-lag-exporter" in compat else None

    def render(self, snapshot: Snapshot | None, health: Health) -> Iterator[str]:
        """In pieces, so that the whole text need never be in memory."""
        yield from _health_series(health)
        yield self._directions
        if snapshot is None:
            return
        exported, dropped = exported_pairs(snapshot, self._max_pairs)
        yield _unknown_series(snapshot, dropped)
        yield from self._pairs.render(snapshot.pairs, exported)
        yield from self._topics.render(snapshot.logs, snapshot.now)
        yield from disk_series(snapshot)
        if snapshot.logs and self._kafka_exporter:
            yield from self._kafka_exporter.render(snapshot.logs)
        if self._lag_exporter:
            yield from self._lag_exporter.render(snapshot, health.poll_seconds)


def _health_series(health: Health) -> Iterator[str]:
    yield small_family(families.BUILD_INFO, {labels(version=__version__): 1})
    for family, value in (
        (families.UP, health.up),
        (families.LAST_SUCCESS, health.last_success),
        (families.POLL_DURATION, health.poll_seconds),
        (families.POLLS, health.polls),
        (families.STATE_SAVED, health.state_saved),
    ):
        yield small_family(family, {} if value is None else {"": value})
    requests = {labels(api=api): count for api, count in sorted(health.requests.items())}
    yield small_family(families.REQUESTS, requests)


def _direction_series(directions: Directions) -> str:
    contacts = {labels(owner=owner, contact=contact): 1 for owner, contact in directions.contacts.items()}
    web = {labels(scheme=directions.scheme, url=directions.url): 1}
    return small_family(families.WEB_INFO, web) + small_family(families.OWNER_INFO, contacts)


def _unknown_series(snapshot: Snapshot, dropped: int) -> str:
    counts = dict.fromkeys(UnknownKind, 0) | {UnknownKind.DROPPED: dropped}
    for unknown in snapshot.unknown:
        counts[unknown.kind] += unknown.count
    values = {labels(kind=kind): count for kind, count in counts.items()}
    return small_family(families.UNKNOWN, values)


def _finding_series(audit: AuditResult) -> str:
    counts = Counter(
        labels(check=finding.check, level=finding.level, topic=finding.topic or "", owner=finding.owner or "")
        for finding in audit.findings
        if finding.level is not Level.INFO
    )
    return small_family(families.FINDINGS, dict(sorted(counts.items())))
