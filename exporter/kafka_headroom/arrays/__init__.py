"""Array types. In floats NaN means unknown and infinity means never; in offsets -1 means unknown."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.int8]


def pick(values: NDArray[Any], index: Ints, missing: float) -> NDArray[Any]:
    """values[index], with `missing` where the index is -1."""
    return np.append(values, np.array(missing, values.dtype))[index]


def as_floats(counts: Ints) -> Floats:
    """With NaN for -1, so that a sum over an unknown is unknown."""
    return np.where(counts >= 0, counts, np.nan)


def whole(value: float) -> int | None:
    return None if math.isnan(value) else int(value)
