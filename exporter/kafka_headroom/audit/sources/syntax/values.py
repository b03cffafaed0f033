"""What YAML, JSON and Terraform are all read into: plain values, and maps that know where their keys stand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import TypeAlias

from kafka_headroom.audit.sources.limits import MAX_DIGITS
from kafka_headroom.model.audit.definition import Location


@dataclass(frozen=True, slots=True)
class Unknown:
    """Set, but to something that cannot be resolved."""

    hint: str = ""  # what is known of it: the literal part of a template, or the name of a Terraform reference


UNKNOWN = Unknown()


class Bare(str):
    """An unquoted YAML scalar that tools do not all read alike, such as `3e+9`, `1_000` or `no`."""

    __slots__ = ()

    def number(self) -> Decimal | None:
        return parse_number(self.replace("_", ""))


Value: TypeAlias = "str | int | Decimal | bool | list[Value] | Table | Unknown | None"


class Table(dict[str, Value]):
    __slots__ = ("conditional", "line", "open", "path", "places", "shadowed")

    def __init__(self, path: str = "", line: int = 1, is_open: bool = False) -> None:
        self.path = path
        self.line = line
        self.open = is_open  # it may have more keys than are known
        self.conditional = False  # a template may leave it out
        self.places: dict[str, int | Location] = {}  # a line in `path`, or a place in another file
        self.shadowed: tuple[tuple[str, Value, int], ...] = ()  # earlier entries of keys that are written twice

    @property
    def location(self) -> Location:
        return Location(self.path, self.line)

    def where(self, key: str) -> Location:
        place = self.places.get(key, self.line)
        return Location(self.path, place) if isinstance(place, int) else place

    def put(self, key: str, value: Value, place: int | Location) -> None:
        self[key] = value
        self.places[key] = place

    def find(self, key: str) -> Value:
        """Like `get`, but a key that an open table lacks is unknown."""
        return self.get(key, UNKNOWN if self.open else None)

    def table(self, *keys: str) -> Table:
        """The map under these keys: an empty one if there is none, and an open one if that cannot be known."""
        table = self
        for key in keys:
            if isinstance(value := table.get(key), Table):
                table = value
                continue
            value = table.find(key)
            if isinstance(value, list) and len(value) == 1:  # how Terraform gives a block
                value = value[0]
            if not isinstance(value, Table):
                place = table.where(key)
                value = Table(place.path, place.line, isinstance(value, Unknown))
            table = value
        return table

    def tables(self, key: str) -> list[Table]:
        """The maps in the list under this key."""
        value = self.get(key)
        return [item for item in value if isinstance(item, Table)] if isinstance(value, list) else []

    def text(self, key: str) -> str | None:
        return text_of(self.get(key))


def tables_in(document: Value) -> Iterator[Table]:
    """Every map at any depth, in the order of the file. One that aliases repeat comes once."""
    pending, seen = [document], set()
    while pending:
        value = pending.pop()
        if isinstance(value, Table | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Table):
                yield value
            pending += reversed(value.values()) if isinstance(value, Table) else value[::-1]


def text_of(value: Value) -> str | None:
    """A scalar as a string; None for anything else."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, Decimal):
        return str(int(value)) if value == value.to_integral_value() else format(value, "f").rstrip("0")
    return None


def parse_number(text: str) -> Decimal | None:
    """Exactly, since a float cannot hold a 64-bit value."""
    if len(text) > MAX_DIGITS or "_" in text or not text.isascii():
        return None
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < MAX_DIGITS else None
