import time
from contextlib import closing
from typing import TYPE_CHECKING, cast

from kafka_headroom.cli.lifetime import until_signalled, wait_for_signal
from kafka_headroom.cli.options import SERVING, SOURCE, with_settings
from kafka_headroom.cli.settings.model import Settings
from kafka_headroom.cli.source import open_cluster

if TYPE_CHECKING:
    from kafka_headroom.simulator.simulator import Simulator


@with_settings(*SOURCE, *SERVING, "interval", "state_dir", "declared", "cluster", log_level="info")
def command(settings: Settings) -> None:
    """Poll a cluster on a schedule, and serve metrics and JSON.

    Keeps a ledger of losses in the state directory, and keeps trying while the cluster is unreachable.
    """
    with until_signalled():
        _serve(settings)


def _serve(settings: Settings) -> None:
    from kafka_headroom.cli.auditing import live_auditor
    from kafka_headroom.cli.serving import exporter_for, serving
    from kafka_headroom.ledger.store import SqliteStore
    from kafka_headroom.model.snapshot import Snapshot
    from kafka_headroom.server.routes import exporter_routes
    from kafka_headroom.watch.watcher import Watcher

    cluster, audit = open_cluster(settings), live_auditor(settings)

    def poll() -> Snapshot:
        if settings.scenario:  # which runs in real time here
            cast("Simulator", cluster).advance(max(0, time.time() - cluster.now()))
        return watcher.poll()

    with (
        closing(SqliteStore(settings.state_dir, ",".join(settings.bootstrap or ()))) as store,
        closing(Watcher(cluster, settings.watch_options(one_shot=False), store=store, audit=audit)) as watcher,
    ):
        exporter = exporter_for(settings, poll, cluster, store, lambda: store.addresses)
        with serving(settings, exporter, exporter_routes(exporter), settings.interval, interrupt=cluster.close):
            wait_for_signal()
