"""The pages and what they ask for. They are made from the last poll's result."""

import time
from collections.abc import Callable
from dataclasses import asdict

from kafka_headroom import __version__
from kafka_headroom.model.forecast.loss_query import EVERY_LOSS
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.report.pages.findings import findings_listing, findings_page, level_counts
from kafka_headroom.report.pages.groups import groups_page
from kafka_headroom.report.pages.listing import Json, Query
from kafka_headroom.report.pages.pairs import risk_counts
from kafka_headroom.report.pages.topics import topic_page, topics_page
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.server.bodies import json_body
from kafka_headroom.server.exporter import Exporter, Published
from kafka_headroom.server.http import Handler, Request, Response
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.static_files import PRIVATE, static_routes

View = Callable[[Snapshot, Query], Json]


class Pages:
    """`target` is the cluster that fixes are written for. `extend` adds to each answer what only its caller knows."""

    def __init__(
        self,
        exporter: Exporter,
        interval: float,
        losses: LossRoutes,
        target: Target | None = None,
        extend: Callable[[Json], None] = lambda _: None,
    ) -> None:
        self._exporter, self._interval, self._target, self._extend = exporter, interval, target, extend
        self._losses = losses

    def routes(self, **more: View) -> dict[tuple[str, str], Handler]:
        views: dict[str, View] = {
            "groups": groups_page,
            "topics": _topics,
            "topic": self._topic,
            "losses": lambda _, query: self._losses.page(query),
            "findings": self._findings,
            **more,
        }
        data = {("GET", f"{PRIVATE}/data/{name}"): self._handler(views[name]) for name in views}
        return static_routes() | data | {("GET", f"{PRIVATE}/losses.csv"): self._losses.csv}

    def _handler(self, view: View) -> Handler:
        def handle(request: Request) -> Response:
            published = self._exporter.published
            answer = view(published.snapshot, request.query) if published.snapshot else {}
            answer["summary"] = self.summary(published)
            self._extend(answer)
            return json_body(answer).respond(request)

        return handle

    def summary(self, published: Published) -> Json:
        now, health, snapshot = time.time(), published.health, published.snapshot
        summary: Json = {
            "version": __version__,
            "interval": self._interval,
            "polls": health.polls,
            "up": health.up,
            "success_age": None if health.last_success is None else now - health.last_success,
        }
        if snapshot is None:
            return summary
        audit = self._exporter.audit()
        return summary | {
            "cluster_id": snapshot.cluster_id,
            "error": snapshot.error,
            "age": max(0, now - snapshot.time),
            "unknown": list(map(asdict, snapshot.unknown)),
            "risks": risk_counts(snapshot.pairs),
            "levels": audit and level_counts(audit),
            "losses": len(self._losses.select(EVERY_LOSS)),
        }

    def _findings(self, _: Snapshot, query: Query) -> Json:
        audit = self._exporter.audit()
        return findings_page(audit, self._target, query) if audit else {}

    def _topic(self, snapshot: Snapshot, query: Query) -> Json:
        page, audit = topic_page(snapshot, query), self._exporter.audit()
        findings = [each for each in audit.findings if each.topic == page["name"]] if audit else []
        return page | {"findings": findings_listing(findings, self._target)}


def _topics(snapshot: Snapshot, query: Query) -> Json:
    return {"topics": snapshot.logs and topics_page(snapshot.logs, snapshot.pairs, query)}
