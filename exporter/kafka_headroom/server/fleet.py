"""The routes of an exporter with `clusters`. `?cluster=NAME` picks that one's; without it, some cover them all."""

import operator
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.clusters import joint_status, without_a_poll
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.pages.clusters import joint_groups, joint_summary
from kafka_headroom.report.status_json import status_json
from kafka_headroom.server.bodies import Body, json_body
from kafka_headroom.server.exporter import METRICS_TYPE, Exporter
from kafka_headroom.server.http import PROBE_PATHS, Handler, Request, Response
from kafka_headroom.server.labelled_metrics import joined
from kafka_headroom.server.losses_route import LossRoutes, losses_response
from kafka_headroom.server.page_routes import Pages
from kafka_headroom.server.routes import NOT_READY, Routes, plain_text
from kafka_headroom.server.static_files import PRIVATE, static_routes

READY_AFTER_SECONDS = 3  # how long the clusters that have been polled wait for the others


@dataclass(frozen=True)
class ServedCluster:
    exporter: Exporter
    routes: Routes
    losses: LossRoutes
    pages: Pages


class Fleet:
    def __init__(self, clusters: Mapping[str, ServedCluster], clock: Callable[[], float] = time.monotonic) -> None:
        self._clusters, self._clock, self._began = clusters, clock, clock()
        self._exporters = [each.exporter for each in clusters.values()]
        self._metrics, self._status = _Kept(), _Kept()

    def routes(self) -> dict[tuple[str, str], Handler]:
        together: dict[str, Handler] = {
            "/metrics": self._joint_metrics,
            "/healthz": self._healthy,
            "/readyz": self._ready,
            "/api/v1/status": self._joint_status,
            "/api/v1/losses": partial(losses_response, [each.losses for each in self._clusters.values()]),
        }
        of_one = next(iter(self._clusters.values())).routes
        return {route: partial(self._handle, route, together.get(route[1])) for route in of_one} | static_routes()

    def _handle(self, route: tuple[str, str], together: Handler | None, request: Request) -> Response:
        name, known = request.query.get("cluster"), ", ".join(self._clusters)
        if not name and together:
            return together(request)
        is_chosen = name in self._clusters if name else len(self._clusters) == 1
        if not is_chosen and request.path.startswith(f"{PRIVATE}/data/"):
            return self._joint_page(request)
        if not (name or is_chosen):
            choose = f"choose a cluster with --cluster NAME or ?cluster=NAME; this exporter has {known}"
            return _refusal(request, HTTPStatus.BAD_REQUEST, choose)
        if chosen := self._clusters.get(name or known):
            return chosen.routes[route](request)
        if request.path in PROBE_PATHS:  # which need no password
            return plain_text(HTTPStatus.NOT_FOUND, "there is no such cluster")
        return _refusal(request, HTTPStatus.NOT_FOUND, f"there is no cluster {name!r}; this exporter has {known}")

    def _healthy(self, _: Request) -> Response:
        """A restart for the sake of one cluster would interrupt all. KafkaHeadroomDown tells of that one."""
        problems = [problem for each in self._exporters if (problem := each.why_stopped())]
        if len(problems) == len(self._exporters):
            return plain_text(HTTPStatus.SERVICE_UNAVAILABLE, problems[0])
        but = f", but for {len(problems)} of {len(self._exporters)} clusters {problems[0]}" if problems else ""
        return plain_text(HTTPStatus.OK, f"ok{but}")

    def _ready(self, _: Request) -> Response:
        polled = [each.published.health.polls for each in self._exporters]
        if all(polled) or (any(polled) and self._clock() - self._began > READY_AFTER_SECONDS):
            return plain_text(HTTPStatus.OK, "ready")
        return plain_text(HTTPStatus.SERVICE_UNAVAILABLE, NOT_READY)

    def _joint_status(self, request: Request) -> Response:
        snapshots = [each.published.snapshot for each in self._exporters]
        if not any(snapshots):
            return _refusal(request, HTTPStatus.SERVICE_UNAVAILABLE, NOT_READY)
        stopped = [each.why_stopped() for each in self._exporters]
        return self._status([*snapshots, *map(bool, stopped)], lambda: self._status_of(snapshots, stopped)).respond(
            request
        )

    def _status_of(self, snapshots: Sequence[Snapshot | None], stopped: Sequence[str | None]) -> Body:
        statuses = {}
        for name, snapshot, problem in zip(self._clusters, snapshots, stopped, strict=True):
            status = status_json(snapshot) if snapshot else without_a_poll(NOT_READY)
            statuses[name] = {**status, "error": problem or status["error"]}
        return json_body(joint_status(statuses))

    def _joint_page(self, request: Request) -> Response:
        """Only the groups of all are shown together. Any other page offers the clusters to choose from."""
        published = {name: each.exporter.published for name, each in self._clusters.items()}
        summary = joint_summary({name: each.pages.summary(published[name]) for name, each in self._clusters.items()})
        snapshots = [each.snapshot for each in published.values() if each.snapshot]
        wanted = snapshots and request.path.endswith("/groups")
        answer = joint_groups(snapshots, request.query, time.time()) if wanted else {}
        named = {"cluster_names": [*self._clusters], "no_such_cluster": request.query.get("cluster")}
        return json_body(answer | {"summary": summary | named}).respond(request)

    def _joint_metrics(self, request: Request) -> Response:
        parts = [each.labelled() for each in self._exporters]
        return self._metrics(parts, lambda: Body(joined(parts), METRICS_TYPE)).respond(request)


class _Kept:
    """A body that is built anew only when one of the objects that it is made from has been replaced."""

    def __init__(self) -> None:
        self._last: tuple[Sequence[object], Body] | None = None
        self._lock = threading.Lock()

    def __call__(self, sources: Sequence[object], build: Callable[[], Body]) -> Body:
        with self._lock:
            if self._last is None or not all(map(operator.is_, sources, self._last[0])):
                self._last = sources, build()
            return self._last[1]


def _refusal(request: Request, status: HTTPStatus, error: str) -> Response:
    return json_body({"schema": SCHEMA, "error": error}).respond(request, status)
