from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import RETENTION, UnknownError
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.text.units import MINUTE, format_duration

_FIX = {"message.timestamp.type": "LogAppendTime"}
# Honest records that came just after the previous look are as old as the time between looks.
_BETWEEN_LOOKS = 15 * MINUTE


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    if not settings.deletes:
        return
    age = 0 if topic.newest_timestamp is None else cluster.now - topic.newest_timestamp
    expired = age > max(settings.limit(RETENTION) / 1000, _BETWEEN_LOOKS)
    if expired and topic.end_advancing:
        message = f"New records are stamped {format_duration(age)} ago, and retention is {settings.shown(RETENTION)}."
        yield Problem(message, fix=_FIX)
    elif topic.written_and_expired:
        message = f"Records were gone just after they arrived, although retention is {settings.shown(RETENTION)}."
        yield Problem(message, fix=_FIX)
    elif expired and topic.end_advancing is None:
        raise UnknownError("no record arrived while it was watched")


CHECK = Check(
    name="ancient-timestamps",
    level=Level.ERROR,
    what=(
        "Records are arriving, yet the newest is stamped further back than `retention.ms`. `audit` watches a "
        "topic with such timestamps for 2 seconds."
    ),
    why=(
        "Retention goes by the records' timestamps, so the broker deletes them at its next check, minutes after "
        "they were written."
    ),
    fix=(
        "Have the producer send milliseconds since 1970, or set `message.timestamp.type=LogAppendTime`. For a "
        "backfill, raise `retention.ms` first."
    ),
    bad="The producer sends seconds, so every record is from January 1970.",
    good="The producer sends milliseconds.",
    on_live=_on_live,
)
