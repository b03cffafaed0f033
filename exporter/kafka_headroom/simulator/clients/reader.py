"""One group's position and committed offset in one partition."""

from bisect import bisect_right
from dataclasses import replace
from operator import attrgetter
from typing import Protocol

from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.model.forecast.loss import LossCause
from kafka_headroom.simulator.clients.inflow import Inflow
from kafka_headroom.simulator.journal import Journal, MissedTombstones, TrueLoss
from kafka_headroom.simulator.log.epochs import NO_EPOCH, LeaderEpochs
from kafka_headroom.simulator.log.flow import ONE
from kafka_headroom.simulator.log.log import Log
from kafka_headroom.simulator.log.pieces import Holds, Piece, Single
from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.scenario.fields import to_ms
from kafka_headroom.simulator.scenario.specs import GroupSpec
from kafka_headroom.text.units import plural

_SINCE = attrgetter("since_ms")


class ReadPartition(Protocol):
    """What a reader uses of its partition."""

    topic: str
    number: int
    leader: int
    log: Log
    epochs: LeaderEpochs
    inflow: Inflow
    journal: Journal
    has_spelled_records: bool

    def sync(self, now_ms: int) -> None: ...

    def tell(self, now_ms: int, message: str) -> None: ...


class Reader:
    def __init__(self, group: str, spec: GroupSpec, partition: ReadPartition, now_ms: int) -> None:
        self.group, self.spec, self.partition = group, spec, partition
        self.commit: int | None = None
        self.commit_epoch = NO_EPOCH  # the leader epoch that the commit carries
        self.committed_ms = now_ms
        self.subscribed = True
        self.reading = False
        self.delay_ms = 0
        self.cache: dict[str, str] = {}  # the spelled-out values that it holds, as a table built from the log would
        self._level = 0
        self._first_read_ms = NEVER  # NEVER until it has a position
        self._committed_position: int | None = None
        self._has_run = False
        self._slope: int | None = None
        self._commit_every_ms = 1
        self._started_ms = self._advanced_ms = now_ms
        self._last_loss: TrueLoss | None = None

    @property
    def position(self) -> int | None:
        return None if self._first_read_ms == NEVER else self._level // ONE

    def tune(self, spec: GroupSpec, slope: int | None) -> None:
        self.spec, self._slope = spec, slope
        self.delay_ms, self._commit_every_ms = to_ms(spec.delay), to_ms(spec.commit_every)

    def start(self, now_ms: int) -> None:
        self.reading, self._has_run, self._started_ms = True, True, now_ms
        log, offset = self.partition.log, self.commit
        if offset is not None and self.commit_epoch != NO_EPOCH:
            offset = min(offset, self.partition.epochs.end_of(self.commit_epoch, log)[1])
        if offset is not None and log.start <= offset <= log.end:
            # A commit without an epoch cannot show that its offsets were truncated and used again.
            self._lose_unread(0, offset, LossCause.SKIPPED, now_ms)
            self._level = offset * ONE
        else:
            self._reset(now_ms)

    def expect_from_start(self, now_ms: int) -> None:
        """For a partition added to a topic that the group reads: all of it is unread, though there is no commit."""
        self._first_read_ms = now_ms

    def stop(self, now_ms: int, *, commits: bool) -> None:
        self.reading = False
        if commits:
            self._commit(now_ms)
        elif self._committed_position is not None:
            self._level = self._committed_position * ONE  # what it had in hand will be read again

    def place(self, offset: int, now_ms: int) -> None:
        """Commits an offset as an admin tool would. The group counts as having read all that lies before it.

        A consumer that has run and is now stopped skips what lies between. Other commits spell out a group's progress.
        """
        if self._has_run and not self.reading:
            self._lose_unread(0, min(offset, self.partition.log.end), LossCause.SKIPPED, now_ms)
        self.commit = self._committed_position = offset
        self.commit_epoch = NO_EPOCH
        self.committed_ms, self._first_read_ms = now_ms, -NEVER
        self._level = 0
        self._move_to(offset * ONE)

    def expire(self, now_ms: int) -> None:
        self.commit, self.commit_epoch = None, NO_EPOCH
        if not self.reading:
            self._lose_unread(0, self.partition.log.end, LossCause.OFFSETS, now_ms)

    def committed(self, now_ms: int) -> int | None:
        """The committed offset at that time. Sync the partition first."""
        if self.reading and self.partition.leader >= 0:
            due_ms = now_ms - (now_ms - self._started_ms) % self._commit_every_ms
            if due_ms > self._advanced_ms:
                self._read(due_ms)
                self._commit(due_ms)
        return self.commit

    def advance(self, now_ms: int) -> None:
        if self.reading and self.partition.leader >= 0:
            self.committed(now_ms)
            self._read(now_ms)
        self._advanced_ms = now_ms

    def losing(self, start: int, cause: LossCause, now_ms: int) -> None:
        """Records the unread offsets that are lost when the log's start moves to `start`."""
        self._lose_unread(0, start, cause, now_ms)

    def truncating(self, end: int, now_ms: int) -> None:
        """The log is about to end at `end`. A position past it goes back to it; the commit stays as it is."""
        self._lose_unread(end, self.partition.log.end, LossCause.TRUNCATED, now_ms)
        self._level, self._last_loss = min(self._level, end * ONE), None
        if self._committed_position is not None:
            self._committed_position = min(self._committed_position, end)

    def recover(self, now_ms: int) -> None:
        """Resets a position that is outside the log, as `auto.offset.reset` does."""
        log = self.partition.log
        if self.spec.kind is GroupKind.SHARE and self.commit is not None and self.commit < log.start:
            self.commit = log.start
            self._level = max(self._level, log.start * ONE)
        if self.reading and not log.start <= self._level // ONE <= log.end:
            self._reset(now_ms)

    def tombstones_expired(self, piece: Piece, now_ms: int) -> None:
        offset, key = max(piece.base, self._level // ONE), None
        if not self.subscribed or offset >= piece.end:
            return
        if isinstance(piece, Single):
            key, count = piece.key, int(piece.key in self.cache)
        else:
            saw_older_values = piece.cleaned_ms is not None and self._first_read_ms < piece.cleaned_ms
            count = piece.flow.tombstones(offset, piece.end) if saw_older_values else 0
            offset = piece.flow.first_tombstone(offset)
        if count:
            partition = self.partition
            missed = MissedTombstones(self.group, partition.topic, partition.number, offset, count, key, now_ms / 1000)
            partition.journal.missed.append(missed)
            what = f"{count:,} deleted keys" if key is None else f"the deleted key {key}"
            partition.tell(now_ms, f"tombstones expired before {self.group} read them, so it keeps {what}")

    def _read(self, now_ms: int) -> None:
        """Moves the position as far as the group's speed allows, but never past the records that had arrived."""
        log, flows = self.partition.log, self.partition.inflow.flows
        at_ms, until_ms = self._advanced_ms - self.delay_ms, now_ms - self.delay_ms
        self._advanced_ms = now_ms
        level, ceiling = self._level, NEVER
        if self.spec.read_committed and log.open_transaction is not None:
            ceiling = log.stable_end * ONE
        last = bisect_right(flows, until_ms, key=_SINCE) - 1
        if self._slope is None:
            if last >= 0:
                level = max(level, min(ceiling, flows[last].level_at(until_ms)))
        else:
            for index in range(max(0, bisect_right(flows, at_ms, key=_SINCE) - 1), last + 1):
                flow = flows[index]
                bend_ms = until_ms if index == last else flows[index + 1].since_ms
                # After a reset to the end, a reader with a delay waits until the next record is old enough.
                from_ms = max(at_ms, flow.since_ms, flow.reaches(level))
                reach = log.forward(level, self._slope * max(0, bend_ms - from_ms))
                level = max(level, min(reach, ceiling, flow.level_at(bend_ms)))
        self._move_to(level)

    def _move_to(self, level: int) -> None:
        if self.partition.has_spelled_records:
            log = self.partition.log
            for piece in log.pieces(max(self._level // ONE, log.start), level // ONE):
                if not isinstance(piece, Single) or piece.key is None:
                    continue
                if self.spec.read_committed and piece.transaction and piece.transaction.aborted:
                    continue
                if piece.value is None:
                    self.cache.pop(piece.key, None)
                else:
                    self.cache[piece.key] = piece.value
        self._level = level

    def _commit(self, now_ms: int) -> None:
        position = self._level // ONE
        if self.spec.commits == "position" or position != self._committed_position:
            self.commit = position if self.spec.commits == "position" else self._before_markers(position)
            self.commit_epoch, self.committed_ms = self.partition.epochs.current, now_ms
        self._committed_position = position

    def _before_markers(self, position: int) -> int:
        log = self.partition.log
        while isinstance(last := next(log.pieces(position - 1, position), None), Single) and last.holds is Holds.MARKER:
            position -= 1
        return position

    def _reset(self, now_ms: int) -> None:
        log, position = self.partition.log, self.position
        target = log.start if self.spec.reset == "earliest" else log.end
        if position is None:
            self._first_read_ms = now_ms
        elif target != position:
            gone = f" has lost {plural(log.start - position, 'offset')} and" if position < log.start else ""
            self.partition.tell(now_ms, f"{self.group}{gone} resets to the {self.spec.reset} offset, {target:,}")
            self._lose(max(position, log.start), target, LossCause.SKIPPED, now_ms)
        self._level = target * ONE

    def _lose_unread(self, start: int, end: int, cause: LossCause, now_ms: int) -> None:
        if self.subscribed:
            self._lose(max(start, self._level // ONE, self.partition.log.start), end, cause, now_ms)

    def _lose(self, start: int, end: int, cause: LossCause, now_ms: int) -> None:
        partition, last = self.partition, self._last_loss
        if self.position is None or not any(piece.records(start, end) for piece in partition.log.pieces(start, end)):
            return
        now = now_ms / 1000
        loss = TrueLoss(self.group, partition.topic, partition.number, start, end, cause, now, now)
        partition.journal.loss_steps.append(replace(loss))
        if last and last.cause is cause and last.end_offset == start:
            last.end_offset, last.last_at = end, now
            return
        partition.journal.losses.append(loss)
        if cause is not LossCause.OFFSETS:
            self._last_loss = loss
            what = f"skips {end - start:,} unread offsets" if cause is LossCause.SKIPPED else "loses unread records"
            partition.tell(now_ms, f"{self.group} {what}, from offset {start:,} on")
