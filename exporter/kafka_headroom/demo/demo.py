"""The demo's simulated cluster: its pace, starting it again, and what it adds to the pages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

from kafka_headroom.demo.pacing import Pacer
from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topic_config import Limits, Source
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import EVERY_LOSS, LossQuery
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.sandbox import Overview, Sandbox
from kafka_headroom.model.store import Store
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.pages.listing import Json
from kafka_headroom.report.pages.segments import inside_json
from kafka_headroom.report.pages.topics import settings_json


@dataclass(frozen=True)
class Run:
    """One playing of a scenario, with everything that remembers it."""

    cluster: Cluster
    connect: Callable[[], Cluster]  # another client of it
    sandbox: Sandbox
    store: Store
    monitor: Monitor
    pacer: Pacer


class Demo:
    def __init__(self, begin: Callable[[], Run]) -> None:
        self._begin = begin
        self.run = begin()
        self._usual_speed = self.run.pacer.speed

    def start_again(self) -> None:
        """A tick in progress ends on the old run."""
        self.run = self._begin()

    def tick(self) -> Snapshot:
        return self.run.pacer.tick()

    def requests_sent(self) -> Mapping[str, int]:
        return self.run.cluster.requests_sent()

    def losses(self, query: LossQuery = EVERY_LOSS) -> Sequence[Loss]:
        return self.run.store.losses(query)

    def close(self) -> None:
        self.run.cluster.close()

    def extend(self, answer: Json) -> None:
        """Adds the simulator's own view to what a page was answered from the last poll."""
        run = self.run
        overview = run.sandbox.overview()
        answer["demo"] = {
            "scenario": overview.scenario,
            "description": overview.description,
            "elapsed": overview.elapsed_seconds,
            "speed": run.pacer.speed,
            "usual_speed": self._usual_speed,
            "brokers": list(map(asdict, overview.brokers)),
            "timeline": list(map(asdict, overview.timeline)),
            "lessons": list(map(asdict, overview.lessons)),
            "simulated": overview.simulated,
            "first_topic": overview.topics[0].name if overview.topics else None,
        }
        if "pairs" in answer:
            groups = {group.name: group for group in overview.groups}
            for row in answer["pairs"]["rows"]:
                if group := groups.get(row["group"]):
                    row["control"] = {"state": group.state, "speed": group.speed}
        if answer.get("topic"):
            _look_inside(answer, run.sandbox, overview)


def _look_inside(answer: Json, sandbox: Sandbox, overview: Overview) -> None:
    try:
        logs = {log.partition: log for log in sandbox.logs(answer["name"])}
    except UserError:
        return  # deleted since the poll
    groups = {row["group"] for row in answer["pairs"]["rows"]}
    for topic in (topic for topic in overview.topics if topic.name == answer["name"]):
        answer["settings"] = settings_json(topic.settings, dict.fromkeys(topic.overrides, Source.TOPIC))
        for row in answer["partitions"]["rows"]:
            if log := logs.get(row["partition"]):
                row |= inside_json(log, Limits.of(topic.settings), overview.elapsed_seconds, groups)
