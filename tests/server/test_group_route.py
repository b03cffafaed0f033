"""/api/v1/group: what it costs the cluster, and what it says when the cluster does not tell."""

import json
import threading

import pytest

from kafka_headroom.cli.serving import audit_job, exporter_for
from kafka_headroom.config.model import Settings
from kafka_headroom.server.group_looks import FRESH_SECONDS, GroupLooks
from kafka_headroom.server.group_route import GroupRoutes
from kafka_headroom.server.http import Request
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.routes import router
from lab.product import Server, run
from tests.monitor.rig import HOUR, Rig, keeps
from tests.server.pages.support import scenario

OWNERS = {"payments": {"groups": "g|billing", "contact": "#payments"}, "ads": {"groups": "ads"}}


class Served:
    def __init__(self, patience=30, **settings):
        settings = Settings.model_validate({"owners": OWNERS, **settings})
        self.rig = rig = Rig.reading(keeps(HOUR), partitions=2, options=settings.watch_options(one_shot=False))
        self.sim, self.now, self.connections, self.answers = rig.sim, 0, 0, threading.Event()
        self.answers.set()
        audit = audit_job(settings, rig.sim.connect, start=lambda work: work())
        self.exporter = exporter_for(settings, rig.monitor.poll, rig.sim.requests_sent, rig.store.losses, dict, audit)
        looks = GroupLooks(OnDemand(self._connect), rig.monitor.for_group, lambda: self.now, patience)
        self.routes = GroupRoutes(self.exporter, looks, LossRoutes(settings, rig.store.losses))

    def _connect(self):
        self.connections += 1
        self.answers.wait()
        return self.sim.connect()

    def watch(self, minutes, **change):
        if change:
            self.sim.change_group("g", **change)
        for _ in range(minutes):
            self.sim.advance(60)
            self.exporter.poll()
        self.now += 60
        return self

    def get(self, **query):
        response = router(self.routes.routes())(Request("GET", "/api/v1/group", query))
        return response.status, json.loads(response.body)


def test_its_rows_are_those_of_status_and_the_polls_connection_is_left_alone():
    served = Served().watch(3)
    requests, (status, group) = dict(served.sim.requests_sent()), served.get(name="g")
    assert (status, group["owner"], group["contact"], group["error"]) == (200, "payments", "#payments", None)
    assert group["consumers"] == json.loads(served.exporter.published.status().text())["consumers"]
    assert [each["member"]["client_id"] for each in group["partitions"]] == ["g-1", "g-1"]
    assert served.sim.requests_sent() == requests


def test_many_requests_share_one_look_and_many_groups_are_limited():
    served = Served()
    for number in range(30):
        served.sim.add_group(f"other-{number}", topics=["t"])
    served.watch(1)
    assert {served.get(name="g")[0] for _ in range(50)} == {200}
    assert served.connections == 1
    served.now += FRESH_SECONDS
    assert [served.get(name=f"other-{number}")[0] for number in range(22)] == [200] * 20 + [429] * 2
    page = served.routes.page(served.exporter.published.snapshot, {"name": "g"})
    assert (page["pairs"]["total"], page["partitions"], served.connections) == (1, None, 21)
    assert "too many requests" in page["error"]


def test_a_name_is_needed_and_an_unknown_one_gets_the_nearest():
    served = Served()
    assert served.get(name="g")[0] == 503
    served.watch(1)
    assert served.get()[0] == 400
    status, answer = served.get(name="G")
    assert (status, served.connections) == (404, 0)
    assert "did you mean 'g'?" in answer["error"]


@pytest.mark.parametrize("polls_since", [0, 1])
def test_without_the_cluster_the_rows_stay_and_the_partitions_are_null(polls_since):
    served = Served().watch(3).watch(50, stuck_partitions=[1])
    served.sim.set_faults(unreachable=True)
    status, group = served.watch(polls_since).get(name="g")
    assert (status, group["partitions"], group["consumers"][0]["risk"]) == (200, None, "critical")
    assert group["error"]
    assert group["advice"][0]["action"] == "raise-retention"


def test_a_cluster_that_hangs_does_not_hold_back_the_rows():
    served = Served(patience=0.05).watch(1)
    served.answers.clear()
    try:
        groups = [served.get(name="g")[1] for _ in range(2)]
    finally:
        served.answers.set()
    assert [(len(each["consumers"]), each["partitions"]) for each in groups] == [(1, None)] * 2
    assert "slow to answer" in groups[0]["error"]
    assert served.connections == 1


def test_members_that_cannot_be_described_do_not_pass_for_none():
    served = Served().watch(3)
    served.sim.set_faults(refused_apis={"DescribeGroups"})
    _, group = served.get(name="g")
    assert [each["member"] for each in group["partitions"]] == [None, None]
    assert "members are not known" in group["error"]


def test_a_deleted_group_is_shown_for_its_losses():
    served = Served().watch(3).watch(80, state="stopped")
    served.sim.delete_group("g")
    status, group = served.watch(15).get(name="g")
    assert (status, group["consumers"], group["partitions"], group["owner"]) == (200, [], [], "payments")
    assert group["losses"]


def test_commands_name_the_askers_properties_or_else_the_exporters():
    served = Served(client_config="/etc/kafka.properties").watch(3).watch(80, state="stopped").watch(2, state="running")
    for query, path in (({}, "/etc/kafka.properties"), ({"client_config": "my own"}, "'my own'")):
        _, group = served.get(name="g", **query)
        commands = [*(each["command"] for each in group["advice"]), *(each["rewind"] for each in group["losses"])]
        assert {f"--command-config {path} " in command for command in filter(None, commands)} == {True}


def test_the_commands_ask_serve_by_group_and_by_owner(tmp_path):
    (config := tmp_path / "settings.yaml").write_text(json.dumps({"owners": OWNERS}))
    source = ("--scenario", scenario(tmp_path), "--config", config)
    with Server("serve", *source, "--external-url", "https://example.com/kafka/") as server:
        url = ("--url", server.wait_until_ready().url)
        assert run("group", "billing", *url).out.startswith("Group billing, owner payments, contact #payments\n")
        unknown = run("group", "biling", *url)
        assert unknown.code == 2
        assert "did you mean 'billing'?" in unknown.err
        for where in (source, url):
            owned = run("status", *where, "--owner", "payments", "--format", "json").json["consumers"]
            assert [each["group"] for each in owned] == ["billing"]
            assert run("status", *where, "--owner", "ads").out.startswith("No consumer group of ads")
            assert "there is no owner 'pay'" in run("status", *where, "--owner", "pay").err
        assert server.metrics().value("web_info", scheme="http", url="https://example.com/kafka") == 1
        assert server.metrics().value("owner_info", owner="payments", contact="#payments") == 1
