import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import HOUR_MS, MAX_LAG, MIN_LAG, POLICY, SEGMENT
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    if settings.compact_only and not settings.streams and math.isinf(settings.limit(MAX_LAG)):
        message = f"Old values can stay for {settings.shown(SEGMENT)} or more, since no {MAX_LAG} forces compaction."
        deadline = max(24 * HOUR_MS, settings.number(MIN_LAG))
        yield Problem(message, [POLICY, SEGMENT], {MAX_LAG: str(deadline)})


CHECK = Check(
    name="no-compaction-deadline",
    level=Level.INFO,
    what=(
        "The policy is `compact` alone and there is no `max.compaction.lag.ms`. The internal topics of Kafka "
        "Streams pass."
    ),
    why=(
        "The open segment is never compacted, and closed ones wait for the dirty ratio. On a quiet topic, old and"
        " deleted values stay for weeks, and readers that start from the beginning read them all."
    ),
    fix="Set `max.compaction.lag.ms`.",
    bad="cleanup.policy=compact",
    good="cleanup.policy=compact max.compaction.lag.ms=86400000",
    on_by_default=False,
    on_settings=_on_settings,
)
