from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import MIN_LAG, TOMBSTONES, shown
from kafka_headroom.audit.outage.cover import Cover
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS
from kafka_headroom.text.units import HOUR


def _on_topic(topic: Topic) -> Problems:
    settings, outage = topic.settings, topic.scope.rule.longest_outage
    if not settings.compacts:
        return
    needed = (Cover(outage, topic.load).seconds if outage else HOUR) * 1000
    kept = settings.number(TOMBSTONES) + settings.number(MIN_LAG)
    if kept < needed:
        message = f"A reader that is over {shown(TOMBSTONES, kept)} behind can miss deletes."
        yield Problem(
            message,
            [TOMBSTONES],
            {TOMBSTONES: str(needed - settings.number(MIN_LAG) if outage else DEFAULTS[TOMBSTONES])},
        )


CHECK = Check(
    name="short-tombstone-retention",
    level=Level.WARNING,
    what=(
        "On a compacted topic, `delete.retention.ms` plus `min.compaction.lag.ms` is under an hour, or with "
        "`longest_outage` under what [`plan --downtime`](capacity.md#the-calculation) recommends."
    ),
    why=(
        "A reader that is further behind never sees the delete and keeps the key for ever. Its offsets show no "
        "sign of it."
    ),
    fix="Raise `delete.retention.ms` above the longest outage or rebuild of any reader.",
    bad="cleanup.policy=compact delete.retention.ms=100",
    good="cleanup.policy=compact delete.retention.ms=86400000",
    on_topic=_on_topic,
)
