"""Wires up `serve`: the HTTP server, the polls and the audit."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from typing import cast

from kafka_headroom import __version__
from kafka_headroom.audit.live.connection import AuditConnection
from kafka_headroom.audit.live.job import AuditJob, in_a_thread
from kafka_headroom.cli.auditing import auditor, live_auditor
from kafka_headroom.cli.late_cluster import LateCluster
from kafka_headroom.cli.lifetime import wait_for_signal
from kafka_headroom.cli.parallel import for_each_cluster, named_in_logs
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
from kafka_headroom.server.fleet import Fleet, ServedCluster
from kafka_headroom.server.group_looks import GroupLooks
from kafka_headroom.server.group_route import GroupRoutes
from kafka_headroom.server.http import HttpServer
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.page_routes import Pages
from kafka_headroom.server.routes import Routes, exporter_routes, router
from kafka_headroom.server.schedule import repeating
from kafka_headroom.server.web_config import read_web_config
from kafka_headroom.store.inherited import InheritingStore
from kafka_headroom.store.store import SqliteStore

log = logging.getLogger(__name__)

# A poll counts as hung only when slow brokers cannot explain it, so that an outage of Kafka restarts nothing.
_STEPS = 30
_LONGEST_POLL_SECONDS = 300


def serve(settings: Settings) -> None:
    """Nothing is polled before every state directory and the port are held."""
    clusters = settings.each_cluster() or {"": settings}
    with ExitStack() as running:
        stacks = {name: running.enter_context(ExitStack()) for name in clusters}
        wired = {name: _wired(each, stacks[name], [*settings.clusters]) for name, each in clusters.items()}
        served = {name: each for name, (each, _) in wired.items()}
        running.enter_context(listening(settings, Fleet(served).routes() if settings.clusters else served[""].routes))
        # All at once, so that a poll that will not end keeps no other cluster from saving its state.
        running.callback(lambda: [each.result() for each in for_each_cluster(ExitStack.close, stacks).values()])
        for name, (_, polls) in wired.items():
            with named_in_logs(name):
                stacks[name].enter_context(polls)
        wait_for_signal()


def _wired(
    settings: Settings, stack: ExitStack, names: list[str]
) -> tuple[ServedCluster, AbstractContextManager[None]]:
    """One cluster's routes, and its polls, which are yet to begin."""
    source, bootstrap = LateCluster(settings), ",".join(settings.bootstrap or ())
    if not settings.clusters:
        source.open()
    audit, on_demand = audit_job(settings, source.another), OnDemand(source.another)
    target = Target(bootstrap, settings.client_config, needs_properties=bool(settings.kafka)) if bootstrap else None
    with named_in_logs(settings.entry_name):
        store = stack.enter_context(closing(_store(settings, bootstrap)))
        monitor = Monitor(cast("Cluster", source), settings.watch_options(one_shot=False), store)
    stack.callback(monitor.close)
    exporter = exporter_for(
        settings,
        monitor.poll,
        on_demand.with_requests(source.requests_sent),
        store.losses,
        lambda: store.addresses,
        audit,
        state_saved=lambda: store.saved,
    )
    advice = Advice(settings, exporter, on_demand, auditor(settings))
    losses = LossRoutes(settings, store.losses, lambda: store.addresses)
    groups = GroupRoutes(exporter, GroupLooks(on_demand, monitor.for_group), losses)
    named = {"cluster": settings.entry_name, "cluster_names": names}
    pages = Pages(exporter, settings.interval, losses, target, lambda answer: answer["summary"].update(named))
    routes = exporter_routes(exporter) | advice.routes() | groups.routes()
    routes |= pages.routes(review=advice.reviews.page, group=groups.page)
    stepped = (lambda _: None) if settings.scenario else monitor.clock_stepped
    polls = polling(settings, exporter, settings.interval, source.close, stepped)
    return ServedCluster(exporter, routes, losses, pages), polls


def _store(settings: Settings, bootstrap: str) -> SqliteStore:
    if settings.clusters:
        return InheritingStore(settings.own_state_dir(), bootstrap, earlier=settings.state_dir)
    return SqliteStore(settings.state_dir, bootstrap)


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
    return Exporter(poll, requests_sent, ledger, exposition, audit, virtual_clock, state_saved, settings.entry_name)


@contextmanager
def listening(settings: Settings, routes: Routes) -> Iterator[str]:
    """Yields the URL."""
    http = HttpServer(settings.listen, router(routes), settings.web_config)
    try:
        http.start()
        named = {"clusters": ",".join(settings.clusters)} if settings.clusters else {}
        log.info("serving", extra={"url": http.url, "version": __version__, **named})
        yield http.url
    finally:
        http.stop()


@contextmanager
def polling(
    settings: Settings,
    exporter: Exporter,
    interval: float,
    interrupt: Callable[[], None],
    stepped: Callable[[float], None] = lambda _: None,
) -> Iterator[None]:
    """`interrupt` must make a poll in progress end soon; none runs once the block is left."""

    def stop_polling() -> None:
        exporter.stopping.set()
        interrupt()

    with repeating(exporter.poll, interval, stop_polling, stepped) as loop:
        exporter.why_stopped = partial(loop.why_stopped, max(_LONGEST_POLL_SECONDS, _STEPS * settings.timeout))
        yield
