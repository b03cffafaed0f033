from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MIN_LAG, TOMBSTONES, shown
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS
from kafka_headroom.text.units import HOUR


def _on_settings(settings: Settings) -> Problems:
    if not settings.compacts:
        return
    needed = round((settings.scope.rule.longest_outage or HOUR) * 1000)
    kept = settings.number(TOMBSTONES) + settings.number(MIN_LAG)
    if kept < needed:
        message = f"A reader that is over {shown(TOMBSTONES, kept)} behind can miss deletes."
        yield Problem(message, [TOMBSTONES], {TOMBSTONES: str(max(needed, int(DEFAULTS[TOMBSTONES])))})


CHECK = Check(
    name="short-tombstone-retention",
    level=Level.WARNING,
    what=(
        "On a compacted topic, `delete.retention.ms` plus `min.compaction.lag.ms` is under an hour, or under the "
        "declared `longest_outage`."
    ),
    why=(
        "A reader that is further behind never sees the delete and keeps the key for ever. Its offsets show no "
        "sign of it."
    ),
    fix="Raise `delete.retention.ms` above the longest outage or rebuild of any reader.",
    bad="cleanup.policy=compact delete.retention.ms=100",
    good="cleanup.policy=compact delete.retention.ms=86400000",
    on_settings=_on_settings,
)
