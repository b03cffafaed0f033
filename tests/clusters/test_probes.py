"""/healthz and /readyz of several clusters."""

import json

import pytest

from kafka_headroom.cli.serving import audit_job, exporter_for
from kafka_headroom.config.model import Settings
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.server.fleet import READY_AFTER_SECONDS, Fleet, ServedCluster
from kafka_headroom.server.http import Request
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.page_routes import Pages
from kafka_headroom.server.routes import exporter_routes
from kafka_headroom.simulator.scenario.file import load_scenario
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.store.in_memory import InMemoryStore


class Two:
    def __init__(self):
        entries = Settings.model_validate({"clusters": {"a": {}, "b": {}}}).each_cluster()
        served, self.seconds = {name: self._served(each) for name, each in entries.items()}, 0
        self.a, self.b = (each.exporter for each in served.values())
        self._routes = Fleet(served, lambda: self.seconds).routes()

    def _served(self, settings):
        simulator, store = Simulator(load_scenario("tombstone")), InMemoryStore()
        monitor = Monitor(simulator, settings.watch_options(one_shot=False))
        audit = audit_job(settings, simulator.connect, start=lambda work: work())
        exporter = exporter_for(settings, monitor.poll, simulator.requests_sent, store.losses, dict, audit)
        losses = LossRoutes(settings, store.losses)
        return ServedCluster(exporter, exporter_routes(exporter), losses, Pages(exporter, 30, losses))

    def get(self, path, **query):
        return self._routes["GET", path](Request("GET", path, query))


@pytest.fixture
def two():
    return Two()


def test_it_is_ready_when_all_are_and_does_not_wait_long_for_one(two):
    two.seconds = READY_AFTER_SECONDS + 1
    assert [two.get(path).status for path in ("/readyz", "/api/v1/status", "/metrics")] == [503, 503, 200]
    two.a.poll()
    assert [two.get("/readyz").status, two.get("/readyz", cluster="b").status] == [200, 503]
    assert json.loads(two.get("/api/v1/status").body)["error"] == "b: the first poll has not finished"
    two.seconds = 0
    assert two.get("/readyz").status == 503
    two.b.poll()
    assert (two.get("/readyz").status, json.loads(two.get("/api/v1/status").body)["error"]) == (200, None)


def test_one_cluster_whose_polls_have_stopped_restarts_nothing_and_is_no_all_clear(two):
    two.a.poll()
    two.b.poll()
    two.get("/api/v1/status")
    two.a.why_stopped = lambda: "polling has stopped"
    assert [two.get("/healthz").status, two.get("/healthz", cluster="a").status] == [200, 503]
    assert json.loads(two.get("/api/v1/status").body)["error"] == "a: polling has stopped"
    assert json.loads(two.get("/api/v1/status", cluster="a").body)["error"] == "polling has stopped"
    two.b.why_stopped = two.a.why_stopped
    assert two.get("/healthz").status == 503
