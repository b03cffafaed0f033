import time
from contextlib import closing
from typing import TYPE_CHECKING, cast

from kafka_headroom.cli.lifetime import until_signalled, wait_for_signal
from kafka_headroom.cli.options import SERVING, SOURCE, with_settings
from kafka_headroom.cli.runtime import defer_package
from kafka_headroom.cli.source import open_cluster
from kafka_headroom.config.model import Settings

if TYPE_CHECKING:
    from kafka_headroom.simulator.simulator import Simulator

# Each would load all its modules, such as a producer and a web server: some 5 MiB that no poll needs.
_PARTLY_USED = ("kafka", "kafka.protocol.admin", "prometheus_client")


@with_settings(*SOURCE, *SERVING, "interval", "state_dir", "declared", "cluster", log_level="info")
def command(settings: Settings) -> None:
    """Poll a cluster on a schedule, and serve metrics, JSON and pages.

    Keeps a ledger of losses in the state directory, and keeps trying while the cluster is unreachable.
    """
    with until_signalled():
        for package in _PARTLY_USED:
            defer_package(package)
        _serve(settings)


def _serve(settings: Settings) -> None:
    from kafka_headroom.cli.auditing import live_auditor
    from kafka_headroom.cli.serving import exporter_for, serving
    from kafka_headroom.model.forecast.snapshot import Snapshot
    from kafka_headroom.report.plan_commands import Target
    from kafka_headroom.server.page_routes import Pages
    from kafka_headroom.server.routes import exporter_routes
    from kafka_headroom.store.store import SqliteStore
    from kafka_headroom.watch.watcher import Watcher

    cluster, audit = open_cluster(settings), live_auditor(settings)
    bootstrap = ",".join(settings.bootstrap or ())
    target = Target(bootstrap, settings.client_config, needs_properties=bool(settings.kafka)) if bootstrap else None

    def poll() -> Snapshot:
        if settings.scenario:  # which runs in real time here
            cast("Simulator", cluster).advance(max(0, time.time() - cluster.now()))
        return watcher.poll()

    with (
        closing(SqliteStore(settings.state_dir, bootstrap)) as store,
        closing(Watcher(cluster, settings.watch_options(one_shot=False), store=store, audit=audit)) as watcher,
    ):
        exporter = exporter_for(settings, poll, cluster.requests_sent, store.losses, lambda: store.addresses)
        pages = Pages(exporter, settings.interval, store.losses, lambda: store.addresses, target)
        routes = exporter_routes(exporter) | pages.routes()
        with serving(settings, exporter, routes, settings.interval, interrupt=cluster.close):
            wait_for_signal()
