"""State kept as NumPy columns, since a million commits cannot be Python objects."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.arrays import Flags, Ints

RECENT = 5


def column(blank: float, dtype: type = np.float64, width: int = 0, *, stored: bool = True) -> Any:
    """A stored column's name and meaning are part of the state database's format."""
    return field(metadata={"blank": blank, "dtype": dtype, "shape": (width,) if width else (), "stored": stored})


@dataclass
class Columns:
    @classmethod
    def blank(cls, count: int) -> Self:
        specs = {each.name: each.metadata for each in fields(cls)}
        return cls(**{name: np.full((count, *it["shape"]), it["blank"], it["dtype"]) for name, it in specs.items()})

    @classmethod
    def restore(cls, prefix: str, arrays: Mapping[str, NDArray[Any]], count: int) -> Self:
        """A column that the database lacks stays blank, so adding one needs no migration."""
        restored = cls.blank(count)
        for each in fields(cls):
            target, saved = getattr(restored, each.name), arrays.get(prefix + each.name)
            if saved is not None and saved.shape == target.shape:
                target[...] = saved
        return restored

    def stored(self, prefix: str) -> dict[str, NDArray[Any]]:
        return {prefix + each.name: getattr(self, each.name) for each in fields(self) if each.metadata["stored"]}

    def rearrange(self, source: Ints) -> None:
        """Line i becomes what line source[i] was, or blank for -1."""
        new = source < 0
        for each in fields(self):
            values = getattr(self, each.name)
            values = values[source] if len(values) else np.empty((len(source), *values.shape[1:]), values.dtype)
            values[new] = each.metadata["blank"]
            setattr(self, each.name, values)

    def clear(self, lines: Flags | Ints, *, keep: tuple[str, ...] = ()) -> None:
        for each in fields(self):
            if each.name not in keep:
                getattr(self, each.name)[lines] = each.metadata["blank"]


def push(samples: NDArray[Any], lines: Ints, values: NDArray[Any] | float) -> None:
    """Put a value first on each of these lines, and drop the last."""
    samples[lines, 1:] = samples[lines, :-1]
    samples[lines, 0] = values


def note_largest(largest: NDArray[Any], counts: NDArray[Any], lines: Ints, values: NDArray[Any]) -> None:
    """Two buckets that fill in turn: the greater of them is the largest of the last 5 to 10 values."""
    push(largest, lines[counts[lines] % RECENT == 0], 0)
    largest[lines, 0] = np.maximum(largest[lines, 0], values)
    counts[lines] += 1
