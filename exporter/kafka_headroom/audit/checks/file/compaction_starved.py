import math
from functools import partial

from kafka_headroom.audit.engine.check import Check, Problem, Problems, each_alone
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import DIRTY_RATIO, MAX_LAG, MIN_LAG, RETENTION
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    if settings.compacts:
        yield from each_alone(partial(part, settings) for part in (_by_ratio, _by_lag))


def _by_ratio(settings: Settings) -> Problems:
    ratio = float(settings.text(DIRTY_RATIO))
    if ratio >= 0.9 and math.isinf(settings.limit(MAX_LAG)):
        message = f"Nothing is compacted until over {ratio:.0%} of the log is new, and no {MAX_LAG} forces it."
        yield Problem(message, [DIRTY_RATIO], {DIRTY_RATIO: "0.5"})


def _by_lag(settings: Settings) -> Problems:
    if settings.deletes and 0 < settings.number(MIN_LAG) >= settings.limit(RETENTION):
        message = (
            f"Records are deleted after {settings.shown(RETENTION)}, and may not be compacted for"
            f" {settings.shown(MIN_LAG)}. Did you mean {MAX_LAG}?"
        )
        yield Problem(message, [MIN_LAG, RETENTION], {MIN_LAG: None})


CHECK = Check(
    name="compaction-starved",
    level=Level.WARNING,
    what=(
        "On a compacted topic, `min.cleanable.dirty.ratio` is 0.9 or more with no `max.compaction.lag.ms`, or "
        "`min.compaction.lag.ms` is as long as `retention.ms`."
    ),
    why="The cleaner seldom or never gets to run, so old values pile up.",
    fix=(
        "Use a ratio of 0.5. To make compaction happen within some time, set `max.compaction.lag.ms`, not the minimum."
    ),
    bad="cleanup.policy=compact min.cleanable.dirty.ratio=0.99",
    good="cleanup.policy=compact min.cleanable.dirty.ratio=0.5",
    on_settings=_on_settings,
)
