from kafka_headroom.cli.lifetime import until_signalled
from kafka_headroom.cli.options import SERVING, SOURCE, with_settings
from kafka_headroom.cli.runtime import defer_package
from kafka_headroom.config.model import Settings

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
        from kafka_headroom.cli.serving import serve

        serve(settings)
