from functools import partial

from kafka_headroom.audit.engine.check import Check, Problem, Problems, each_alone
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import LOCAL_LIMITS, POLICY, TIERED
from kafka_headroom.model.audit.finding import Level

_COPY_DISABLED = "remote.log.copy.disable"
_SAME_AS_TOTAL = -2


def _on_settings(settings: Settings) -> Problems:
    if settings.is_on(TIERED):
        limits = (partial(_local_limit, settings, *keys) for keys in LOCAL_LIMITS.items())
        yield from each_alone([partial(_compacted, settings), *limits])


def _compacted(settings: Settings) -> Problems:
    # Some vendors do tier compacted topics, and a broker that shows one has accepted it.
    if settings.compacts and not settings.live:
        yield Problem("A compacted topic cannot be tiered.", [TIERED, POLICY], {TIERED: "false"})


def _local_limit(settings: Settings, local_key: str, total_key: str) -> Problems:
    local = settings.number(local_key)
    if local == _SAME_AS_TOTAL:
        return
    total = settings.number(total_key)
    if total >= 0 and not 0 <= local <= total:
        relation = "is above"
    elif local != total and settings.is_on(_COPY_DISABLED):
        relation = f"must, with {_COPY_DISABLED}, equal"
    else:
        return
    message = f"{local_key} ({settings.shown(local_key)}) {relation} {total_key} ({settings.shown(total_key)})."
    yield Problem(message, [local_key, total_key], {local_key: str(_SAME_AS_TOTAL)})


CHECK = Check(
    name="tiering-conflict",
    level=Level.ERROR,
    what=(
        "A topic with `remote.storage.enable` is compacted, or has a finite limit and a local one that is -1 or "
        "greater. With `remote.log.copy.disable`, the two limits differ."
    ),
    why="The broker refuses the topic.",
    fix="Turn tiering off for a compacted topic. Otherwise lower the local limit; -2 means the same as the total.",
    bad="remote.storage.enable=true retention.ms=86400000 local.retention.ms=604800000",
    good="remote.storage.enable=true retention.ms=604800000 local.retention.ms=86400000",
    on_settings=_on_settings,
)
