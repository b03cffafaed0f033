"""Audits the latest poll in the background, so that no check can delay, blind or crash a poll."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextvars import copy_context
from dataclasses import replace

from kafka_headroom.audit.live.connection import AuditConnection
from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.errors import describe_unexpected
from kafka_headroom.model.audit.finding import AuditResult, Skipped
from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.model.forecast.snapshot import Snapshot

log = logging.getLogger(__name__)

SAMPLES_PER_AUDIT = 3  # each reads up to 10,000 records


def in_a_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=copy_context().run, args=[work], name="audit", daemon=True).start()


class AuditJob:
    def __init__(
        self,
        audit: Callable[[LiveCluster], AuditResult],
        connection: AuditConnection,
        start: Callable[[Callable[[], None]], None] = in_a_thread,
    ) -> None:
        self._audit, self._connection, self._start = audit, connection, start
        self._view = LiveView(connection.to, SAMPLES_PER_AUDIT)
        self._lock = threading.Lock()
        self._waiting: Snapshot | None = None
        self._running = False
        self._configs: object = None
        self._config_reads = 0
        self._last_whole = AuditResult()
        self.result: AuditResult | None = None  # the same object until the checks run again
        self.has_result = threading.Event()

    def offer(self, snapshot: Snapshot) -> None:
        """Returns at once. The checks run when configs were read again or have changed, on the newest such poll."""
        logs, survey = snapshot.logs, snapshot.survey
        if not (logs and survey) or (logs.configs is self._configs and survey.config_reads == self._config_reads):
            return
        self._configs, self._config_reads = logs.configs, survey.config_reads
        with self._lock:
            overtaken, self._waiting = self._waiting, snapshot
            was_running, self._running = self._running, True
        if not was_running:
            self._start(self._work)
        elif overtaken:
            log.warning("the audit is taking longer than its interval, so the findings are old")

    def requests_sent(self) -> Mapping[str, int]:
        return self._connection.requests_sent

    def _work(self) -> None:
        while snapshot := self._take():
            try:
                self.result = self._last_whole = self._audit(self._view.of(snapshot))
            except Exception as error:
                reason = describe_unexpected(error)
                log.debug("an audit failed", exc_info=error)
                log.error("the audit failed; keeping its last findings", extra={"error": reason})
                failure = Skipped("all", 1, f"the last audit failed: {reason}")
                self.result = replace(self._last_whole, skipped=[failure, *self._last_whole.skipped])
            self._connection.close()
            self.has_result.set()

    def _take(self) -> Snapshot | None:
        with self._lock:
            snapshot, self._waiting = self._waiting, None
            self._running = snapshot is not None
        return snapshot
