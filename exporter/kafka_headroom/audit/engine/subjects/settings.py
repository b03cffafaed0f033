"""The settings in force on a topic, whether it sets them or inherits them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from kafka_headroom.audit.engine.subjects.scope import Scope
from kafka_headroom.audit.engine.subjects.values import (
    COUNTS,
    DIRTY_RATIO,
    DISKLESS,
    MAX_LAG,
    POLICY,
    SEGMENT,
    TIERED,
    TOMBSTONES,
    Origin,
    UnknownError,
    Value,
    canonical,
    shown,
)
from kafka_headroom.model.cluster.kafka_settings import (
    INT_MAX,
    LONG_MAX,
    NO_LIMIT,
    SETTINGS,
    parse_double,
    parse_integer,
    refusal,
)

UNRESOLVED = "a value could not be resolved"
HIDDEN = "the cluster does not show the topic's settings"
# Redpanda takes a negative value of these to mean off. These are the values that do the same in Kafka.
_OFF = {TOMBSTONES: str(LONG_MAX), SEGMENT: str(LONG_MAX), DIRTY_RATIO: "0.0"}

Layer = Callable[[str], Value | None]


@lru_cache(maxsize=1 << 14)
def valid_text(key: str, text: str) -> str | None:
    """The value in its canonical spelling; None if the broker would refuse it."""
    if key in COUNTS:
        count = parse_integer(text)
        return str(count) if count is not None and 0 < count <= INT_MAX else None
    return None if key in SETTINGS and refusal(key, text) else canonical(key, text)


@dataclass(eq=False, slots=True)
class Settings:
    """A topic's effective settings. Topics with equal ones share the object, so that it is checked once."""

    own: Mapping[str, str | None]  # what the topic itself sets, its counts too
    layers: Sequence[Layer]  # where the rest comes from; the first that has a value wins
    scope: Scope
    streams: bool  # named like an internal topic of Kafka Streams
    changelog: bool
    live: bool = False
    complete: bool = True  # False if settings that are not in `own` are unknown
    redpanda: bool = False
    inherited: dict[str, str] = field(default_factory=dict)  # the texts from `layers`, shared where those are alike
    _texts: dict[str, str] = field(default_factory=dict)

    def changed(self, fix: Mapping[str, str | None]) -> "Settings":
        """None removes a setting. No broker has accepted the result, so it is checked as a file's would be."""
        own = {key: text for key, text in {**self.own, **fix}.items() if text is not None or key not in fix}
        return replace(self, own=own, live=False, redpanda=self.redpanda or self.live, _texts={})

    def value(self, key: str) -> Value:
        if key in self.own:
            return Value(self.own[key], Origin.OWN, "is set on the topic")
        if self.complete or key in COUNTS:
            for layer in self.layers:
                if found := layer(key):
                    return found
        return Value(None, Origin.INHERITED)

    def text(self, key: str) -> str:
        texts = self._texts if key in self.own else self.inherited
        known = texts.get(key)
        if known is None:
            written = self.own[key] if key in self.own else self.value(key).text
            if written is None:
                raise UnknownError(HIDDEN if self.live else UNRESOLVED)
            if (known := self.accepted(key, written)) is None:
                raise UnknownError("a value is invalid")
            texts[key] = known
        return known

    def accepted(self, key: str, written: str) -> str | None:
        """The value in its canonical spelling; None if this topic's broker would refuse it."""
        if (self.redpanda or self.live) and key in _OFF and (parse_double(written) or 0) < 0:
            return _OFF[key]
        return valid_text(key, written)

    def knows(self, key: str) -> bool:
        """Whether the value is resolved, valid and more than assumed."""
        value = self.value(key)
        return value.origin is not Origin.ASSUMED and value.text is not None and valid_text(key, value.text) is not None

    def assumes(self, key: str) -> bool:
        return self.value(key).origin is Origin.ASSUMED

    def number(self, key: str) -> int:
        return int(self.text(key))

    def limit(self, key: str) -> float:
        """The value as a number, or infinity where it means no limit."""
        number = int(self.text(key))
        return number if 0 <= number < NO_LIMIT else math.inf

    def shown(self, key: str) -> str:
        return shown(key, self.limit(key))

    def is_on(self, key: str) -> bool:
        return self.text(key) == "true"

    @property
    def deletes(self) -> bool:
        return "delete" in self.text(POLICY)

    @property
    def compacts(self) -> bool:
        return "compact" in self.text(POLICY)

    @property
    def compact_only(self) -> bool:
        return self.text(POLICY) == "compact"

    @property
    def diskless(self) -> bool:
        return any(key in self.own and self.is_on(key) for key in DISKLESS)

    @property
    def roll_key(self) -> str:
        """The setting that closes a segment by time."""
        return MAX_LAG if self.compacts and self.number(MAX_LAG) < self.number(SEGMENT) else SEGMENT

    def segments_are_guessed(self, key: str) -> bool:
        """Whether this is only Kafka's default on a tiered topic, where managed services choose their own."""
        return self.assumes(key) and self.is_on(TIERED)
