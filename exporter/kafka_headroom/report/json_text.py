"""What every JSON result has in common."""

import json
import math
from collections.abc import Mapping

SCHEMA = 1


def to_json(document: Mapping[str, object], *, indent: int | None = 2) -> str:
    """ASCII only, so that no name can carry a control character. NaN is a bug here: pass figures through `number`."""
    return json.dumps(document, indent=indent, separators=None if indent else (",", ":"), allow_nan=False) + "\n"


def number(value: float, digits: int = 3) -> float | int | None:
    """Unknown and infinite are null, and whole numbers lose their `.0`."""
    if not math.isfinite(value):
        return None
    rounded = round(float(value), digits)
    return int(rounded) if rounded.is_integer() else rounded
