"""The simulated cluster's clock and contents, and the truth about what happened in it."""

import heapq
import itertools
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from kafka_headroom.errors import UserError
from kafka_headroom.simulator.cluster.brokers import Brokers
from kafka_headroom.simulator.cluster.group import SimulatedGroup
from kafka_headroom.simulator.cluster.partition import Partition
from kafka_headroom.simulator.cluster.topic import Topic
from kafka_headroom.simulator.journal import Journal, Line, MissedTombstones, TrueLoss
from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.scenario.fields import to_ms
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.scenario.specs import Faults
from kafka_headroom.text.units import plural


class World:
    def __init__(self, scenario: Scenario, start: float) -> None:
        self.scenario = scenario
        self.zero_ms = to_ms(start)
        self.now_ms = self.zero_ms - to_ms(scenario.history)
        self.brokers = Brokers(scenario.brokers, scenario.broker_config, self.zero_ms)
        self.topics: dict[str, Topic] = {}
        self.simulated_groups: dict[str, SimulatedGroup] = {}
        self.faults = Faults()
        self.lock = threading.RLock()  # held by each request, by `advance` and by the sandbox
        self._journal = Journal()
        self._agenda: list[tuple[int, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._group_alarms: dict[SimulatedGroup, int] = {}

    def now(self) -> float:
        return self.now_ms / 1000

    @property
    def elapsed(self) -> float:
        """Seconds since the scenario's second 0."""
        return (self.now_ms - self.zero_ms) / 1000

    def advance(self, seconds: float) -> None:
        """One long step ends in the same state as many short ones. Partitions catch up when they are looked at."""
        if not 0 <= seconds < math.inf:
            raise ValueError(f"the clock cannot advance by {seconds} seconds")
        with self.lock:
            until_ms = self.now_ms + to_ms(seconds)
            while self._agenda and self._agenda[0][0] <= until_ms:
                self.now_ms, _, action = heapq.heappop(self._agenda)
                action()
            self.now_ms = until_ms

    def topic(self, name: str) -> Topic:
        if name not in self.topics:
            raise UserError(f"there is no topic {name!r}")
        return self.topics[name]

    def group(self, name: str) -> SimulatedGroup:
        if name not in self.simulated_groups:
            raise UserError(f"there is no group {name!r}")
        return self.simulated_groups[name]

    def partition(self, topic: str, number: int = 0) -> Partition:
        """Brought up to date, with its readers."""
        partitions = self.topic(topic).partitions
        if not 0 <= number < len(partitions):
            raise UserError(f"{topic} has no partition {number}; they are numbered 0 to {len(partitions) - 1}")
        partition = partitions[number]
        partition.sync(self.now_ms)
        for reader in partition.readers:
            reader.advance(self.now_ms)
        return partition

    def partitions(self) -> Iterator[Partition]:
        for name, topic in sorted(self.topics.items()):
            for number in range(len(topic.partitions)):
                yield self.partition(name, number)

    def true_losses(self) -> list[TrueLoss]:
        self._catch_up()
        return sorted(self._journal.losses, key=lambda loss: (loss.first_at, loss.topic, loss.partition))

    def true_loss_steps(self) -> list[TrueLoss]:
        """The same offsets as `true_losses`, with a row for each time that some went."""
        self._catch_up()
        return sorted(self._journal.loss_steps, key=lambda loss: (loss.first_at, loss.topic, loss.partition))

    def missed_tombstones(self) -> list[MissedTombstones]:
        self._catch_up()
        return sorted(self._journal.missed, key=lambda missed: (missed.at, missed.topic, missed.partition))

    def timeline(self) -> list[Line]:
        """Oldest first. Of each partition's lines only the recent ones are kept."""
        lines = list(self._journal.lines)
        for partition in self.partitions():
            lines += [*partition.routine_lines, *partition.lines]
        return sorted(lines, key=lambda line: line.ms)

    def tell(self, message: str, topics: Iterable[str] | None = None, *, note: bool = False) -> None:
        self._journal.lines.append(Line(self.now_ms, message, topics=None if topics is None else (*topics,), note=note))

    def _catch_up(self) -> None:
        for topic in self.topics.values():
            for partition in topic.partitions:
                partition.sync(self.now_ms)

    def _schedule(self, ms: int, action: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (ms, next(self._order), action))

    def _refresh(self, group: SimulatedGroup) -> None:
        group.refresh(self.topics, self.zero_ms, self.now_ms)
        if group.next_change_ms < self._group_alarms.get(group, NEVER):
            self._group_alarms[group] = group.next_change_ms
            self._schedule(group.next_change_ms, partial(self._wake_group, group))

    def _wake_group(self, group: SimulatedGroup) -> None:
        if self._group_alarms.get(group) != self.now_ms:
            return
        del self._group_alarms[group]
        if expired := group.expire_commits(self.now_ms):
            self.tell(
                f"{plural(expired, 'commit')} of {group.name} expired (offsets.retention.minutes)", group.spec.topics
            )
        self._refresh(group)
