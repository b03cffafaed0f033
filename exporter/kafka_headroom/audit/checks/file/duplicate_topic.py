from collections.abc import Iterator, Sequence

from kafka_headroom.audit.engine.check import Check, Problem
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import COUNTS, canonical
from kafka_headroom.model.audit.finding import Level


def _on_topics(topics: Sequence[Topic]) -> Iterator[tuple[Topic, Problem]]:
    firsts: dict[object, Topic] = {}
    for topic in topics:
        definition = topic.definition
        if not (topic.name and definition.location) or definition.conditional or definition.patch:
            continue
        first = firsts.setdefault((topic.namespace, topic.name.replace(".", "_")), topic)
        if first is topic or not (at := first.definition.location):
            continue
        if first.name != topic.name:
            message = f"The name collides with {first.name} at {at.path}:{at.line}: to Kafka '.' and '_' are the same."
        elif differing := _differences(first.settings, topic.settings):
            message = f"It is also defined at {at.path}:{at.line}, and differs in {', '.join(differing)}."
        else:
            continue
        yield topic, Problem(message, level=None if _surely_one_cluster(first, topic) else Level.WARNING)


def _surely_one_cluster(first: Topic, second: Topic) -> bool:
    namespaces = {first.definition.namespace, second.definition.namespace} - {None}
    return bool(second.scope.rule.cluster or (second.scope.cluster and len(namespaces) < 2))


def _differences(first: Settings, second: Settings) -> list[str]:
    def differs(key: str) -> bool:
        # Saved output of `kafka-configs` states no counts, so one that only one of them has is no difference.
        if key in COUNTS and not (key in first.own and key in second.own):
            return False
        one, other = first.value(key).text, second.value(key).text
        if one is None or other is None:
            return False
        return canonical(key, one) != canonical(key, other)

    return [key for key in {**first.own, **second.own} if differs(key)]


CHECK = Check(
    name="duplicate-topic",
    level=Level.ERROR,
    what=(
        "One cluster has two definitions of a name with different settings, or two names that differ only in `.` "
        "and `_`. Without `paths`, only definitions in one folder are compared. It is a warning if the cluster is"
        " not known, or is named from two Kubernetes namespaces. Conditional definitions and patches pass."
    ),
    why="Each definition undoes the other, or the broker refuses the second.",
    fix="Keep one. If they are for different clusters, say so under `paths` in the settings file.",
    bad="cluster=prod name=orders partitions=6 | cluster=prod name=orders partitions=12",
    good="cluster=dev name=orders partitions=6 | cluster=prod name=orders partitions=12",
    on_topics=_on_topics,
)
