from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import (
    DIRTY_RATIO,
    LOCAL_LIMITS,
    MAX_LAG,
    MIN_LAG,
    POLICY,
    TIERED,
    TOMBSTONES,
)
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS

_COMPACTION_KEYS = (TOMBSTONES, MIN_LAG, MAX_LAG, DIRTY_RATIO)


def _on_settings(settings: Settings) -> Problems:
    for key in settings.own:
        if key in _COMPACTION_KEYS and POLICY in settings.own and not settings.compacts:
            lacking = "compacted"
        elif key in LOCAL_LIMITS and not settings.is_on(TIERED):
            lacking = "tiered"
        else:
            continue
        if settings.text(key) != DEFAULTS[key]:
            yield Problem(f"{key} does nothing on a topic that is not {lacking}.", [key], {key: None})


CHECK = Check(
    name="ineffective-setting",
    level=Level.INFO,
    what=(
        "A topic that states a policy without `compact` sets a compaction key, or one that is not tiered sets a "
        "local limit, to something other than the default."
    ),
    why="The setting does nothing, and suggests that the topic behaves in a way that it does not.",
    fix="Remove it.",
    bad="cleanup.policy=delete delete.retention.ms=3600000",
    good="cleanup.policy=delete",
    on_settings=_on_settings,
)
