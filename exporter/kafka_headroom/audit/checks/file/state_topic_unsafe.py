import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.options import Role
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import PARTITIONS, POLICY, RETENTION, RETENTION_BYTES, YEAR_MS
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import plural

_CONTENTS = {
    Role.STATE: "Latest values",
    Role.SCHEMAS: "Schemas",
    Role.CONNECT_CONFIGS: "Connector configs",
    Role.CONNECT_STATE: "Connector offsets and statuses",
    Role.CHANGELOG: "A state store's entries",
    Role.SCHEMA_HISTORY: "Schema changes",
    Role.COMMAND_LOG: "Commands",
    Role.REPARTITION: "Records that Kafka Streams has yet to process",
}
_KEPT_WHOLE = (Role.SCHEMA_HISTORY, Role.COMMAND_LOG, Role.REPARTITION)
_ONE_PARTITION = (Role.SCHEMAS, Role.CONNECT_CONFIGS)


def _on_topic(topic: Topic) -> Problems:
    role, settings = topic.role.role, topic.settings
    if role not in _CONTENTS:
        return
    level = Level.WARNING if topic.role.guessed else None
    if role in _ONE_PARTITION and settings.knows(PARTITIONS) and (count := settings.number(PARTITIONS)) > 1:
        message = f"{_CONTENTS[role]} must be read in order, from 1 partition; the topic has {count}."
        yield Problem(message, [PARTITIONS], level=level)
    if problem := (_not_kept_whole if role in _KEPT_WHOLE else _not_compacted)(role, settings):
        problem.level = level
        # Kafka Streams purges its repartition topics itself.
        if role is not Role.REPARTITION and topic.live and (gone := topic.live.start_offset):
            problem.message += f" {plural(gone, 'offset')} already gone: export the state before anything restarts."
        yield problem


def _expiry(settings: Settings, key: str) -> str:
    return f"expire after {settings.shown(key)}" if key == RETENTION else f"are deleted past {settings.shown(key)}"


def _not_compacted(role: Role, settings: Settings) -> Problem | None:
    if settings.compact_only or (role is Role.CHANGELOG and settings.compacts):
        return None
    limits = (RETENTION, RETENTION_BYTES) if settings.deletes else ()
    for key in limits:
        if (settings.knows(key) or settings.assumes(key)) and math.isfinite(settings.limit(key)):
            return Problem(f"{_CONTENTS[role]} {_expiry(settings, key)}.", [POLICY, key], {POLICY: "compact"})
    message = f'{_CONTENTS[role]} need the policy compact, and the topic has "{settings.text(POLICY)}".'
    return Problem(message, [POLICY], {POLICY: "compact"})


def _not_kept_whole(role: Role, settings: Settings) -> Problem | None:
    fix = {POLICY: "delete", RETENTION: "-1", RETENTION_BYTES: "-1"}
    if settings.compacts:
        return Problem(f"{_CONTENTS[role]} must all be kept, and compaction drops or refuses them.", [POLICY], fix)
    enough = {RETENTION: 5 * YEAR_MS if role is Role.SCHEMA_HISTORY else math.inf, RETENTION_BYTES: math.inf}
    short = [key for key in enough if settings.deletes and settings.limit(key) < enough[key]]
    short.sort(key=settings.assumes)
    return Problem(f"{_CONTENTS[role]} {_expiry(settings, short[0])}.", short, fix) if short else None


CHECK = Check(
    name="state-topic-unsafe",
    level=Level.ERROR,
    what=(
        "A topic's settings break its [role](#roles). It is a warning if the role is only guessed from a suffix, "
        "or the offending value is only assumed."
    ),
    why=(
        "These topics are the only copy of a system's state. Once a record expires or is compacted away, the "
        "system refuses to start, or starts with part of its state missing."
    ),
    fix=(
        "Apply the role's settings. If records are gone already, export the state from the running system before "
        "it restarts."
    ),
    bad="name=_schemas cleanup.policy=delete",
    good="name=_schemas cleanup.policy=compact partitions=1",
    level_if_assumed=Level.WARNING,
    on_topic=_on_topic,
)
