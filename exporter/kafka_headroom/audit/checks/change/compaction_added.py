from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.options import Role
from kafka_headroom.audit.engine.subjects.roles import COMPACTED
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.audit.engine.subjects.values import POLICY
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import plural

# These systems write a key in every record, so one without is not part of their state.
_ALWAYS_KEYED = (Role.SCHEMAS, Role.CONNECT_CONFIGS, Role.CONNECT_STATE)


def _on_change(change: Change) -> Problems:
    old, new = change.old, change.new
    if change.empty or change.destroyed or not new.compacts or old.compacts:
        return
    message = f"The policy becomes {new.text(POLICY)}, so only the last record of each key stays."
    sample = change.sample()
    role, level = (change.after or change.before).role, None
    if role.role in COMPACTED and not role.guessed and not (sample and sample.keyless):
        return
    if sample and sample.keyless:
        message += f" {sample.keyless:,} of the oldest {plural(sample.records, 'record')} have no key, and go too."
        level = None if role.role in _ALWAYS_KEYED and not role.guessed else Level.ERROR
    yield Problem(message, [POLICY], {POLICY: old.text(POLICY)}, level, change.subject(POLICY))


CHECK = Check(
    name="compaction-added",
    level=Level.WARNING,
    what=(
        "A topic's policy gains `compact`. It is an error if records without a key are seen in it. A topic that "
        "is known to be empty passes. So does one whose [role](#roles) needs compaction and is no guess, unless such "
        "records are seen; in the topics of Schema Registry and Connect they are only a warning."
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
