"""The routes behind `--url` of `review`, `plan`, `explain` and `audit`. They change nothing, and are rate-limited."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from kafka_headroom.advice.explain.explanation import Explanation, explain
from kafka_headroom.advice.plan.changes import parse_changes
from kafka_headroom.advice.plan.plan import plan
from kafka_headroom.advice.subject import Subject
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.names import Matching, NameFilter, exactly
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.pages.advice import explanation_page, plan_page
from kafka_headroom.report.pages.listing import Query
from kafka_headroom.report.plan_commands import Target
from kafka_headroom.report.review_json import review_json
from kafka_headroom.report.transfer import (
    PREFIX,
    LogAnswer,
    LogQuestion,
    PlanAnswer,
    TopicQuestion,
    packed,
    unpacked,
)
from kafka_headroom.server.bodies import json_body
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.http import Handler, Request, Response
from kafka_headroom.server.on_demand import OnDemand, asked_settings, last_poll
from kafka_headroom.server.rate_limit import RateLimit, limited
from kafka_headroom.server.reviews import Reviews
from kafka_headroom.server.shared_cluster import SharedCluster
from kafka_headroom.server.static_files import PRIVATE

Value = TypeVar("Value")
Json = Mapping[str, object]

_SET = "set."  # before a setting's name, in the address of a topic's page


class Advice:
    def __init__(self, settings: Settings, exporter: Exporter, on_demand: OnDemand, auditor: Auditor) -> None:
        self._settings, self._exporter, self._on_demand, self._auditor = settings, exporter, on_demand, auditor
        self.reviews = Reviews(settings, on_demand)
        self._shared = SharedCluster(on_demand, self.reviews)
        self.limit = RateLimit()  # for every route that asks the brokers on each request

    def routes(self) -> dict[tuple[str, str], Handler]:
        private: dict[str, Callable[[Request], Json]] = {
            "plan": self._plan,
            "explain": self._explain,
            "cluster": lambda _: self._shared.document(last_poll(self._exporter)),
            "logs": self._logs,
        }
        routes = {("GET", f"{PREFIX}/{name}"): limited(self.limit, answer) for name, answer in private.items()}
        for name, view in (("explain", self._explanation_page), ("plan", self._plan_page)):
            routes["GET", f"{PRIVATE}/{name}"] = _for_a_page(self.limit, view)
        return routes | {("GET", "/api/v1/review"): limited(RateLimit(seconds=1), self._review)}

    def _review(self, request: Request) -> Json:
        return review_json(self.reviews.of(last_poll(self._exporter), request.query))

    def _plan(self, request: Request) -> Json:
        asked, settings = _asked(TopicQuestion, request), self._settings
        changes = parse_changes(asked.assignments)
        downtime = asked_settings({"downtime": asked.downtime}, ("downtime",), settings).downtime
        with self._subject(asked.topic, with_groups=True) as subject:
            result = plan(subject, changes, downtime, self._auditor)
        return packed(PlanAnswer, PlanAnswer(result, self._target(subject)))

    def _plan_page(self, query: Query) -> Json:
        changes = parse_changes([f"{key[len(_SET) :]}={query[key]}" for key in query if key.startswith(_SET)])
        with self._subject(query.get("name", ""), with_groups=True) as subject:
            result = plan(subject, changes, None, self._auditor)
        return plan_page(result, self._target(subject) if self._settings.bootstrap else None)

    def _explanation_page(self, query: Query) -> Json:
        with self._subject(query.get("name", ""), with_groups=False) as subject:
            return explanation_page(explain(subject))

    def _target(self, subject: Subject) -> Target:
        """The exporter's own file of credentials is not the asker's."""
        bootstrap = ",".join(self._settings.bootstrap or subject.logs.topology.brokers.values())
        return Target(bootstrap, needs_properties=bool(self._settings.client_config or self._settings.kafka))

    def _explain(self, request: Request) -> Json:
        with self._subject(_asked(TopicQuestion, request).topic, with_groups=False) as subject:
            return packed(Explanation, explain(subject))

    def _logs(self, request: Request) -> Json:
        questions = _asked(list[LogQuestion], request)
        return packed(list[LogAnswer], self._shared.answers(last_poll(self._exporter), questions))

    @contextmanager
    def _subject(self, name: str, *, with_groups: bool) -> Iterator[Subject]:
        """The last poll gives the pace. The topic is polled anew, since its settings there can be minutes old."""
        watched, options = last_poll(self._exporter).pairs, self._settings.watch_options(one_shot=True)
        if not options.topics.allows(name):
            raise UserError(f"its --topics or --exclude-topics leave out {name!r}")
        elsewhere = {group for group, _, _ in watched.names} - {
            group for group, topic, _ in watched.names if topic == name
        }
        groups = Matching(lambda group: with_groups and group not in elsewhere and options.groups.allows(group))
        narrowed = replace(options, topics=NameFilter(exactly([name])), groups=NameFilter(groups), count_members=False)
        with self._on_demand.connection() as cluster:
            if not (snapshot := Monitor(cluster, narrowed).poll()).up:
                raise ClusterError(snapshot.error)
            live = LiveView(lambda _: cluster).of(snapshot)
            yield replace(Subject.named(name, cluster, snapshot, live, options.topics), watched=watched)


def _for_a_page(limit: RateLimit, view: Callable[[Query], Json]) -> Handler:
    """A refusal is an answer like any other, which the page shows."""

    def handle(request: Request) -> Response:
        try:
            limit.take()
            return json_body(view(request.query)).respond(request)
        except UserError as error:
            return json_body({"refused": str(error)}).respond(request)

    return handle


def _asked(kind: type[Value], request: Request) -> Value:
    try:
        return unpacked(kind, json.loads(request.query.get("q", "")))
    except (ValueError, RecursionError):
        raise UserError("the request is in another version's format; use the same release on both sides") from None
