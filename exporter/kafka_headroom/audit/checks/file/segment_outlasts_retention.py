from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MINUTE_MS, RETENTION, RETENTION_BYTES, SEGMENT_BYTES
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import SMALLEST_SEGMENT_BYTES


def _on_settings(settings: Settings) -> Problems:
    if not settings.deletes:
        return
    for key, limit_key, factor, floor in (
        (settings.roll_key, RETENTION, 10, MINUTE_MS),
        (SEGMENT_BYTES, RETENTION_BYTES, 4, SMALLEST_SEGMENT_BYTES),
    ):
        limit = settings.limit(limit_key)
        if settings.number(key) > factor * limit and not settings.segments_are_guessed(key):
            outstayed = f"{limit_key} ({settings.shown(limit_key)})"
            message = f"A segment holds up to {settings.shown(key)}, so data outstays {outstayed}."
            yield Problem(message, [key, limit_key], {key: str(max(floor, int(limit) // floor * floor))})


CHECK = Check(
    name="segment-outlasts-retention",
    level=Level.INFO,
    what=(
        "A segment may stay open for over 10 times `retention.ms`, or grow to over 4 times `retention.bytes`. On "
        "a tiered topic, only stated values count."
    ),
    why="Kafka deletes whole segments, so on a topic with steady writes data stays far past its limit.",
    fix="Lower `segment.ms` or `segment.bytes`.",
    bad="retention.ms=3600000 segment.ms=604800000",
    good="retention.ms=3600000 segment.ms=3600000",
    on_settings=_on_settings,
)
