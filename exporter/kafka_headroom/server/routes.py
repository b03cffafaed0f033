"""Which path serves what. These only read the last poll's result; advice_routes.py has those that ask brokers."""

from collections.abc import Mapping
from http import HTTPStatus

from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.status_json import status_json
from kafka_headroom.server.bodies import json_body
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.http import Handler, Request, Response

Routes = Mapping[tuple[str, str], Handler]  # by method and path

NOT_READY = "the first poll has not finished"


def exporter_routes(exporter: Exporter) -> dict[tuple[str, str], Handler]:
    def healthy(_: Request) -> Response:
        problem = exporter.why_stopped()
        return plain_text(HTTPStatus.SERVICE_UNAVAILABLE, problem) if problem else plain_text(HTTPStatus.OK, "ok")

    def ready(_: Request) -> Response:
        if exporter.published.health.polls:
            return plain_text(HTTPStatus.OK, "ready")
        return plain_text(HTTPStatus.SERVICE_UNAVAILABLE, NOT_READY)

    def status(request: Request) -> Response:
        if (snapshot := exporter.published.snapshot) and (problem := exporter.why_stopped()):
            return json_body(status_json(snapshot) | {"error": problem}).respond(request)
        if body := exporter.published.status:
            return body().respond(request)
        return json_body({"schema": SCHEMA, "error": NOT_READY}).respond(request, HTTPStatus.SERVICE_UNAVAILABLE)

    by_path: dict[str, Handler] = {
        "/metrics": lambda request: exporter.metrics().respond(request),
        "/healthz": healthy,
        "/readyz": ready,
        "/api/v1/status": status,
        "/api/v1/losses": exporter.losses,
        "/api/v1/findings": lambda request: exporter.findings().respond(request),
    }
    return {("GET", path): handler for path, handler in by_path.items()}


def router(routes: Routes) -> Handler:
    def handle(request: Request) -> Response:
        if handler := routes.get((request.method, request.path)):
            return handler(request)
        if allowed := [method for method, path in routes if path == request.path]:
            return plain_text(HTTPStatus.METHOD_NOT_ALLOWED, "method not allowed", Allow=", ".join(allowed))
        return plain_text(HTTPStatus.NOT_FOUND, "not found")

    return handle


def plain_text(status: HTTPStatus, line: str, **headers: str) -> Response:
    return Response(status.value, f"{line}\n".encode(), headers=headers)
