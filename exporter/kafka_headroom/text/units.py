"""Durations, sizes and times as people write and read them."""

import math
import re
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
YEAR = 365 * DAY

_SECONDS_IN = {"ms": 0.001, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "y": YEAR}
_PART = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,9})?)(ms|[smhdwy]) ?")
_SIZE = re.compile(r"([0-9]{1,19}(?:\.[0-9]{1,9})?) ?(?:([kmgtp])(i?))?b", re.IGNORECASE)
_SHOWN_UNITS = (("y", YEAR), ("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1))


def parse_duration(text: str) -> float:
    """Seconds in `90s`, `36h` or `1h 30m`. A bare number is refused unless it is 0, since its unit is a guess."""
    stripped = text.strip()
    if stripped == "0":
        return 0.0
    if stripped == "forever":
        return math.inf
    if not re.fullmatch(f"(?:{_PART.pattern})+", stripped):
        raise ValueError(f"{text!r} is not a duration; write a number and a unit, such as 90s, 15m, 36h or 7d")
    return float(sum(float(number) * _SECONDS_IN[unit] for number, unit in _PART.findall(stripped)))


def parse_bytes(text: str) -> float:
    """Bytes in `500MB`, `1GiB` or `1.5 GiB`. A kB is 1000 bytes, and a KiB 1024."""
    if text.strip() == "unlimited":
        return math.inf
    if not (size := _SIZE.fullmatch(text.strip())):
        raise ValueError(f"{text!r} is not a size; write a number and a unit, such as 500MB or 1GiB")
    power = "kmgtp".index(size[2].lower()) + 1 if size[2] else 0
    return round(Decimal(size[1]) * Decimal(1024 if size[3] else 1000) ** power)


def format_duration(seconds: float) -> str:
    """The two largest units, such as `3h 20m`, rounded towards zero."""
    if math.isinf(seconds):
        return "forever"
    if seconds < 0:
        return "-" + format_duration(-seconds)
    if 0 < seconds < 1:
        return f"{int(seconds * 1000)}ms"
    for (name, size), (next_name, next_size) in pairwise(_SHOWN_UNITS):
        if seconds >= size:
            whole, rest = int(seconds // size), int(seconds % size // next_size)
            return f"{whole}{name} {rest}{next_name}" if rest else f"{whole}{name}"
    return f"{int(seconds)}s"


def format_bytes(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB", "TiB"):
        if abs(count) < 1024:
            return f"{round(count, 1):g} {unit}"
        count /= 1024
    return f"{round(count, 1):g} PiB"


def format_rate(per_second: float) -> str:
    """Three significant digits, or the whole number."""
    return f"{per_second:,.0f}" if per_second >= 100 else f"{float(f'{per_second:.3g}'):f}".rstrip("0").rstrip(".")


def format_time(timestamp: float) -> str:
    """RFC 3339 in UTC, to the second."""
    return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
