"""A log together with the broker's tasks on it: retention checks and cleaning passes."""

from dataclasses import dataclass
from typing import Protocol

from kafka_headroom.model.forecast.loss import LossCause
from kafka_headroom.simulator.cluster.brokers import Brokers, Cleaner, Ticker
from kafka_headroom.simulator.log import retention
from kafka_headroom.simulator.log.cleaner import Cleaned, DirtyRange, clean, due_pass, next_pass
from kafka_headroom.simulator.log.flow import Flow
from kafka_headroom.simulator.log.log import Log
from kafka_headroom.simulator.log.rules import NEVER


class LogListener(Protocol):
    def deleting(self, log: Log, count: int, cause: LossCause, now_ms: int) -> None: ...

    def cleaned(self, log: Log, result: Cleaned, now_ms: int) -> None: ...


@dataclass(eq=False)
class Replica:
    """One copy of a partition's log. Brokers share it for as long as their copies cannot differ."""

    log: Log
    cleaner: Cleaner
    brokers: Brokers
    listener: LogListener
    slow_pass: tuple[int, DirtyRange] | None = None  # when it ends, and what it covers
    uncleanable: bool = False  # after a pass failed, until the broker restarts

    def next_task(self, flow: Flow, now_ms: int) -> int:
        """The first check after `now_ms` that can find something to do. The ones before it are skipped."""
        log = self.log
        if not log.rules.compacts:
            due = retention.next_expiry(log, flow, now_ms)
        elif self.uncleanable or not self.cleaner.running:
            return NEVER  # the cleaner's thread also does the retention of compacted logs
        elif self.slow_pass:
            due = self.slow_pass[0]
        else:
            due = min(retention.next_expiry(log, flow, now_ms), next_pass(log, flow, now_ms))
        return self._ticker().first_from(max(due, now_ms + 1))

    def run_tasks(self, now_ms: int) -> None:
        if self._ticker().first_from(now_ms) != now_ms:
            return
        if not self.log.rules.compacts:
            self._retain(now_ms)
            return
        busy = self.cleaner.running and not self.uncleanable
        while busy:
            cleaned = self._clean(now_ms)
            busy = not (self.slow_pass or self.uncleanable) and (self._retain(now_ms) or cleaned)

    def _ticker(self) -> Ticker:
        return self.brokers.cleaner_rounds if self.log.rules.compacts else self.brokers.retention_checks

    def _clean(self, now_ms: int) -> bool:
        if not self.slow_pass and (dirty := due_pass(self.log, now_ms)):
            work = dirty.clean_bytes + 2 * dirty.dirty_bytes  # the dirty part is read for its keys, then again
            speed = self.cleaner.bytes_per_second
            self.slow_pass = (now_ms + (1000 * work // speed if speed else 0), dirty)
        if not self.slow_pass or self.slow_pass[0] > now_ms:
            return False
        dirty, self.slow_pass = self.slow_pass[1], None
        result = clean(self.log, dirty, now_ms)
        self.uncleanable = result.failed
        self.listener.cleaned(self.log, result, now_ms)
        return True

    def _retain(self, now_ms: int) -> bool:
        deleted = False
        for cause, count in retention.expired(self.log, now_ms):
            self.listener.deleting(self.log, count, cause, now_ms)
            self.log.drop_segments(count, now_ms)
            deleted = True
        return deleted
