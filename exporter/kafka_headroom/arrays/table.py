"""State kept as NumPy columns, since a million commits cannot be Python objects."""

from copy import copy
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from kafka_headroom.arrays import Flags, Ints


def column(blank: float, dtype: type = np.float64, width: int = 0, *, kept: bool = False) -> Any:
    """`blank` fills a new line. A `kept` column keeps its value when its line is cleared."""
    return field(metadata={"blank": blank, "dtype": dtype, "shape": (width,) if width else (), "kept": kept})


@dataclass
class Table:
    """Columns of one length, each declared with `column`."""

    @classmethod
    def blank(cls, count: int) -> Self:
        specs = {each.name: each.metadata for each in fields(cls)}
        return cls(**{name: np.full((count, *it["shape"]), it["blank"], it["dtype"]) for name, it in specs.items()})

    def rearrange(self, source: Ints) -> None:
        """Line i becomes what line source[i] was, or blank for -1. The old arrays are left as they were."""
        new = source < 0
        for each in fields(self):
            values = getattr(self, each.name)
            values = values[source] if len(values) else np.empty((len(source), *values.shape[1:]), values.dtype)
            values[new] = each.metadata["blank"]
            setattr(self, each.name, values)

    def rearranged(self, source: Ints) -> Self:
        other = copy(self)
        other.rearrange(source)
        return other

    def clear(self, lines: Flags) -> None:
        if lines.any():
            for each in fields(self):
                if not each.metadata["kept"]:
                    getattr(self, each.name)[lines] = each.metadata["blank"]

    def read_only(self) -> Self:
        """A view of the same arrays that raises on any write."""
        view = copy(self)
        _protect(view)
        return view


class ReadOnly:
    """A base for frozen dataclasses, whose arrays then raise on any write."""

    def __post_init__(self) -> None:
        _protect(self)


def _protect(holder: object) -> None:
    attributes = vars(holder)
    for name, value in attributes.items():
        if isinstance(value, np.ndarray):
            attributes[name] = view = value.view()
            view.setflags(write=False)
