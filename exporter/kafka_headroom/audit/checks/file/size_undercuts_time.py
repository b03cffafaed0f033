import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import format_bytes

_LOW_BYTES_PER_SECOND = 100


def _on_topic(topic: Topic) -> Problems:
    settings = topic.settings
    if not settings.deletes or not 0 < (size := settings.limit(RETENTION_BYTES)) < math.inf:
        return
    seconds = settings.limit(RETENTION) / 1000
    rate = topic.live.partition_bytes_per_second if topic.live else None
    if math.isinf(seconds):
        message = f"{RETENTION} promises no limit, yet a partition keeps only {settings.shown(RETENTION_BYTES)}."
    elif size < _LOW_BYTES_PER_SECOND * seconds and (rate is None or rate * seconds > size):
        message = (
            f"{settings.shown(RETENTION_BYTES)} lasts {settings.shown(RETENTION)} only if a partition gets under"
            f" {format_bytes(size / seconds)} a second" + (f"; the busiest gets {format_bytes(rate)}." if rate else ".")
        )
    else:
        return
    yield Problem(message, [RETENTION_BYTES, RETENTION], {RETENTION_BYTES: "-1"})


CHECK = Check(
    name="size-undercuts-time",
    level=Level.WARNING,
    what=(
        "`retention.bytes` is finite, and `retention.ms` is -1 or so long that under 100 bytes a second fill a "
        "partition. It passes if the write rate that is measured on the cluster fits."
    ),
    why="The size limit deletes first, so records go long before the time that the topic seems to promise.",
    fix="Raise `retention.bytes`, which counts for each partition, or set it to -1.",
    bad="retention.ms=-1 retention.bytes=1073741824",
    good="retention.ms=-1 retention.bytes=-1",
    on_topic=_on_topic,
)
