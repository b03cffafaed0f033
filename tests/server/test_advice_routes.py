"""`review`, `plan` and `explain` through an exporter."""

import json
import re

import pytest

from kafka_headroom.advice.explain.explanation import Explanation
from kafka_headroom.cli.auditing import auditor
from kafka_headroom.cli.serving import audit_job, exporter_for
from kafka_headroom.config.model import Settings
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.explain import explain_json
from kafka_headroom.report.transfer import PREFIX, PlanAnswer, TopicQuestion, packed, unpacked
from kafka_headroom.server.advice_routes import Advice
from kafka_headroom.server.http import Request
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.routes import router
from kafka_headroom.store.in_memory import InMemoryStore
from lab.product import Server, run
from tests.advice.asking import explained, planned, simulated


class Served:
    """In this process, so that the simulator's clock can be moved."""

    def __init__(self, simulator, **settings):
        self.simulator, settings = simulator, Settings.model_validate(settings)
        monitor, on_demand = Monitor(simulator, settings.watch_options(one_shot=False)), OnDemand(simulator.connect)
        audit = audit_job(settings, simulator.connect, start=lambda work: work())
        requests = on_demand.with_requests(simulator.requests_sent)
        self.exporter = exporter_for(settings, monitor.poll, requests, InMemoryStore().losses, dict, audit)
        self.requests, self._handle = (
            requests,
            router(Advice(settings, self.exporter, on_demand, auditor(settings)).routes()),
        )

    def watch(self, polls):
        for _ in range(polls):
            self.simulator.advance(60)
            self.exporter.poll()
        return self

    def review(self, **query):
        return self._handle(Request("GET", "/api/v1/review", query))

    def ask(self, name, *question):
        query = {"q": json.dumps(packed(TopicQuestion, TopicQuestion(*question)))}
        return self._handle(Request("GET", f"{PREFIX}/{name}", query))

    def plan(self, *assignments):
        return unpacked(PlanAnswer, json.loads(self.ask("plan", "t", assignments).body)).plan


def critical(plan):
    return [(each.level, each.message) for each in plan.findings if each.check == "reader-would-be-critical"]


@pytest.mark.parametrize(
    ("group", "level", "words"),
    [({"delay": "57m"}, "warning", "keeps up"), ({"speed": "0.5x"}, "error", "at its pace")],
)
def test_a_plan_goes_by_the_pace_that_the_exporter_knows(group, level, words):
    simulator = simulated({}, {"rate": 1}, history="94m", groups={"billing": {"topics": ["t"], **group}})
    served = Served(simulator).watch(20)
    ((alone, why),), ((known, message),) = (
        critical(planned(simulator, "retention.ms=1h")),
        critical(served.plan("retention.ms=1h")),
    )
    assert (alone, known) == ("error", level)
    assert "pace is not known" in why
    assert words in message


def test_answers_use_todays_settings_and_not_the_polls_connection():
    simulator = simulated({"cleanup.policy": "compact"}, {"rate": 1, "keys": 5}, history="1h")
    served = Served(simulator).watch(2)
    simulator.alter_config("t", {"segment.ms": "600000"})
    before, counted = simulator.requests_sent(), served.requests()
    assert served.plan("segment.ms=1h").undoing == {"segment.ms": "600000"}
    explanation = unpacked(Explanation, json.loads(served.ask("explain", "t").body))
    assert simulator.requests_sent() == before
    assert served.requests()["Metadata"] > counted["Metadata"]
    assert explain_json(explanation) == explain_json(explained(simulator))


def test_refusals_name_their_cause():
    simulator = simulated({}, {"rate": 1}, history="1h")
    simulator.create_topic("secret-t")
    served = Served(simulator, topics="t+")
    assert served.review().status == served.ask("explain", "t").status == 503
    served.watch(1)
    refusals = {
        "leave out 'secret-t'": served.ask("explain", "secret-t"),
        r"no topic is named 'tttt', or": served.ask("explain", "tttt"),
        "downtime: 'soon' is not a duration": served.review(downtime="soon"),
        "there is no owner": served.review(owner="nobody"),
        "must be": served.ask("plan", "t", ["retention.ms=soon"]),
    }
    for words, response in refusals.items():
        assert (response.status, bool(re.search(words, json.loads(response.body)["error"]))) == (400, True), response
    simulator.set_faults(unreachable=True)
    assert served.ask("explain", "t").status == served.watch(1).review().status == 503


def test_a_flood_of_requests_is_turned_away_before_it_reaches_the_brokers():
    served = Served(simulated({}, {"rate": 1}, history="2h", groups={"billing": {"topics": ["t"]}})).watch(1)
    for ask in (lambda: served.ask("explain", "t"), served.review):
        refused = next(response for response in (ask() for _ in range(200)) if response.status != 200)
        assert (refused.status, int(refused.headers["Retry-After"]) >= 1) == (429, True)
    sent = served.requests()
    served.watch(0).review(downtime="1d")
    assert served.requests() == sent


def test_the_commands_print_what_they_would_have_found_themselves():
    source = "--scenario", "stopped-consumer"
    with Server("serve", *source) as server:
        server.wait_until_ready()
        for command in (
            ("plan", "orders", "--downtime", "30d"),
            ("plan", "orders", "--set", "retention.ms=1h"),
            ("explain", "orders"),
        ):
            alone, asked = run(*command, *source), run(*command, "--url", server.url)
            assert (asked.code, re.sub(r"[\d,.]+[dhms]?\s*", "", asked.out)) == (
                alone.code,
                re.sub(r"[\d,.]+[dhms]?\s*", "", alone.out),
            )
        review = run("review", "--url", server.url, "--downtime", "2h", "--format", "json").json
        assert review["topics"] == server.json("/api/v1/review?downtime=2h")["topics"] != []
        assert "did you mean orders" in run("explain", "order", "--url", server.url).err
        assert "leave out --groups" in run("review", "--url", server.url, "--groups", "a").err
