"""The review of the last poll, for /api/v1/review and for its page."""

import threading
from collections.abc import Mapping
from dataclasses import replace

from kafka_headroom.advice.review import Question, Review, rates_of_read_topics, review
from kafka_headroom.arrays import Floats
from kafka_headroom.audit.outage.outages import Outages
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.pages.listing import Json
from kafka_headroom.report.pages.review import review_page
from kafka_headroom.server.on_demand import OnDemand, asked_settings
from kafka_headroom.text.units import MINUTE

_PARAMETERS = ("downtime", "owner", "topics", "exclude_topics")
_RATES_LAST = 5 * MINUTE
_KEPT = 3
_WITHOUT_PEAKS = "The brokers could not be asked about busier hours, so sizes go by each log's average and latest rate."


class Reviews:
    """Costs nothing until somebody asks. Then the brokers are asked about write rates, at most every few minutes."""

    def __init__(self, settings: Settings, on_demand: OnDemand) -> None:
        self._settings, self._on_demand, self._lock = settings, on_demand, threading.RLock()
        self._rates: tuple[Topology, float, Floats | None] | None = None
        self._kept: dict[object, Review] = {}

    def of(self, snapshot: Snapshot, query: Mapping[str, str]) -> Review:
        question = Question.of(asked_settings(query, _PARAMETERS, self._settings))
        key = snapshot.time, snapshot.now, *(query.get(name) or None for name in _PARAMETERS)
        with self._lock:
            if key not in self._kept:
                result = review(Outages(snapshot, rates := self.peak_rates(snapshot)), question)
                result = replace(result, notes=[*result.notes, _WITHOUT_PEAKS]) if rates is None else result
                self._kept = dict(list(self._kept.items())[1 - _KEPT :]) | {key: result}
            return self._kept[key]

    def page(self, snapshot: Snapshot, query: Mapping[str, str]) -> Json:
        owners = list(self._settings.owners)
        try:
            return {"owners": owners, "review": review_page(self.of(snapshot, query), query) if snapshot.up else None}
        except UserError as error:
            return {"owners": owners, "refused": str(error)}

    def peak_rates(self, snapshot: Snapshot) -> Floats | None:
        """None if the brokers could not be asked. That is tried again with the next poll."""
        if not snapshot.logs:
            return None
        topology = snapshot.logs.topology
        with self._lock:
            if self._rates and self._rates[0].has_rows_of(topology):
                _, at, rates = self._rates
                if 0 <= snapshot.now - at <= (0 if rates is None else _RATES_LAST):
                    return rates
            try:
                with self._on_demand.with_rows_of(topology) as cluster:
                    rates = rates_of_read_topics(cluster, snapshot)
            except UserError:
                rates = None
            self._rates = topology, snapshot.now, rates
            return rates
