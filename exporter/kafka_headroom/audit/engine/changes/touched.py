"""Every topic that a change touches, with its values before and after as people read them."""

from collections.abc import Iterable, Iterator

from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Change, Topic
from kafka_headroom.audit.engine.subjects.values import (
    PARTITIONS,
    POLICY,
    REPLICAS,
    RETENTION,
    Origin,
    canonical,
    shown,
)
from kafka_headroom.model.audit.definition import DATA_KEYS
from kafka_headroom.model.audit.finding import Touched
from kafka_headroom.model.cluster.kafka_settings import NO_LIMIT, parse_integer

_FIRST = (PARTITIONS, REPLICAS, POLICY, RETENTION)


def touched(
    changes: Iterable[Change], unapplied: Iterable[Change] = (), added: Iterable[Topic] = ()
) -> Iterator[Touched]:
    seen = set()
    for change in changes:
        old = change.before.definition
        if change.after is None:
            note = "no longer declared; its data stays" if old.kept_on_removal and not change.destroyed else "removed"
            yield Touched(old, None, {key: (_shown(change.old, key), "") for key in _keys(change.old)}, note)
        elif (values := _differences(change)) or change.destroyed:
            seen.add(change.before)
            yield Touched(old, change.after.definition, values, "replaced" if change.destroyed else "")
    for change in unapplied:
        if change.after and change.before not in seen and (values := _differences(change)):
            yield Touched(
                change.before.definition, change.after.definition, values, "not applied to a topic that exists"
            )
    for topic in added:
        yield Touched(
            None, topic.definition, {key: ("", _shown(topic.settings, key)) for key in _keys(topic.settings)}, "new"
        )


def _keys(*sides: Settings) -> list[str]:
    stated = {key for settings in sides for key in settings.own}
    return [key for key in _FIRST if key in stated] + sorted(stated.difference(_FIRST))


def _differences(change: Change) -> dict[str, tuple[str, str]]:
    old, new = change.old, change.new
    if old.own == new.own and old.scope.defaults == new.scope.defaults:
        return {}
    values = {}
    for key in dict.fromkeys([*_keys(old, new), *sorted(DATA_KEYS - {PARTITIONS})]):
        texts = [side.value(key).text for side in (old, new)]
        if len({text and canonical(key, text) for text in texts}) > 1:
            before, after = _shown(old, key), _shown(new, key)
            values[key] = (before, after) if before != after else (texts[0] or before, texts[1] or after)
    return values


def _shown(settings: Settings, key: str) -> str:
    value = settings.value(key)
    if value.text is None:
        return "unknown" if key in settings.own or not settings.complete or key in DATA_KEYS else "unset"
    number, text = parse_integer(value.text), value.text
    if number is not None and key.endswith((".ms", ".bytes")) and number >= -1:
        text = shown(key, number if 0 <= number < NO_LIMIT else float("inf"))
    return (
        text
        if value.origin is Origin.OWN
        else f"{text} ({'assumed' if value.origin is Origin.ASSUMED else 'inherited'})"
    )
