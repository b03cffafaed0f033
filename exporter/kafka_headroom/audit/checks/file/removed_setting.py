from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings, valid_text
from kafka_headroom.audit.engine.subjects.values import SEGMENT_BYTES
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import (
    SETTINGS,
    SMALLEST_SEGMENT_BYTES,
    SMALLEST_SEGMENT_SINCE,
    Version,
)


def _on_settings(settings: Settings) -> Problems:
    for key, text in settings.own.items():
        if key in SETTINGS and (since := SETTINGS[key].removed_in):
            yield from _refused(settings, since, f"{key} was removed in", key, None)
        elif key == SEGMENT_BYTES and text and valid_text(key, text) and settings.number(key) < SMALLEST_SEGMENT_BYTES:
            words = f"{key} is {settings.shown(key)}, and under 1 MiB is refused from"
            yield from _refused(settings, SMALLEST_SEGMENT_SINCE, words, key, str(SMALLEST_SEGMENT_BYTES))


def _refused(settings: Settings, since: Version, words: str, key: str, fix: str | None) -> Problems:
    declared = settings.scope.kafka_version
    if declared is None or declared >= since:
        refused_now = settings.scope.kafka_at_least >= since and not settings.live
        yield Problem(f"{words} Kafka {since[0]}.{since[1]}.", [key], {key: fix}, Level.ERROR if refused_now else None)


CHECK = Check(
    name="removed-setting",
    level=Level.WARNING,
    what=(
        "A topic sets `message.format.version`, `message.timestamp.difference.max.ms` or "
        "`message.downconversion.enable`, which Kafka 4.0 removed, or `segment.bytes` under 1 MiB, which 4.1 "
        "refuses. It is an error if the brokers are known to be that new, and passes if an older version is "
        "declared."
    ),
    why="From that version on, the broker refuses to create or change the topic.",
    fix="Remove the setting, or raise `segment.bytes`.",
    bad="message.format.version=2.8",
    good="segment.bytes=1048576",
    on_settings=_on_settings,
)
