import gzip
import json

import pytest

from kafka_headroom.audit.live.connection import AuditConnection
from kafka_headroom.audit.live.job import AuditJob
from kafka_headroom.metrics.exposition import Exposition
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.http import Request, Response
from kafka_headroom.server.routes import exporter_routes, router
from lab.product import Metrics
from tests.report.snapshots import AUDIT, one_of_everything, snapshot


class Served:
    """An exporter whose polls give these results in turn."""

    def __init__(self, *results, findings=None):
        self.results = list(results)
        audit = AuditJob(None, AuditConnection(None, None))
        audit.result = findings
        audit.has_result.set()
        self.exporter = Exporter(self._poll, lambda: {"Metadata": 1}, lambda _: Response(), Exposition(100), audit)
        self.handle = router(exporter_routes(self.exporter))

    def _poll(self):
        if isinstance(result := self.results.pop(0), Exception):
            raise result
        return result

    def get(self, path, **headers):
        return self.handle(Request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}))

    def poll(self):
        self.exporter.poll()
        return Metrics(self.get("/metrics").body.decode())


def test_it_is_ready_after_the_first_attempt_however_that_went():
    served = Served(RuntimeError())
    assert [served.get(path).status for path in ("/healthz", "/readyz", "/api/v1/status")] == [200, 503, 503]
    metrics = served.poll()
    assert (served.get("/readyz").status, metrics.value("up"), metrics.value("polls_total")) == (200, 0, 1)
    assert metrics.value("last_success_timestamp_seconds") is None
    assert json.loads(served.get("/api/v1/findings").body)["skipped"]


def test_a_poll_that_raises_keeps_the_last_deadlines_and_the_next_recovers(caplog):
    served = Served(one_of_everything(), KeyError("hunter2"), one_of_everything(), findings=AUDIT)
    good, failed = served.poll(), served.poll()
    assert (failed.value("up"), failed.value("polls_total")) == (0, 2)
    for name in ("time_to_loss_seconds", "last_active_timestamp_seconds", "last_success_timestamp_seconds", "findings"):
        assert failed.select(name) == good.select(name) != []
    status = json.loads(served.get("/api/v1/status").body)
    assert all(consumer["stale"] for consumer in status["consumers"])
    assert "KeyError" in status["error"]
    assert "hunter2" not in status["error"] + caplog.text
    assert served.poll().value("up") == 1


def test_what_stays_unknown_is_logged_once(caplog):
    served = Served(one_of_everything(), one_of_everything())
    served.poll(), served.poll()
    assert [record.kind for record in caplog.records if record.levelname == "WARNING"] == ["partition", "config"]


def test_an_empty_answer_is_questioned_once(caplog):
    served = Served(snapshot(), snapshot())
    served.poll(), served.poll()
    assert caplog.text.count("rights are missing") == 1


@pytest.mark.parametrize(
    ("accepted", "gzipped"),
    [("gzip", True), ("br, GZIP;q=0.5", True), ("", False), ("identity", False), ("gzip;q=0, br", False)],
)
def test_gzip_is_sent_to_those_who_accept_it(accepted, gzipped):
    served = Served(one_of_everything())
    plain, response = served.poll(), served.get("/metrics", accept_encoding=accepted)
    assert ("Content-Encoding" in response.headers) == gzipped
    assert (gzip.decompress(response.body) if gzipped else response.body).decode() == plain.text


def test_nothing_accepts_a_post_and_other_paths_are_not_found():
    served = Served()
    assert {served.handle(Request("POST", path)).status for _, path in exporter_routes(served.exporter)} == {405}
    assert served.get("/metrics/more").status == 404
