import math

from kafka_headroom.audit.checks.change.impact_words import impact_words
from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Basis, Change
from kafka_headroom.audit.engine.subjects.values import POLICY, RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level


def _on_change(change: Change) -> Problems:
    old, new = change.old, change.new
    if change.empty or change.destroyed or not (old.compact_only and new.deletes):
        return
    key = next((key for key in (RETENTION, RETENTION_BYTES) if math.isfinite(new.limit(key))), None)
    if key:
        message = f"The policy becomes {new.text(POLICY)}, so last values are deleted past {key} ({new.shown(key)})."
        if change.basis is not Basis.REVISION:
            message += f" {impact_words(change.impact(RETENTION, RETENTION_BYTES))}"
        yield Problem(message, [POLICY, key], {POLICY: "compact"}, subject=change.subject(POLICY))


CHECK = Check(
    name="compaction-removed",
    level=Level.ERROR,
    what=(
        "A topic whose policy was `compact` alone gains `delete` or loses its policy, and a retention limit is "
        "finite. A topic that is known to be empty passes."
    ),
    why=(
        "Limits that were ignored now apply. Within minutes, every key that has not been written lately loses its"
        " only value."
    ),
    fix="Restore `cleanup.policy=compact`.",
    bad="cleanup.policy=compact -> cleanup.policy=compact,delete",
    good="cleanup.policy=compact -> cleanup.policy=compact retention.ms=-1",
    on_change=_on_change,
)
