from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import REPLICAS
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    if not settings.scope.single_broker and settings.number(REPLICAS) == 1 and not settings.diskless:
        yield Problem("Each partition has only one replica.", [REPLICAS])


CHECK = Check(
    name="single-replica",
    level=Level.WARNING,
    what=(
        "The replication factor is 1. It passes on a cluster with one broker or, where the count is not known, "
        "with no replicated topic."
    ),
    why="One lost disk loses the data, and each restart takes the topic offline.",
    fix="Use 3 replicas.",
    bad="name=orders replicas=1 | name=payments replicas=3",
    good="name=orders replicas=3 | name=payments replicas=3",
    on_settings=_on_settings,
)
