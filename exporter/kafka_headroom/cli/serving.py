"""What `serve` and `demo` share: HTTP in front, polls behind."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from kafka_headroom import __version__
from kafka_headroom.cli.runtime import tune_for_serving
from kafka_headroom.config.model import Settings
from kafka_headroom.metrics.exposition import Exposition
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.http import HttpServer
from kafka_headroom.server.routes import Routes, router
from kafka_headroom.server.schedule import repeating

log = logging.getLogger(__name__)


def exporter_for(
    settings: Settings,
    poll: Callable[[], Snapshot],
    requests_sent: Callable[[], Mapping[str, int]],
    losses: Callable[[], Sequence[Loss]],
    addresses: Callable[[], Mapping[str, str]],
) -> Exporter:
    exposition = Exposition(settings.max_pairs, kafka_exporter=settings.compat is not None)
    return Exporter(poll, requests_sent, lambda: losses_json(losses(), addresses()), exposition)


@contextmanager
def serving(
    settings: Settings, exporter: Exporter, routes: Routes, interval: float, interrupt: Callable[[], None]
) -> Iterator[str]:
    """Yields the URL. `interrupt` must make a poll in progress end soon; none runs once the block is left."""

    def stop_polling() -> None:
        exporter.stopping.set()
        interrupt()

    tune_for_serving()
    http = HttpServer(settings.listen, router(routes), settings.web_config)
    try:
        http.start()
        log.info("serving", extra={"url": http.url, "version": __version__})
        with repeating(exporter.poll, interval, stop_polling):
            yield http.url
    finally:
        http.stop()
