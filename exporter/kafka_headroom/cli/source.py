"""Opening the cluster that the settings name. The imports are late, so that a command without one stays light."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError

if TYPE_CHECKING:
    from kafka_headroom.kafka.auth import Security
    from kafka_headroom.model.audit.live import LiveCluster
    from kafka_headroom.model.cluster.protocol import Cluster
    from kafka_headroom.model.forecast.snapshot import Snapshot


@dataclass(frozen=True)
class Polled:
    cluster: "Cluster"
    snapshot: "Snapshot"
    step: Callable[[str], None]  # shows progress

    def live(self, most_samples: float = math.inf) -> "LiveCluster":
        from kafka_headroom.audit.live.view import LiveView

        return LiveView(lambda _: self.cluster, most_samples).of(self.snapshot)


def has_source(settings: Settings) -> bool:
    return bool(settings.bootstrap or settings.scenario or settings.url)


def asks_serve(settings: Settings) -> bool:
    """A settings file may name both. Commands that had no --url at first go on asking the brokers then."""
    return bool(settings.url) and not (settings.bootstrap or settings.scenario)


def security_of(settings: Settings) -> "Security":
    from kafka_headroom.kafka.auth import load_security

    return load_security(settings.client_config, settings.kafka)


def open_cluster(settings: Settings) -> "Cluster":
    """Real brokers, not yet connected; or a scenario that has run as far as `--at`, which is now."""
    if settings.scenario:
        from kafka_headroom.simulator.scenario.file import load_scenario
        from kafka_headroom.simulator.simulator import Simulator

        scenario = load_scenario(settings.scenario, until=settings.at)
        simulator = Simulator(scenario, start=time.time() - scenario.at)
        simulator.advance(scenario.at)
        return simulator
    if not settings.bootstrap:
        raise UserError("no cluster given; name one with -b HOST:PORT, or try a simulated one with --scenario shop")
    from kafka_headroom.kafka.cluster import BrokerCluster

    return BrokerCluster(settings.bootstrap, settings.timeout, security_of(settings))


@contextmanager
def one_poll(settings: Settings, *, quietly: bool = False) -> Iterator[Polled]:
    """One thorough poll that stores nothing. The spinner runs until the block ends, so print after it."""
    from kafka_headroom.monitor.monitor import Monitor
    from kafka_headroom.report.terminal import progress

    spinner = nullcontext(lambda _: None) if quietly else progress("Connecting")
    with spinner as step, closing(open_cluster(settings)) as cluster:
        snapshot = Monitor(cluster, settings.watch_options(one_shot=True), progress=step).poll()
        if not snapshot.up:
            raise ClusterError(snapshot.error)
        yield Polled(cluster, snapshot, step)
