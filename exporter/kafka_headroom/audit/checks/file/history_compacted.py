import re

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.options import Role
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.subjects.values import POLICY, RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level

_HISTORY = {"audit", "ledger", "journal", "eventstore", "dlq", "dlt"}
_STATE = {"changelog", "compacted", "snapshot", "state", "latest"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ANY_HISTORY = re.compile("|".join(_HISTORY), re.IGNORECASE)


def _on_topic(topic: Topic) -> Problems:
    if topic.role.role is Role.HISTORY:
        hint = "Its role is history"
    elif topic.role.role is Role.NONE and not topic.role.declared and (word := _history_word(topic.name or "")):
        hint = f'"{word}" in the name suggests a history'
    else:
        return
    if topic.settings.compacts:
        # The limits that `compact` alone ignores would begin to delete the history.
        fix = {POLICY: "delete"} | ({} if topic.settings.deletes else {RETENTION: "-1", RETENTION_BYTES: "-1"})
        yield Problem(f"{hint}, yet compaction keeps only the last record of each key.", [POLICY], fix)


def _history_word(name: str) -> str | None:
    if not _ANY_HISTORY.search(name):
        return None
    words = {word.lower() for word in _WORD.findall(name)}
    return None if words & _STATE else min(words & _HISTORY, default=None)


CHECK = Check(
    name="history-compacted",
    level=Level.WARNING,
    what=(
        "A compacted topic has the role `history`, or one of the words audit, ledger, journal, eventstore, dlq "
        "and dlt in its name. A name that also has changelog, compacted, snapshot, state or latest passes."
    ),
    why=(
        "Compaction keeps only the last record of each key, and refuses records without one. The history is "
        "thinned out in silence."
    ),
    fix=(
        "Use `cleanup.policy=delete`, with limits that keep the history. If the topic does hold state, give it the "
        "role `state`."
    ),
    bad="name=payments-audit cleanup.policy=compact",
    good="name=payments-audit cleanup.policy=delete",
    on_topic=_on_topic,
)
