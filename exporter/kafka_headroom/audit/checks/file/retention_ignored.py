import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import POLICY, RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level


def _on_settings(settings: Settings) -> Problems:
    stated = [key for key in (RETENTION, RETENTION_BYTES) if key in settings.own]
    if stated and settings.compact_only and (ignored := [key for key in stated if 0 < settings.limit(key) < math.inf]):
        limits = " and ".join(f"{key} ({settings.shown(key)})" for key in ignored)
        yield Problem(f"A topic that is only compacted ignores {limits}.", [*ignored, POLICY], dict.fromkeys(ignored))


CHECK = Check(
    name="retention-ignored",
    level=Level.WARNING,
    what="The policy is `compact` alone, yet the topic itself sets a finite `retention.ms` or `retention.bytes`.",
    why=("Kafka ignores both there. The last value of every key stays for ever, whatever the file seems to promise."),
    fix="Remove the limit. Or use `compact,delete`, and accept that keys which are not written again expire.",
    bad="cleanup.policy=compact retention.ms=86400000",
    good="cleanup.policy=compact",
    on_settings=_on_settings,
)
