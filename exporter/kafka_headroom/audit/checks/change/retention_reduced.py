import math
from functools import partial

from kafka_headroom.audit.checks.change.impact_words import impact_words
from kafka_headroom.audit.engine.check import Check, Problem, Problems, each_alone
from kafka_headroom.audit.engine.subjects.settings import UNRESOLVED
from kafka_headroom.audit.engine.subjects.topics import Basis, Change
from kafka_headroom.audit.engine.subjects.values import (
    MIN_LAG,
    POLICY,
    RETENTION,
    RETENTION_BYTES,
    TOMBSTONES,
    UnknownError,
    shown,
)
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import Impact
from kafka_headroom.model.cluster.topic_config import Limits


def _on_change(change: Change) -> Problems:
    if change.after and not change.destroyed:
        yield from each_alone(partial(_cut, change, key) for key in (RETENTION, RETENTION_BYTES, TOMBSTONES))


def _cut(change: Change, key: str) -> Problems:
    old, new = change.old, change.new
    if old.value(key).text == new.value(key).text and old.value(POLICY).text == new.value(POLICY).text:
        if old.value(key).text is None:
            raise UnknownError(UNRESOLVED)
        return
    before, after = old.limit(key), new.limit(key)
    if change.basis is Basis.REVISION and old.value(POLICY).text is None:
        applies = after < before  # under most policies it does
    elif key == TOMBSTONES:
        applies = after < before and old.compacts and new.compacts
    elif old.value(POLICY).text == "":
        before, applies = math.inf, new.deletes and math.isfinite(after)  # an empty policy kept everything
    else:
        applies = after < before and old.deletes and new.deletes
    if not applies:
        return
    message = f"{key} falls from {shown(key, before)} to {shown(key, after)}."
    marked = after < 0.9 * before
    level = Level.ERROR
    if change.basis is not Basis.REVISION and key == TOMBSTONES:
        level, words = _missed_deletes(change)
        message += words
    elif change.basis is not Basis.REVISION:
        impact = change.impact(key)
        level = _live_level(change, impact)
        marked = marked or level is Level.ERROR or bool(impact and (impact.unsure_groups or impact.hidden_groups))
        message += f" {impact_words(impact)}"
    if marked:
        fix = {key: old.text(key)} if before == old.limit(key) else {}
        yield Problem(message, [key], fix, level, change.subject(key))


def _missed_deletes(change: Change) -> tuple[Level, str]:
    """Whether any of the unread records is a tombstone cannot be told, so this is never an error."""
    if change.basis is Basis.OBSERVED:
        return Level.WARNING, ""
    kept = change.new.number(TOMBSTONES) + change.new.number(MIN_LAG)
    older = change.measure(Limits.of({POLICY: "delete", RETENTION: str(kept)}))
    if older and not (older.unread_by_group or older.unsure_groups or older.hidden_groups):
        return Level.INFO, " No group is that far behind now."
    return (
        Level.WARNING,
        f" Group {min(older.unread_by_group)} is further behind, and can miss deletes."
        if older and older.unread_by_group
        else "",
    )


def _live_level(change: Change, impact: Impact | None) -> Level:
    if impact and impact.unread_by_group:
        return Level.ERROR
    # By the time that a change is seen, the broker may have deleted what it allows.
    if change.basis is Basis.OBSERVED or (impact.deleted_offsets if impact else not change.empty):
        return Level.WARNING
    return Level.INFO


CHECK = Check(
    name="retention-reduced",
    level=Level.ERROR,
    what=(
        "`retention.ms`, `retention.bytes` or `delete.retention.ms` falls by over 10%, even through being unset. "
        "Against a base or in a plan it is an error until approved. Against a cluster it is an error if unread "
        "records would go, however small the cut; a warning if only read ones would, or if that cannot be told; and "
        "otherwise info (for tombstones: a warning if a group is further behind). A cut "
        "that `serve` sees happen is at least a warning."
    ),
    why=(
        "The broker deletes everything past the new limit within minutes, read or not, and raising the limit "
        "again brings nothing back."
    ),
    fix="Let readers catch up first, or keep the old limit.",
    bad="retention.ms=604800000 -> retention.ms=86400000",
    good="retention.ms=86400000 -> retention.ms=604800000",
    on_change=_on_change,
)
