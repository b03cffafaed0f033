from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MAX_LAG, MIN_LAG
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    least = settings.number(MIN_LAG)
    if least and least > (greatest := settings.number(MAX_LAG)):
        message = f"{MIN_LAG} ({settings.shown(MIN_LAG)}) is above {MAX_LAG} ({settings.shown(MAX_LAG)})."
        keys = [MIN_LAG, MAX_LAG] if MIN_LAG in settings.own else [MAX_LAG, MIN_LAG]
        yield Problem(message, keys, {MIN_LAG: str(greatest), MAX_LAG: str(least)})


CHECK = Check(
    name="inverted-compaction-lags",
    level=Level.ERROR,
    what="`min.compaction.lag.ms` is greater than `max.compaction.lag.ms`.",
    why="The broker refuses the topic, whatever its policy.",
    fix="Swap the two.",
    bad="min.compaction.lag.ms=86400000 max.compaction.lag.ms=3600000",
    good="min.compaction.lag.ms=3600000 max.compaction.lag.ms=86400000",
    on_settings=_on_settings,
)
