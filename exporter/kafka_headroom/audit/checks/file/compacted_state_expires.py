import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import POLICY, RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    if settings.changelog or not (settings.compacts and settings.deletes):
        return
    if math.isfinite(settings.limit(RETENTION)):
        key, when = RETENTION, f"after {settings.shown(RETENTION)}"
    elif math.isfinite(settings.limit(RETENTION_BYTES)):
        key, when = RETENTION_BYTES, f"once its partition is past {settings.shown(RETENTION_BYTES)}"
    else:
        return
    message = f"A key that is not written again loses its only value {when}."
    yield Problem(message, [POLICY, key], {POLICY: "compact"}, Level.INFO if RETENTION in settings.own else None)


CHECK = Check(
    name="compacted-state-expires",
    level=Level.WARNING,
    what=(
        "The policy is `compact,delete` with a finite limit. It is a warning if `retention.ms` is inherited, and "
        "info if the topic chose it. Windowed changelogs pass."
    ),
    why=(
        "Retention also removes a key's only value, so whatever is not written again in time vanishes from the state."
    ),
    fix=(
        "Use `compact` alone to keep the last value of every key. If keys should expire, state `retention.ms` on "
        "the topic."
    ),
    bad="cleanup.policy=compact,delete",
    good="cleanup.policy=compact",
    on_settings=_on_settings,
)
