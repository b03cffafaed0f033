"""Runs the exporter against a scenario on the virtual clock."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

from kafka_headroom.cli.serving import audit_job, exporter_for
from kafka_headroom.config.model import Settings
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.store.in_memory import InMemoryStore

ZERO = 1_800_000_000  # the scenario's second 0 as an epoch time, fixed so that every run prints the same


@dataclass(frozen=True)
class ReplayedPoll:
    at: float  # seconds after the scenario's second 0
    snapshot: Snapshot | None  # None while the exporter is off
    metrics: str


class Replay:
    def __init__(self, scenario: Scenario, settings: Settings) -> None:
        self._settings = settings
        self.until = scenario.duration if settings.until is None else settings.until
        self.simulator, self.store = Simulator(scenario, start=ZERO), InMemoryStore()

    def polls(self) -> Iterator[ReplayedPoll]:
        """One for each interval. As in `serve`, a poll that overruns the interval makes the next one be skipped."""
        interval, down = self._settings.interval, self._settings.down
        exporter, last = None, 0.0
        with ExitStack() as running:
            for at in (round(number * interval, 3) for number in count()):
                if at > self.until:
                    break
                if at < self.simulator.elapsed:
                    continue
                if any(last < start <= at for start, _ in down):
                    running.close()
                    exporter = None
                self._advance_to(last := at)
                if any(start <= at < end for start, end in down):
                    yield ReplayedPoll(at, None, "")
                    continue
                exporter = exporter or self._start(running)
                exporter.poll()
                yield ReplayedPoll(at, exporter.published.snapshot, exporter.metrics().text())
        self._advance_to(self.until)

    def true_losses(self) -> list[dict[str, Any]]:
        """What the simulator really deleted or skipped before a group had read it."""
        return [
            asdict(loss) | {"first_at": _since_zero(loss.first_at), "last_at": _since_zero(loss.last_at)}
            for loss in self.simulator.true_losses()
        ]

    def missed_tombstones(self) -> list[dict[str, Any]]:
        return [asdict(missed) | {"at": _since_zero(missed.at)} for missed in self.simulator.missed_tombstones()]

    def _start(self, running: ExitStack) -> Exporter:
        settings, cluster = self._settings, self.simulator.connect()
        monitor = running.enter_context(closing(Monitor(cluster, settings.watch_options(one_shot=False), self.store)))
        audit = audit_job(settings, self.simulator.connect, start=lambda work: work())  # a thread would race the clock
        return exporter_for(settings, monitor.poll, cluster.requests_sent, self.store.losses, dict, audit, cluster.now)

    def _advance_to(self, at: float) -> None:
        self.simulator.advance(max(0, at - self.simulator.elapsed))


def _since_zero(moment: float) -> float:
    return round(moment - ZERO, 3)
