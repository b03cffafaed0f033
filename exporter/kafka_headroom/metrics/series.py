"""Writing many series at once: labels are cached text, and each distinct value is formatted once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.metrics.families import Family

_LINES_AT_ONCE = 20_000  # bounds memory, and how long a scrape waits for the interpreter

Texts = NDArray[np.object_]
Key = TypeVar("Key")
Value = TypeVar("Value")


class Latest(Generic[Key, Value]):
    """A function's result, kept for as long as it is called with the very same object."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute
        self._last: tuple[Key, Value] | None = None

    def __call__(self, key: Key) -> Value:
        if self._last is None or self._last[0] is not key:
            self._last = key, self._compute(key)
        return self._last[1]


def labels(**values: str) -> str:
    return ",".join(f'{name}="{_escaped(value)}"' for name, value in values.items())


def _escaped(value: str) -> str:
    if not value.isascii():  # one byte that is not UTF-8 would make Prometheus refuse the whole scrape
        value = value.encode(errors="backslashreplace").decode()
    return value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def texts(items: Iterable[str]) -> Texts:
    return np.array(list(items), dtype=object)


def lines(family: Family, values: NDArray[Any], *label_parts: Texts, last_label: str = "") -> Iterator[str]:
    """One line for each value but NaN. A line's labels are its entries of `label_parts`, and `last_label`, joined."""
    if values.dtype.kind == "f":
        known = np.flatnonzero(~np.isnan(values))
        values, label_parts = values[known].round(family.digits), tuple(part[known] for part in label_parts)
    opening = family.name + "{"
    for start in range(0, len(values), _LINES_AT_ONCE):
        block = slice(start, start + _LINES_AT_ONCE)
        distinct, which = np.unique(values[block], return_inverse=True)
        endings = _numbers(distinct, f"{last_label}}} ", f"\n{opening}")
        pieces = np.column_stack([*(part[block] for part in label_parts), endings[which]]).ravel().tolist()
        pieces[0], pieces[-1] = opening + pieces[0], pieces[-1].removesuffix(opening)
        yield "".join(pieces)


def whole_family(family: Family, values: NDArray[Any], *label_parts: Texts) -> Iterator[str]:
    yield family.header
    yield from lines(family, values, *label_parts)


def small_family(family: Family, values: Mapping[str, float]) -> str:
    """`values` maps the text of each series' labels, which may be empty, to its value."""
    numbers = _numbers(np.array(list(values.values()), dtype=np.float64).round(family.digits))
    series = (f"{family.name}{{{text}}}" if text else family.name for text in values)
    return family.header + "".join(f"{left} {right}\n" for left, right in zip(series, numbers, strict=True))


def _numbers(values: NDArray[Any], before: str = "", after: str = "") -> Texts:
    """Each as Prometheus reads it, between two texts. One format call for many is several times faster."""
    result = np.empty(len(values), dtype=object)
    whole = np.isfinite(values) & (values == np.rint(values)) & (np.abs(values) < 2.0**63)
    before, after = before.replace("%", "%%"), after.replace("%", "%%")
    for which, form, numbers in ((whole, "%d", values[whole].astype(np.int64)), (~whole, "%.14g", values[~whole])):
        result[which] = (f"{before}{form}{after}\0" * len(numbers) % tuple(numbers.tolist())).split("\0")[:-1]
    for infinity, text in ((np.inf, "+Inf"), (-np.inf, "-Inf")):
        result[values == infinity] = f"{before}{text}{after}" % ()
    return result
