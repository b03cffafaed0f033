"""The exporters take turns at one broker, once in each interval.

Each runs twice. One copy goes straight to the broker, with TLS, for CPU, memory and wall time. The other goes through
a proxy that counts requests and delays replies.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks.cost import contenders, meters
from benchmarks.cost.ages import Misses, misses
from benchmarks.cost.contenders import KAFKA_EXPORTER, KMINION, OURS, Peer, Refresh
from benchmarks.cost.stage import Stage

DELAY = 0.02
IDLE_SHARE = 1 / 30  # of an interval, spent on measuring what the broker uses when nobody asks
_START = {KMINION: contenders.kminion, KAFKA_EXPORTER: contenders.kafka_exporter}


@dataclass(frozen=True)
class Plan:
    interval: float
    warm_rounds: int
    rounds: int
    longest_scrape: float


@dataclass
class Costs:
    """Of one exporter. The lists have an entry for each measured refresh."""

    requests: list[Counter[str]] = field(default_factory=list)
    bytes_sent: list[int] = field(default_factory=list)
    bytes_received: list[int] = field(default_factory=list)
    own_cpu: list[float] = field(default_factory=list)  # over a whole interval, idle time too
    broker_cpu: list[float] = field(default_factory=list)
    wall: list[float] = field(default_factory=list)
    delayed_wall: list[float] = field(default_factory=list)
    cut_short: bool = False  # the delayed refresh never finished
    peak_bytes: int = 0
    series: int = 0


class Race:
    def __init__(self, stage: Stage, plan: Plan, programs: Mapping[str, Path]) -> None:
        self._stage, self._plan, self._programs = stage, plan, programs
        self._pairs = len(stage.flow.oldest_unread())
        self._cpu_before: dict[str, float] = {}
        self._idle_rate = 0.0
        self.costs: dict[str, Costs] = {}
        self.misses: list[Misses] = []  # for each poll from the cold start

    def run(self) -> None:
        stage, plan = self._stage, self._plan
        stage.proxy.delay = DELAY
        with ExitStack() as stack:
            peers = {name: self._peer(stack, name, stage.bootstrap, stage.ca_file) for name in self._programs}
            distant_peers = {name: self._peer(stack, name, stage.proxy.bootstrap) for name in peers.keys() & {KMINION}}
            ours = stack.enter_context(contenders.serve(stage.bootstrap, plan.interval, stage.ca_file))
            distant = None
            for number in range(plan.warm_rounds + plan.rounds):
                print(f"round {number + 1} of {plan.warm_rounds + plan.rounds}", file=sys.stderr)
                if number in (0, plan.warm_rounds):
                    self.costs = {name: Costs() for name in (OURS, *peers)}
                ours.wait_until_due()
                text = self._direct(OURS, ours.pid, ours.refresh).text
                self.misses.append(misses(text, stage.flow, ours.last_poll, plan.interval))
                # Its first poll is the longest, so starting this copy only now keeps the two apart for good.
                distant = distant or stack.enter_context(contenders.serve(stage.proxy.bootstrap, plan.interval, None))
                distant.wait_until_due()
                self.costs[OURS].delayed_wall.append(self._counted(OURS, distant.refresh))
                for name, peer in distant_peers.items():
                    self.costs[name].delayed_wall.append(self._counted(name, partial(peer.refresh, self._pairs)))
                for name, peer in peers.items():
                    if name == KAFKA_EXPORTER and number < plan.warm_rounds - 2:
                        continue  # it is slow, and keeps nothing that needs a longer start
                    self._direct(name, peer.pid, partial(peer.refresh, self._pairs))
                stage.flow.advance(distant.last_poll.ended)
                self._measure_idle_broker()
        if KAFKA_EXPORTER in peers:
            self._distant_kafka_exporter()

    def _peer(self, stack: ExitStack, name: str, bootstrap: str, ca_file: Path | None = None) -> Peer:
        return stack.enter_context(_START[name](self._programs[name], bootstrap, ca_file))

    def _direct(self, name: str, pid: int, work: Callable[[], Refresh]) -> Refresh:
        costs = self.costs[name]
        began, before = time.monotonic(), meters.serving_seconds(self._stage.broker_pid)
        refresh = work()
        spent = meters.serving_seconds(self._stage.broker_pid) - before
        costs.broker_cpu.append(spent - self._idle_rate * (time.monotonic() - began))
        own = meters.cpu_seconds(pid)
        costs.own_cpu.append(own - self._cpu_before.get(name, 0))
        self._cpu_before[name] = own
        costs.wall.append(refresh.seconds)
        costs.peak_bytes = meters.peak_bytes(pid)
        costs.series = sum(not line.startswith("#") for line in refresh.text.splitlines())
        return refresh

    def _counted(self, name: str, refresh: Callable[[], Refresh]) -> float:
        """What a copy sends between its turns, such as a timed Metadata, is charged to nobody."""
        self._stage.proxy.take()
        seconds = refresh().seconds
        costs, traffic = self.costs[name], self._stage.proxy.take()
        costs.requests.append(traffic.requests)
        costs.bytes_sent.append(traffic.bytes_to_broker)
        costs.bytes_received.append(traffic.bytes_to_client)
        return seconds

    def _measure_idle_broker(self) -> None:
        """The lowest rate seen, since a collection or a late write can only add to it."""
        began, before = time.monotonic(), meters.serving_seconds(self._stage.broker_pid)
        time.sleep(IDLE_SHARE * self._plan.interval)
        rate = (meters.serving_seconds(self._stage.broker_pid) - before) / (time.monotonic() - began)
        self._idle_rate = min(self._idle_rate or rate, rate)

    def _distant_kafka_exporter(self) -> None:
        """It sends one request after another, so that a delayed scrape takes minutes: count once, then time once."""
        proxy, costs = self._stage.proxy, self.costs[KAFKA_EXPORTER]
        with ExitStack() as stack:
            proxy.delay = 0
            peer = self._peer(stack, KAFKA_EXPORTER, proxy.bootstrap)
            self._counted(KAFKA_EXPORTER, partial(peer.refresh, self._pairs))
            proxy.delay = DELAY
            try:
                costs.delayed_wall.append(peer.refresh(self._pairs, self._plan.longest_scrape).seconds)
            except TimeoutError:
                costs.delayed_wall.append(self._plan.longest_scrape)
                costs.cut_short = True
