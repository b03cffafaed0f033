from kafka_headroom.audit.checks.file.suspect_time_unit import meant_retention
from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import HOUR_MS, RETENTION, shown
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import format_duration

_WITH_CATCHING_UP = 1.5


def _on_settings(settings: Settings) -> Problems:
    if settings.streams or not settings.deletes or meant_retention(kept := settings.limit(RETENTION)):
        return
    outage = settings.scope.rule.longest_outage or 0
    needed = round(outage * _WITH_CATCHING_UP * 1000)
    if kept < needed:
        message = (
            f"Records go after {settings.shown(RETENTION)}. An outage of {format_duration(outage)} and the time"
            f" to catch up need {shown(RETENTION, needed)}."
        )
        yield Problem(message, [RETENTION], {RETENTION: str(needed)}, Level.WARNING)
    elif kept < HOUR_MS:
        yield Problem(f"Records go after {settings.shown(RETENTION)}, read or not.", [RETENTION])


CHECK = Check(
    name="short-retention",
    level=Level.INFO,
    what=(
        "`retention.ms` is under an hour (info), or under the declared `longest_outage` plus half as long again "
        "to catch up (warning). The internal topics of Kafka Streams pass."
    ),
    why="A consumer that is down for longer loses records.",
    fix="Raise `retention.ms`.",
    bad="retention.ms=600000",
    good="retention.ms=86400000",
    on_settings=_on_settings,
)
