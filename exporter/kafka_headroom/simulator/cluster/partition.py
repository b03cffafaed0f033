"""One partition: its replicas, its producer and its readers, updated lazily by `sync`.

State changes only at scheduled times (wakes), which do not depend on when `sync` is called. In between, the log grows.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss import LossCause
from kafka_headroom.simulator.clients.inflow import Inflow
from kafka_headroom.simulator.clients.reader import Reader
from kafka_headroom.simulator.cluster.brokers import Brokers
from kafka_headroom.simulator.cluster.replica import Replica
from kafka_headroom.simulator.journal import Journal, Line
from kafka_headroom.simulator.log.cleaner import Cleaned
from kafka_headroom.simulator.log.epochs import LeaderEpochs
from kafka_headroom.simulator.log.flow import Flow
from kafka_headroom.simulator.log.log import Log, segment_capacity
from kafka_headroom.simulator.log.pieces import NO_TIMESTAMP, Holds, Single, Transaction
from kafka_headroom.simulator.log.rules import NEVER, LogRules
from kafka_headroom.simulator.scenario.specs import Backlog, RecordSpec
from kafka_headroom.text.units import plural

MAX_SEGMENTS = 20_000  # then writes fail, as they do on a broker that runs out of file handles
_KEPT_LINES, _KEPT_ROUTINE_LINES = 500, 40
_REASONS = {LossCause.TIME: "retention.ms", LossCause.SIZE: "retention.bytes", LossCause.DELETED: "DeleteRecords"}


class RefusedError(UserError):
    """Kafka would turn the request down."""


class Partition:
    def __init__(
        self,
        topic: str,
        number: int,
        placement: tuple[int, ...],
        rules: LogRules,
        brokers: Brokers,
        journal: Journal,
        inflow: Inflow,
        now_ms: int,
    ) -> None:
        self.topic, self.number, self.placement = topic, number, placement
        self.name = f"{topic}-{number}"
        self.journal = journal
        self.inflow = inflow
        self.readers: list[Reader] = []
        self.lines: deque[Line] = deque(maxlen=_KEPT_LINES)
        self.routine_lines: deque[Line] = deque(maxlen=_KEPT_ROUTINE_LINES)
        self.has_spelled_records = False
        self.deleted = False
        self.leader = brokers.first_up(placement)
        self.epochs = LeaderEpochs()
        self.log = Log(rules, now_ms, inflow.seed, self._rolled)  # the leader's
        shared = Replica(self.log, brokers.cleaners[placement[0]], brokers, self)
        self.replicas = dict.fromkeys(placement, shared)
        self._distinct = [shared]
        self._brokers = brokers
        self._transaction: Transaction | None = None
        self._refusal: str | None = None
        self._synced_ms = now_ms
        self._wake_ms = NEVER
        self._settle(now_ms)

    def sync(self, now_ms: int) -> None:
        if now_ms == self._synced_ms:
            return
        while self._wake_ms <= now_ms:
            self._wake(self._wake_ms)
        self._produce(now_ms)

    @contextmanager
    def changing(self, now_ms: int) -> Iterator[None]:
        """Wraps any change to the partition, its brokers or its readers: syncs before, and reschedules after."""
        self.sync(now_ms)
        self._advance_readers(now_ms)
        try:
            yield
        finally:
            self._settle(now_ms)

    def set_rules(self, rules: LogRules) -> None:
        for replica in self._distinct:
            replica.log.rules = rules
            if not rules.compacts:
                replica.slow_pass = None

    def write(self, record: RecordSpec, timestamp_ms: int, now_ms: int) -> int:
        offset, rules = self.log.end, self.log.rules
        transaction = (self._transaction or Transaction(offset)) if record.transactional or record.marker else None
        if record.marker:
            batch = Single(offset, now_ms, holds=Holds.MARKER, transaction=transaction)
            self._require_writable(None)
        else:
            stamp_ms = now_ms if rules.append_time else timestamp_ms
            batch = Single(offset, stamp_ms, record.key, record.value, transaction=transaction)
            skew_ms = 0 if stamp_ms == NO_TIMESTAMP else stamp_ms - now_ms
            self._require_writable(rules.refusal(batch.size, record.key is not None, skew_ms))
        if transaction:
            transaction.aborted = record.marker == "abort"
            self._transaction = None if record.marker else transaction
        self.has_spelled_records = True
        for replica in self._distinct:
            replica.log.append(batch, now_ms)
        return offset

    def fill(self, backlog: Backlog, now_ms: int) -> None:
        flow = self.inflow.backlog(backlog, self.log.end, now_ms)
        rules, end = self.log.rules, self.log.end + backlog.count
        refusal = rules.refusal(flow.record_bytes, flow.keys != "none", flow.timestamp(end - 1) - now_ms)
        self._require_writable(refusal, backlog.count // segment_capacity(rules, flow))
        self._extend(flow, end)

    def delete_records(self, before: int, now_ms: int) -> None:
        if self.log.rules.compacts and not self.log.rules.deletes:
            raise RefusedError(f"{self.name} is only compacted, so its records cannot be deleted (POLICY_VIOLATION)")
        if before > self.log.end:
            raise RefusedError(f"{self.name} ends at offset {self.log.end} (OFFSET_OUT_OF_RANGE)")
        self._start_moving(before, LossCause.DELETED, now_ms)

    def truncate(self, offset: int, now_ms: int) -> None:
        if offset > self.log.end:
            raise RefusedError(f"{self.name} ends at offset {self.log.end}, so it cannot be truncated to {offset}")
        for reader in self.readers:
            reader.truncating(offset, now_ms)
        for replica in self._distinct:
            self._transaction, replica.slow_pass = replica.log.truncate(offset, now_ms), None
        if self._transaction:
            self._transaction.aborted = False  # its marker may have gone
        self.inflow.truncate(offset, now_ms)
        self.epochs.begin(offset)

    def delete(self, now_ms: int) -> None:
        self.sync(now_ms)
        self._advance_readers(now_ms)
        for reader in self.readers:
            reader.losing(self.log.end, LossCause.TOPIC_DELETED, now_ms)
        self.deleted = True

    def tell(self, now_ms: int, message: str) -> None:
        self.lines.append(Line(now_ms, f"{self.name}: {message}", topics=(self.topic,)))

    def deleting(self, log: Log, count: int, cause: LossCause, now_ms: int) -> None:
        if log is self.log:
            start = max(log.start, log.base_after(count - 1))
            deleted = f"{_REASONS[cause]} deleted {plural(count, 'segment')}"
            self._routine(now_ms, f"{deleted}; the log starts at offset {start:,}")
            self._start_moving(start, cause, now_ms)

    def cleaned(self, log: Log, result: Cleaned, now_ms: int) -> None:
        if log is self.log:
            removed = plural(result.removed_records, "record")
            if result.failed:
                self.tell(now_ms, "the cleaner overflowed an index (segment.index.bytes) and gives the partition up")
            else:
                self._routine(now_ms, f"the cleaner removed {removed} below offset {log.clean_end:,}")
            for tombstones in result.expired_tombstones:
                for reader in self.readers:
                    reader.tombstones_expired(tombstones, now_ms)

    def _rolled(self, log: Log, now_ms: int) -> None:
        if log is self.log:
            self._routine(now_ms, f"a new segment begins at offset {log.end:,}")

    def _routine(self, now_ms: int, message: str) -> None:
        self.routine_lines.append(Line(now_ms, f"{self.name}: {message}", routine=True, topics=(self.topic,)))

    def _start_moving(self, start: int, cause: LossCause, now_ms: int) -> None:
        for reader in self.readers:
            reader.losing(start, cause, now_ms)
        for replica in self._distinct:
            replica.log.start = max(replica.log.start, min(start, replica.log.end))
        for reader in self.readers:
            reader.recover(now_ms)

    def _require_writable(self, refusal: str | None, more_segments: int = 0) -> None:
        if refusal := self._blockage(more_segments) or refusal:
            raise RefusedError(f"{self.name} refused the write: {refusal}")

    def _blockage(self, more_segments: int = 0) -> str | None:
        if self.leader < 0:
            return "it has no leader"
        if len(self.log.segments) + more_segments > MAX_SEGMENTS:
            return f"the simulator keeps at most {MAX_SEGMENTS:,} segments of a partition"
        return None

    def _produce(self, now_ms: int) -> None:
        self._synced_ms = now_ms
        flow = self.inflow.flow
        if (end := flow.end_at(now_ms)) > self.log.end:
            self._extend(flow, end)

    def _extend(self, flow: Flow, end: int) -> None:
        for replica in self._distinct:
            replica.log.extend(flow, end)

    def _advance_readers(self, now_ms: int) -> None:
        for reader in self.readers:
            reader.advance(now_ms)

    def _wake(self, now_ms: int) -> None:
        self._produce(now_ms)
        self._advance_readers(now_ms)
        for replica in self._distinct:
            replica.run_tasks(now_ms)
        if now_ms >= self.inflow.until_ms or self._refusal or self._blockage():
            self._restart_flow(now_ms)
        self._plan(now_ms)

    def _settle(self, now_ms: int) -> None:
        self._split_replicas()
        if (leader := self._brokers.first_up(self.placement)) != self.leader:
            self.leader = leader
            self.epochs.begin(self.log.end)
        if self.leader >= 0:
            self.log = self.replicas[self.leader].log
        self._restart_flow(now_ms)
        for reader in self.readers:
            reader.recover(now_ms)
        self._plan(now_ms)

    def _split_replicas(self) -> None:
        """A broker whose cleaner differs from its peers' gets its own copy of a compacted log."""
        cleaners = self._brokers.cleaners
        for replica in list(self._distinct):
            first, *others = (broker for broker in self.placement if self.replicas[broker] is replica)
            for broker in others:
                if replica.log.rules.compacts and cleaners[broker] != cleaners[first]:
                    self.replicas[broker] = replace(replica, log=replica.log.copy())
                    self._distinct.append(self.replicas[broker])
        for broker in reversed(self.placement):
            replica = self.replicas[broker]
            if replica.cleaner != cleaners[broker]:
                replica.cleaner, replica.slow_pass = cleaners[broker], None
            replica.uncleanable &= broker not in self._brokers.down

    def _restart_flow(self, now_ms: int) -> None:
        refusal = self.inflow.restart(self.log, self._blockage(), now_ms)
        if refusal and refusal != self._refusal:
            self.tell(now_ms, f"the producer's writes fail: {refusal}")
        self._refusal = refusal
        self.inflow.forget_before(now_ms - max((reader.delay_ms for reader in self.readers), default=0))

    def _plan(self, now_ms: int) -> None:
        flow = self.inflow.flow
        self._wake_ms = self.inflow.until_ms
        if self.leader >= 0:
            self._wake_ms = min(self._wake_ms, *(replica.next_task(flow, now_ms) for replica in self._distinct))
        if flow.slope:
            # Look in before tiny segments can pile up far past the limit.
            room = max(1, MAX_SEGMENTS + 1 - len(self.log.segments))
            self._wake_ms = min(
                self._wake_ms, flow.arrival(self.log.end + room * segment_capacity(self.log.rules, flow))
            )
