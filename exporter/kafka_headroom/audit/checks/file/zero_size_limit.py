from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    if settings.text(RETENTION_BYTES) == "0" and settings.deletes:
        message = f"{RETENTION_BYTES} is 0, so whatever arrives goes at the broker's next retention check."
        yield Problem(message, [RETENTION_BYTES], {RETENTION_BYTES: "-1"})


CHECK = Check(
    name="zero-size-limit",
    level=Level.ERROR,
    what="`retention.bytes` is 0 on a topic whose policy has `delete`.",
    why="To Kafka, 0 is a limit of no bytes. Records go within minutes, read or not, whatever `retention.ms` says.",
    fix="For no size limit, write -1.",
    bad="retention.bytes=0",
    good="retention.bytes=-1",
    on_settings=_on_settings,
)
