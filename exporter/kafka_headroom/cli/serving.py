"""Wires up `serve`: the HTTP server, the polls and the audit."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, cast

from kafka_headroom import __version__
from kafka_headroom.audit.live.connection import AuditConnection
from kafka_headroom.audit.live.job import AuditJob, in_a_thread
from kafka_headroom.cli.auditing import auditor, live_auditor
from kafka_headroom.cli.lifetime import wait_for_signal
from kafka_headroom.cli.source import open_cluster
from kafka_headroom.config.model import Settings
from kafka_headroom.metrics.exposition import Directions, Exposition
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.server.advice_routes import Advice
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.group_looks import GroupLooks
from kafka_headroom.server.group_route import GroupRoutes
from kafka_headroom.server.http import HttpServer
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.page_routes import Pages
from kafka_headroom.server.routes import Routes, exporter_routes, router
from kafka_headroom.server.schedule import repeating
from kafka_headroom.server.web_config import read_web_config
from kafka_headroom.store.store import SqliteStore

if TYPE_CHECKING:
    from kafka_headroom.simulator.simulator import Simulator

log = logging.getLogger(__name__)

# A poll counts as hung only when slow brokers cannot explain it, so that an outage of Kafka restarts nothing.
_STEPS = 30
_LONGEST_POLL_SECONDS = 300


def serve(settings: Settings) -> None:
    cluster = open_cluster(settings)
    simulator = cast("Simulator", cluster) if settings.scenario else None
    connect = simulator.connect if simulator else lambda: open_cluster(settings)
    audit, on_demand = audit_job(settings, connect), OnDemand(connect)
    bootstrap = ",".join(settings.bootstrap or ())
    target = Target(bootstrap, settings.client_config, needs_properties=bool(settings.kafka)) if bootstrap else None

    def poll() -> Snapshot:
        if simulator:  # which runs in real time here
            simulator.advance(max(0, time.time() - cluster.now()))
        return monitor.poll()

    with (
        closing(SqliteStore(settings.state_dir, bootstrap)) as store,
        closing(Monitor(cluster, settings.watch_options(one_shot=False), store)) as monitor,
    ):
        exporter = exporter_for(
            settings,
            poll,
            on_demand.with_requests(cluster.requests_sent),
            store.losses,
            lambda: store.addresses,
            audit,
            state_saved=lambda: store.saved,
        )
        advice = Advice(settings, exporter, on_demand, auditor(settings))
        losses = LossRoutes(settings, store.losses, lambda: store.addresses)
        groups = GroupRoutes(exporter, GroupLooks(on_demand, monitor.for_group), losses)
        pages = Pages(exporter, settings.interval, losses, target)
        routes = exporter_routes(exporter) | advice.routes() | groups.routes()
        routes |= pages.routes(review=advice.reviews.page, group=groups.page)
        stepped = (lambda _: None) if simulator else monitor.clock_stepped
        with serving(settings, exporter, routes, settings.interval, cluster.close, stepped):
            wait_for_signal()


def audit_job(
    settings: Settings, connect: Callable[[], Cluster], start: Callable[[Callable[[], None]], None] = in_a_thread
) -> AuditJob:
    connection = AuditConnection(connect, settings.watch_options(one_shot=False).topics)
    return AuditJob(live_auditor(settings), connection, start)


def exporter_for(
    settings: Settings,
    poll: Callable[[], Snapshot],
    requests_sent: Callable[[], Mapping[str, int]],
    losses: Callable[[LossQuery], Sequence[Loss]],
    addresses: Callable[[], Mapping[str, str]],
    audit: AuditJob,
    virtual_clock: Callable[[], float] | None = None,
    state_saved: Callable[[], bool] = lambda: True,
) -> Exporter:
    scheme = "https" if settings.web_config and read_web_config(settings.web_config).tls else "http"
    directions = Directions(scheme, settings.external_url or "", settings.contacts())
    exposition = Exposition(settings.max_pairs, settings.compat, settings.cluster, directions)
    ledger = LossRoutes(settings, losses, addresses).json
    return Exporter(poll, requests_sent, ledger, exposition, audit, virtual_clock, state_saved)


@contextmanager
def serving(
    settings: Settings,
    exporter: Exporter,
    routes: Routes,
    interval: float,
    interrupt: Callable[[], None],
    stepped: Callable[[float], None] = lambda _: None,
) -> Iterator[str]:
    """Yields the URL. `interrupt` must make a poll in progress end soon; none runs once the block is left."""

    def stop_polling() -> None:
        exporter.stopping.set()
        interrupt()

    http = HttpServer(settings.listen, router(routes), settings.web_config)
    try:
        http.start()
        log.info("serving", extra={"url": http.url, "version": __version__})
        with repeating(exporter.poll, interval, stop_polling, stepped) as loop:
            exporter.why_stopped = partial(loop.why_stopped, max(_LONGEST_POLL_SECONDS, _STEPS * settings.timeout))
            yield http.url
    finally:
        http.stop()
