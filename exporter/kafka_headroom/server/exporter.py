"""Runs one poll at a time, and publishes its result for the routes to serve."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from prometheus_client.process_collector import PROCESS_COLLECTOR

from kafka_headroom.audit.live.job import AuditJob
from kafka_headroom.errors import describe_unexpected
from kafka_headroom.metrics.exposition import Exposition, Health
from kafka_headroom.metrics.families import Family
from kafka_headroom.metrics.series import Latest, small_family
from kafka_headroom.model.audit.finding import AuditResult, Skipped
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.audit.as_json import audit_json
from kafka_headroom.report.status_json import status_json
from kafka_headroom.server.bodies import Beginning, Body, Once, json_body
from kafka_headroom.server.http import Handler
from kafka_headroom.server.labelled_metrics import LabelledMetrics, joined

log = logging.getLogger(__name__)

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
FIRST_AUDIT_SECONDS = 2
_NOT_AUDITED = AuditResult(skipped=[Skipped("all", 1, "the cluster has not been audited yet")])


@dataclass(frozen=True)
class Published:
    """One poll as clients see it. The JSON costs nothing until somebody asks for it."""

    health: Health
    snapshot: Snapshot | None
    metrics: Latest[AuditResult | None, Body]  # with these findings
    status: Once[Body] | None  # None without a snapshot
    labelled: Latest[AuditResult | None, LabelledMetrics] | None = None  # only for one of several clusters


class Exporter:
    def __init__(
        self,
        poll: Callable[[], Snapshot],
        requests_sent: Callable[[], Mapping[str, int]],
        losses: Handler,
        exposition: Exposition,
        audit: AuditJob,
        virtual_clock: Callable[[], float] | None = None,
        state_saved: Callable[[], bool] = lambda: True,
        cluster: str | None = None,
    ) -> None:
        """On a virtual clock, nothing in the metrics depends on this machine."""
        self._poll, self._requests_sent, self.losses, self._exposition = poll, requests_sent, losses, exposition
        self._state_saved, self._cluster = state_saved, cluster
        self._time, self._monotonic = virtual_clock or time.time, virtual_clock or time.monotonic
        self._process_series = tuple if virtual_clock else _process_series
        self._audit, self._first_audit_due = audit, 0.0
        self._findings_json = Latest[AuditResult, Body](lambda result: json_body(audit_json(result)))
        self.stopping = threading.Event()
        self.why_stopped: Callable[[], str | None] = lambda: None  # set by whoever runs the polls
        self.published = self._publication(None, Health(state_saved=state_saved()))

    def poll(self) -> None:
        """Never raises. If a bug leaves no result to publish, `up` falls to 0 and the last pairs stay."""
        last, started = self.published, self._monotonic()
        try:
            snapshot: Snapshot | None = self._poll()
            published = self._publication(snapshot, self._health(snapshot, started))
        except Exception as error:
            log.debug("a poll failed", exc_info=error)
            log.error("no result could be published", extra={"error": (reason := describe_unexpected(error))})
            snapshot = last.snapshot and _stale(last.snapshot, reason)
            published = self._publication(snapshot, self._health(snapshot, started))
        if self.stopping.is_set():
            return  # the poll was cut short, which says nothing about the cluster
        if published.health.up and not self._first_audit_due:
            self._first_audit_due = time.monotonic() + FIRST_AUDIT_SECONDS
        self.published = published
        if snapshot and snapshot.up:
            _log_success(snapshot, self._monotonic() - started, last.snapshot)
            self._audit.offer(snapshot)
        elif snapshot:
            log.error("the poll failed; trying again", extra={"error": snapshot.error})

    def audit(self) -> AuditResult | None:
        """Just after the first poll it waits a moment for the first audit, so that a ready exporter has findings."""
        self._audit.has_result.wait(self._first_audit_due - time.monotonic())
        return self._audit.result

    def metrics(self) -> Body:
        return self.published.metrics(self.audit())

    def labelled(self) -> LabelledMetrics:
        audit, labelled = self.audit(), self.published.labelled
        assert labelled
        return labelled(audit)

    def findings(self) -> Body:
        return self._findings_json(self.audit() or _NOT_AUDITED)

    def _health(self, snapshot: Snapshot | None, started: float) -> Health:
        last, up = self.published.health, bool(snapshot and snapshot.up)
        return Health(
            polls=last.polls + 1,
            up=up,
            last_success=self._time() if up else last.last_success,
            poll_seconds=self._monotonic() - started,
            state_saved=self._state_saved(),
            requests=Counter(self._requests_sent()) + Counter(self._audit.requests_sent()),
        )

    def _publication(self, snapshot: Snapshot | None, health: Health) -> Published:
        pieces = chain(self._exposition.render(snapshot, health), self._process_series())
        status = Once(lambda: json_body(status_json(snapshot))) if snapshot else None

        def findings(audit: AuditResult | None) -> str:
            return self._exposition.findings(audit) if audit else ""

        if self._cluster is None:
            text = Beginning(pieces, METRICS_TYPE)
            return Published(health, snapshot, Latest(lambda audit: text.ending_with(findings(audit))), status)
        series = LabelledMetrics.of(self._cluster, pieces)
        labelled = Latest[AuditResult | None, LabelledMetrics](lambda audit: series.ending_with(findings(audit)))
        alone = Latest[AuditResult | None, Body](lambda audit: Body(joined([labelled(audit)]), METRICS_TYPE))
        return Published(health, snapshot, alone, status, labelled)


def _process_series() -> Iterator[str]:
    for metric in PROCESS_COLLECTOR.collect():
        for sample in metric.samples:
            yield small_family(Family(sample.name, metric.documentation), {"": sample.value})


def _stale(last: Snapshot, reason: str) -> Snapshot:
    pairs = replace(last.pairs, stale=np.ones_like(last.pairs.stale))
    return replace(last, up=False, error=reason, logs=None, survey=None, pairs=pairs)


def _log_success(snapshot: Snapshot, seconds: float, before: Snapshot | None) -> None:
    """Only what is new, so that a steady exporter is silent."""
    fields = {"pairs": len(snapshot.pairs.riskiest_first), "seconds": round(seconds, 3)}
    if not (before and before.up):
        log.info("reached the cluster", extra={"cluster_id": snapshot.cluster_id, **fields})
        if not fields["pairs"]:
            log.warning(
                "no group has commits on the topics watched; `kafka-headroom doctor` shows if rights are missing"
            )
    log.debug("poll finished", extra=fields)
    said = {(unknown.kind, unknown.reason) for unknown in before.unknown} if before else set()
    for unknown in snapshot.unknown:
        if (unknown.kind, unknown.reason) not in said:
            details = {"kind": unknown.kind.value, "count": unknown.count, "reason": unknown.reason}
            log.warning("part of the cluster could not be seen", extra=details)
