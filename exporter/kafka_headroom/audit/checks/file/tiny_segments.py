import math
from functools import partial

from kafka_headroom.audit.engine.check import Check, Problem, Problems, each_alone
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import (
    HOUR_MS,
    MINUTE_MS,
    RETENTION,
    SEGMENT,
    SEGMENT_BYTES,
    UnknownError,
)
from kafka_headroom.model.audit.finding import Level

_MOST_SEGMENTS = 10_000
_LARGEST_BATCH = "max.message.bytes"


def _on_settings(settings: Settings) -> Problems:
    return each_alone(partial(part, settings) for part in (_below_a_batch, _rolled_often))


def _below_a_batch(settings: Settings) -> Problems:
    both_stated = SEGMENT_BYTES in settings.own and _LARGEST_BATCH in settings.own
    if both_stated and settings.number(SEGMENT_BYTES) < settings.number(_LARGEST_BATCH):
        message = (
            f"A batch may be {settings.shown(_LARGEST_BATCH)}, yet one over the {settings.shown(SEGMENT_BYTES)}"
            " of a segment is refused."
        )
        yield Problem(message, [SEGMENT_BYTES], {SEGMENT_BYTES: settings.text(_LARGEST_BATCH)})


def _rolled_often(settings: Settings) -> Problems:
    key, kept = SEGMENT, math.inf
    try:
        key = settings.roll_key
        kept = settings.limit(RETENTION) if settings.deletes else math.inf
    except UnknownError:
        if settings.number(key) >= MINUTE_MS:  # under that it is too short whatever the rest is
            raise
    roll = settings.number(key)
    segments = kept / roll if math.isfinite(kept) else 0
    if (roll < MINUTE_MS or segments > _MOST_SEGMENTS) and not settings.segments_are_guessed(key):
        message = f"With steady writes a segment rolls every {settings.shown(key)}"
        if segments > 1:
            message += f", which makes {segments:,.0f} for each partition in {settings.shown(RETENTION)}"
        better = max(MINUTE_MS, math.ceil(kept / 100 / MINUTE_MS) * MINUTE_MS) if segments else HOUR_MS
        yield Problem(f"{message}.", [key, RETENTION] if segments > 1 else [key], {key: str(better)})


CHECK = Check(
    name="tiny-segments",
    level=Level.WARNING,
    what=(
        "Segments roll in under a minute, or over 10,000 times within `retention.ms`; or the topic sets "
        "`segment.bytes` below its own `max.message.bytes`."
    ),
    why=(
        "Each segment costs file handles and memory maps, and a broker that runs out of either stops. A batch "
        "that is larger than a segment is refused."
    ),
    fix="Raise `segment.ms` (or `max.compaction.lag.ms`, which also rolls segments) or `segment.bytes`.",
    bad="segment.ms=1000 retention.ms=604800000",
    good="segment.ms=86400000 retention.ms=604800000",
    on_settings=_on_settings,
)
