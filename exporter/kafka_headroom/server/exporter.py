"""Runs one poll at a time, and publishes its result for the routes to serve."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from prometheus_client.process_collector import PROCESS_COLLECTOR

from kafka_headroom.errors import UserError, describe_unexpected
from kafka_headroom.metrics.exposition import Exposition, Health
from kafka_headroom.metrics.series import small_family
from kafka_headroom.model.audit.finding import AuditResult, Skipped
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.audit.as_json import audit_json
from kafka_headroom.report.status_json import status_json
from kafka_headroom.server.bodies import Body, Once, json_body

log = logging.getLogger(__name__)

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_NOT_AUDITED = AuditResult(skipped=[Skipped("all", 1, "the cluster has not been read yet")])


@dataclass(frozen=True)
class Published:
    """One poll as clients see it. The JSON costs nothing until somebody asks for it."""

    health: Health
    snapshot: Snapshot | None
    metrics: Body
    losses: Once[Body]
    findings: Once[Body]
    status: Once[Body] | None  # None without a snapshot


class Exporter:
    def __init__(
        self,
        poll: Callable[[], Snapshot],
        requests_sent: Callable[[], Mapping[str, int]],
        losses: Callable[[], Mapping[str, object]],
        exposition: Exposition,
        virtual_clock: Callable[[], float] | None = None,
    ) -> None:
        """On a virtual clock, nothing in the metrics depends on this machine."""
        self._time, self._monotonic = virtual_clock or time.time, virtual_clock or time.monotonic
        self._process_series = tuple if virtual_clock else _process_series
        self._poll, self._requests_sent, self._losses, self._exposition = poll, requests_sent, losses, exposition
        self.stopping = threading.Event()
        self.published = self._publication(None, Health())

    def poll(self) -> None:
        """Never raises. Whatever goes wrong, `up` falls to 0 and the last pairs stay, so that no page resolves."""
        last, started = self.published, self._monotonic()
        try:
            snapshot = self._poll()
            published = self._publication(snapshot, self._health(snapshot, started))
        except Exception as error:
            log.debug("a poll failed", exc_info=error)
            reason = str(error) if isinstance(error, UserError) else describe_unexpected(error)
            blind = last.snapshot and _gone_blind(last.snapshot, reason)
            published = self._publication(blind, self._health(blind, started))
        else:
            reason = snapshot.error or ""
        if self.stopping.is_set():
            return  # the poll was cut short, which says nothing about the cluster
        self.published = published
        if published.snapshot and published.snapshot.up:
            _log_success(published.snapshot, self._monotonic() - started, last.snapshot)
        else:
            log.error("the poll failed; trying again", extra={"error": reason})

    def _health(self, snapshot: Snapshot | None, started: float) -> Health:
        last, up = self.published.health, bool(snapshot and snapshot.up)
        return Health(
            polls=last.polls + 1,
            up=up,
            last_success=self._time() if up else last.last_success,
            poll_seconds=self._monotonic() - started,
            requests=dict(self._requests_sent()),
        )

    def _publication(self, snapshot: Snapshot | None, health: Health) -> Published:
        text = chain(self._exposition.render(snapshot, health), self._process_series())
        audit = (snapshot and snapshot.audit) or _NOT_AUDITED
        return Published(
            health=health,
            snapshot=snapshot,
            metrics=Body(text, METRICS_TYPE),
            losses=Once(lambda: json_body(self._losses())),
            findings=Once(lambda: json_body(audit_json(audit))),
            status=Once(lambda: json_body(status_json(snapshot))) if snapshot else None,
        )


def _process_series() -> Iterator[str]:
    for metric in PROCESS_COLLECTOR.collect():
        for sample in metric.samples:
            yield small_family(sample.name, metric.documentation, {"": sample.value})


def _gone_blind(last: Snapshot, reason: str) -> Snapshot:
    pairs = replace(last.pairs, stale=np.ones_like(last.pairs.stale))
    return replace(last, up=False, error=reason, logs=None, pairs=pairs)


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
