"""What the author of a refused value most likely meant."""

import re
from decimal import Decimal

from kafka_headroom.audit.engine.subjects.values import RETENTION, from_units
from kafka_headroom.model.cluster.kafka_settings import SETTINGS, Kind, refusal

_NUMBER = re.compile(r"[+-]?[0-9]{1,20}(?:\.[0-9]{0,20})?(?:e[+-]?[0-9]{1,2})?")
_GROUPED = re.compile(r"[0-9]{1,3}(?:[_, ][0-9]{3}){1,6}")


def intended_value(key: str, written: str) -> str | None:
    guess = _guess(key, written.strip().lower())
    return guess if guess and not refusal(key, guess) else None


def _guess(key: str, text: str) -> str | None:
    spec = SETTINGS[key]
    if spec.kind is Kind.POLICY:
        return ",".join(choice for choice in spec.choices if choice in text)
    if spec.kind is Kind.CHOICE:
        return next((choice for choice in spec.choices if choice.lower() == re.sub(r"[\W_]", "", text)), None)
    if spec.kind not in (Kind.INT, Kind.LONG):
        return None
    if _GROUPED.fullmatch(text):
        return re.sub(r"[_, ]", "", text)
    if _NUMBER.fullmatch(text):
        number = Decimal(text)  # a float would round a 64-bit value
        if key == RETENTION and number < 0:
            return "-1"
        return str(int(number)) if number == int(number) else None
    return from_units(key, text) or from_units(key, f"{text}b")  # Kubernetes writes 1Gi
