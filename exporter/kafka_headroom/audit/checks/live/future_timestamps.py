from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import HOUR_MS, POLICY
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.text.units import HOUR, format_duration


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    if topic.newest_timestamp is not None and (ahead := topic.newest_timestamp - cluster.now) > HOUR:
        message = f"A record is stamped {format_duration(ahead)} from now."
        if settings.knows(POLICY) and settings.deletes:
            message += " Retention by time is blocked from its segment on; unblocking it deletes the backlog at once."
        yield Problem(message, fix={"message.timestamp.after.max.ms": str(HOUR_MS)})


CHECK = Check(
    name="future-timestamps",
    level=Level.WARNING,
    what="The topic's largest timestamp is over an hour ahead.",
    why=(
        "That record keeps its segment, and every later one, from expiring. Nothing is lost while it does, but "
        "the whole backlog goes at once when the block ends."
    ),
    fix=(
        "Fix the producer's clock or unit, and set `message.timestamp.after.max.ms`. Let readers catch up before "
        "you remove the record."
    ),
    bad="One record is stamped ten years from now.",
    good="Records carry the time at which they were written.",
    on_live=_on_live,
)
