import math
from functools import partial

from kafka_headroom.audit.engine.check import Check, Problem, Problems, each_alone
from kafka_headroom.audit.engine.options import Policy
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import COUNTS, MIN_ISR, PARTITIONS, REPLICAS, RETENTION, shown
from kafka_headroom.model.audit.finding import Level


def _on_topic(topic: Topic) -> Problems:
    policy, settings = topic.scope.rule.policy, topic.settings
    if not policy.model_fields_set or (topic.name or "").startswith("__"):
        return
    if policy.names and topic.name is not None and not policy.names.fullmatch(topic.name):
        yield Problem(f"The policy wants names that match {policy.names.pattern}.", subject="name")
    for key in policy.required_settings if settings.complete else ():
        if key not in settings.own:
            yield Problem(f"The policy wants every topic to state {key}.", subject=f"{key} unset")
    bounds = [(key, least or 0, most or math.inf) for key, least, most in _bounds(policy) if least or most]
    yield from each_alone(partial(_within, settings, *bound) for bound in bounds)


def _bounds(policy: Policy) -> list[tuple[str, float | None, float | None]]:
    return [
        (REPLICAS, policy.min_replication_factor, None),
        (MIN_ISR, policy.min_insync_replicas, None),
        (PARTITIONS, None, policy.max_partitions),
        (RETENTION, (policy.min_retention or 0) * 1000, (policy.max_retention or 0) * 1000),
    ]


def _within(settings: Settings, key: str, least: float, most: float) -> Problems:
    if key == RETENTION and not settings.deletes:
        return
    amount = settings.limit(key)
    if not least <= amount <= most:
        words, bound = ("at least", least) if amount < least else ("at most", most)
        message = f"The policy wants {key} to be {words} {shown(key, bound)}, and it is {settings.shown(key)}."
        yield Problem(message, [key], {} if key in COUNTS else {key: str(round(bound))})


CHECK = Check(
    name="policy-violation",
    level=Level.ERROR,
    what="A topic breaks the `policy` in the settings file. Kafka's own topics, whose names begin with `__`, pass.",
    why="Your team has decided so.",
    fix="Change the topic, or ignore the finding with a reason.",
    bad="With `min_replication_factor: 3`, a topic with 2 replicas.",
    good="The same topic with 3 replicas.",
    on_topic=_on_topic,
)
