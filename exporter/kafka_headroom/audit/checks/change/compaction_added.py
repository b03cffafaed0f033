from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.audit.engine.subjects.values import POLICY
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import plural


def _on_change(change: Change) -> Problems:
    old, new = change.old, change.new
    if change.empty or change.destroyed or not new.compacts or old.compacts:
        return
    message = f"The policy becomes {new.text(POLICY)}, so only the last record of each key stays."
    sample = change.sample()
    level = None
    if sample and sample.keyless:
        message += f" {sample.keyless:,} of the oldest {plural(sample.records, 'record')} have no key, and go too."
        level = Level.ERROR
    yield Problem(message, [POLICY], {POLICY: old.text(POLICY)}, level, change.subject(POLICY))


CHECK = Check(
    name="compaction-added",
    level=Level.WARNING,
    what=(
        "A topic's policy gains `compact`. It is an error if records without a key are seen in it. A topic that "
        "is known to be empty passes."
    ),
    why=(
        "All but the last record of each key go. Records without a key are dropped in silence, and producers that"
        " write them start to fail."
    ),
    fix="Create a compacted topic, backfill it, write to both, and then switch the readers.",
    bad="cleanup.policy=delete -> cleanup.policy=compact",
    good="cleanup.policy=compact -> cleanup.policy=compact",
    on_change=_on_change,
)
