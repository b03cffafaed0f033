"""A consumer group: whether it runs, what it reads, and when its commits expire."""

import zlib
from collections.abc import Mapping

from kafka_headroom.model.cluster.group import Assignment, GroupKind, Member
from kafka_headroom.simulator.clients.reader import Reader
from kafka_headroom.simulator.cluster.brokers import Brokers
from kafka_headroom.simulator.cluster.partition import Partition
from kafka_headroom.simulator.cluster.topic import Topic
from kafka_headroom.simulator.log.flow import slope_of
from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.scenario.fields import to_ms
from kafka_headroom.simulator.scenario.specs import GroupSpec, GroupState, Schedule
from kafka_headroom.text.units import DAY

_WORKDAYS = 5


class SimulatedGroup:
    def __init__(self, name: str, spec: GroupSpec, brokers: Brokers) -> None:
        self.name, self.spec = name, spec
        self.state = GroupState.STOPPED  # the spec's, unless a schedule has it resting
        self.readers: dict[Partition, Reader] = {}
        self.coordinators = brokers.spread(zlib.crc32(name.encode(errors="replace")), min(3, len(brokers.ids)))
        self.next_change_ms = NEVER
        self._brokers = brokers
        self._empty_since_ms: int | None = None  # None for a group that only commits have made

    @property
    def has_members(self) -> bool:
        return self.state in (GroupState.RUNNING, GroupState.HUNG) and self.spec.kind is not GroupKind.STANDALONE

    @property
    def exists(self) -> bool:
        """Whether its coordinator still lists the group."""
        return self.has_members or any(reader.commit is not None or reader.reading for reader in self.readers.values())

    def assignments(self) -> list[Assignment]:
        """Each topic's partitions go round the members."""
        held: dict[tuple[int, str], list[int]] = {}
        for partition, reader in self.readers.items():
            if reader.subscribed:
                held.setdefault((partition.number % self.spec.members + 1, partition.topic), []).append(
                    partition.number
                )
        return [Assignment(self._member(number), topic, partitions) for (number, topic), partitions in held.items()]

    def _member(self, number: int) -> Member:
        client = f"{self.name}-{number}"
        member_id = f"{client}-{zlib.crc32(client.encode(errors='replace')):08x}"
        return Member(member_id, client, f"10.0.{number // 256}.{number % 256}")

    def refresh(self, topics: Mapping[str, Topic], zero_ms: int, now_ms: int) -> None:
        """Bring the state and the readers in line with the spec, the schedule and the topics that exist."""
        spec, had_members = self.spec, self.has_members
        self.state, change_ms = spec.state, NEVER
        if spec.schedule and spec.state is GroupState.RUNNING:
            running, after_zero_ms = _scheduled(spec.schedule, now_ms - zero_ms)
            change_ms = zero_ms + after_zero_ms
            if not running:
                self.state = GroupState.CRASHED if spec.schedule.crashes else GroupState.STOPPED
        if had_members and not self.has_members:
            self._empty_since_ms = now_ms
        subscribed = {name: topics[name] for name in spec.topics if name in topics and spec.kind is not GroupKind.OTHER}
        for topic in subscribed.values():
            for partition in topic.partitions:
                self.reader_of(partition, now_ms)
        for partition, reader in self.readers.items():
            partition.sync(now_ms)
            reader.advance(now_ms)
            self._update_reader(reader, subscribed.get(partition.topic), now_ms)
        self.next_change_ms = min(change_ms, self._next_expiry_check(now_ms))

    def reader_of(self, partition: Partition, now_ms: int) -> Reader:
        if partition not in self.readers:
            partition.sync(now_ms)
            self.readers[partition] = Reader(self.name, self.spec, partition, now_ms)
            partition.readers.append(self.readers[partition])
        return self.readers[partition]

    def commit(self, partition: Partition, offset: int, now_ms: int) -> None:
        """As an admin tool does. It renews no classic group that has emptied, but makes a vanished one anew."""
        if not self.exists:
            self._empty_since_ms = None
        self.reader_of(partition, now_ms).place(offset, now_ms)

    def expect(self, added: list[Partition], topic: Topic, now_ms: int) -> None:
        """A group that has a position in each partition of the topic is meant to read all of the added ones."""
        readers = [self.readers.get(partition) for partition in topic.partitions[: -len(added)]]
        if readers and all(reader and reader.position is not None for reader in readers):
            for partition in added:
                self.reader_of(partition, now_ms).expect_from_start(now_ms)

    def expire_commits(self, now_ms: int) -> int:
        """Expires the commits that are due, and returns how many."""
        if self._brokers.offset_checks.first_from(now_ms) != now_ms:
            return 0
        due = [reader for reader in self.readers.values() if self._expiry(reader) <= now_ms]
        for reader in due:
            reader.partition.sync(now_ms)
            reader.advance(now_ms)
        due = [reader for reader in due if self._expiry(reader) <= now_ms]
        for reader in due:
            reader.expire(now_ms)
        return len(due)

    def _update_reader(self, reader: Reader, topic: Topic | None, now_ms: int) -> None:
        reader.subscribed = topic is not None
        runs = reader.subscribed and self.state is GroupState.RUNNING
        reads = runs and reader.partition.number not in self.spec.stuck_partitions
        if reader.reading and not reads:
            reader.stop(now_ms, commits=self.state in (GroupState.RUNNING, GroupState.STOPPED))
        speed, slope = self.spec.speed, None
        if speed and topic:
            slope = slope_of(speed.amount * (topic.first_rate if speed.relative else 1))
        reader.tune(self.spec, slope)
        if reads and not reader.reading:
            reader.start(now_ms)
        elif runs and reader.position is None:  # stuck at its first record, so it never commits
            reader.start(now_ms)
            reader.stop(now_ms, commits=False)

    def _next_expiry_check(self, now_ms: int) -> int:
        due_ms = min(map(self._expiry, self.readers.values()), default=NEVER)
        return NEVER if due_ms == NEVER else self._brokers.offset_checks.first_from(max(due_ms, now_ms + 1))

    def _expiry(self, reader: Reader) -> int:
        kind = self.spec.kind
        if (reader.commit is None and not reader.reading) or kind is GroupKind.SHARE:
            return NEVER
        if self.has_members and reader.subscribed:
            return NEVER
        emptied_ms = self._empty_since_ms if kind is GroupKind.CLASSIC and not self.has_members else None
        return (reader.committed_ms if emptied_ms is None else emptied_ms) + self._brokers.offsets_retention_ms


def _scheduled(schedule: Schedule, ms: int) -> tuple[bool, int]:
    """Whether the group runs that long after second 0, and when that may next change."""
    every_ms, lasts_ms = to_ms(schedule.every), to_ms(schedule.lasts)
    begun_ms = ms - (ms - to_ms(schedule.first)) % every_ms
    day_off = schedule.weekdays and begun_ms // to_ms(DAY) % 7 >= _WORKDAYS
    if ms < begun_ms + lasts_ms and not day_off:
        return True, begun_ms + lasts_ms
    return False, begun_ms + every_ms
