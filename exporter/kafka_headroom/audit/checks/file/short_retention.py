import math
from functools import partial

from kafka_headroom.audit.checks.file.suspect_time_unit import meant_retention
from kafka_headroom.audit.engine.check import Check, Problem, Problems, each_alone
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import HOUR_MS, RETENTION, RETENTION_BYTES, UnknownError, shown
from kafka_headroom.audit.outage.cover import Cover
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import format_bytes

_LOW_BYTES_PER_SECOND = 100


def _on_topic(topic: Topic) -> Problems:
    settings, outage = topic.settings, topic.scope.rule.longest_outage
    if settings.streams or not settings.deletes:
        return ()
    if not outage:
        return _by_time(settings, None)
    return each_alone(partial(part, settings, Cover(outage, topic.load)) for part in (_by_time, _by_size))


def _by_time(settings: Settings, cover: Cover | None) -> Problems:
    if meant_retention(kept := settings.limit(RETENTION)):
        return
    if cover and kept < (needed := cover.seconds * 1000):
        message = f"Records go after {settings.shown(RETENTION)}. {cover.what} need {shown(RETENTION, needed)}."
        yield Problem(message, [RETENTION], {RETENTION: str(needed)}, Level.WARNING)
    elif kept < HOUR_MS:
        yield Problem(f"Records go after {settings.shown(RETENTION)}, read or not.", [RETENTION])


def _by_size(settings: Settings, cover: Cover) -> Problems:
    if not 0 < (kept := settings.limit(RETENTION_BYTES)) < math.inf:
        return
    keeps, rate = f"A partition keeps {settings.shown(RETENTION_BYTES)}.", cover.load.bytes_per_second
    if math.isnan(rate):
        most = kept / cover.seconds
        message = f"{keeps} {cover.what} fit only if it gets under {format_bytes(most)} a second."
        yield Problem(message, [RETENTION_BYTES], level=Level.WARNING if most < _LOW_BYTES_PER_SECOND else Level.INFO)
        raise UnknownError("the write rate is not known")
    if (needed := cover.partition_bytes) and kept < needed:
        message = f"{keeps} {cover.what} need {shown(RETENTION_BYTES, needed)}, at {format_bytes(rate)} a second."
        yield Problem(message, [RETENTION_BYTES], {RETENTION_BYTES: str(needed)}, Level.WARNING)


CHECK = Check(
    name="short-retention",
    level=Level.INFO,
    what=(
        "`retention.ms` is under an hour (info). With `longest_outage`, `retention.ms` or `retention.bytes` is under "
        "what [`plan --downtime`](capacity.md#the-calculation) recommends (warning). Without a cluster the write rate "
        "is unknown, so it says up to which rate `retention.bytes` lasts: a warning if that is under 100 bytes a "
        "second, else info. The internal topics of Kafka Streams pass."
    ),
    why="A consumer that is down for longer loses records.",
    fix="Raise the limit.",
    bad="retention.ms=600000",
    good="retention.ms=86400000",
    on_topic=_on_topic,
)
