from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.text.units import format_duration, plural

_LOSES = {
    Cause.TIME: f"unread records to {RETENTION}",
    Cause.SIZE: f"unread records to {RETENTION_BYTES}",
    Cause.TOMBSTONES: "deletes that it has not read",
    Cause.OFFSETS: "its committed offsets",
}


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    for reader in topic.readers_at_risk:
        if reader.left_behind:
            continue
        if reader.risk is Risk.LOST and reader.lost_offsets != 1:
            lost = plural(reader.lost_offsets, "offset") if reader.lost_offsets else "offsets"
            yield Problem(f"Group {reader.group} has lost {lost} that it had not read.", subject=f"{reader.group} lost")
        elif reader.risk in (Risk.CRITICAL, Risk.WARNING) and reader.cause is not None:
            left = reader.causes[reader.cause].headroom_seconds
            when = f"after standing still for {format_duration(left)}" if left > 0 else "at any moment"
            message = f"Group {reader.group} can lose {_LOSES[reader.cause]} {when}."
            yield Problem(message, level=Level.WARNING, subject=reader.group)


CHECK = Check(
    name="reader-near-loss",
    level=Level.ERROR,
    what=(
        "A consumer group has lost unread records (error), or its risk is `critical` or `warning` (warning). A "
        "gap of one offset, which a transaction marker can leave, and a topic that a running group no longer "
        "reads pass. `serve` has alerts for this instead."
    ),
    why="Kafka deletes records whether or not anyone has read them.",
    fix=(
        "Raise the limit that is about to strike, then get the group reading. `kafka-headroom status` shows every"
        " group."
    ),
    bad="Retention is 24h, and a stopped group's oldest unread record is 22h old.",
    good="It is 5 minutes old.",
    while_watching=False,
    on_live=_on_live,
)
