"""Terraform's functions that topic definitions use. A call of any other is unknown."""

import itertools
import math
import posixpath
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import TypeVar

from kafka_headroom.audit.sources.limits import MAX_LOOP_ITEMS, MAX_TEXT_LENGTH, too_long, too_many_items
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Unknown, Value
from kafka_headroom.audit.sources.terraform.conversions import (
    EXACT,
    UnknownError,
    as_bool,
    as_integer,
    as_list,
    as_map,
    as_number,
    as_set,
    as_text,
    equal,
    known,
    pairs_of,
)
from kafka_headroom.audit.sources.terraform.expressions import EvaluationError

_VERB = re.compile(r"%(?:%|(0?[0-9]{1,3})?([sdv])|(.))")
_T = TypeVar("_T")


def _capped(items: Iterable[_T]) -> list[_T]:
    taken = list(itertools.islice(items, MAX_LOOP_ITEMS + 1))
    if len(taken) > MAX_LOOP_ITEMS:
        raise too_many_items()
    return taken


def _merge(*maps: Value) -> Table:
    merged = Table()
    for source in maps:
        if isinstance(source, Unknown) or (isinstance(source, Table) and source.open):
            merged.update(dict.fromkeys(merged, UNKNOWN))  # it may overwrite any of them
            merged.open = True
        if isinstance(source, Table):
            for key, value in source.items():
                merged.put(key, value, source.where(key))
        elif not (source is None or isinstance(source, Unknown)):
            raise EvaluationError
    return merged


def _lookup(table: Value, key: Value, *default: Value) -> Value:
    if isinstance(table, Table) and as_text(key) in table:
        return table[as_text(key)]
    as_map(table)
    return default[0]


def _flatten(nested: Value) -> list[Value]:
    flat: list[Value] = []
    pending, visited = as_list(nested)[::-1], 0
    while pending:
        item = known(pending.pop())
        if isinstance(item, list):
            pending += item[::-1]
        else:
            flat.append(item)
        if (visited := visited + 1) > 2 * MAX_LOOP_ITEMS:
            raise too_many_items()
    return flat


def _format(pattern: Value, *arguments: Value) -> str:
    remaining = list(arguments[::-1])

    def fill(verb: re.Match[str]) -> str:
        if verb[3]:
            raise UnknownError
        if not verb[2]:
            return "%"
        text = str(as_integer(remaining.pop())) if verb[2] == "d" else as_text(remaining.pop())
        width = verb[1] or "0"
        return text.zfill(int(width)) if width.startswith("0") else text.rjust(int(width))

    return _VERB.sub(fill, as_text(pattern))


def _format_list(pattern: Value, *arguments: Value) -> list[Value]:
    count = min(len(argument) for argument in map(known, arguments) if isinstance(argument, list))
    rows = ([item[row] if isinstance(item, list) else item for item in arguments] for row in range(count))
    return [_format(pattern, *row) for row in rows]


def _replace(text: Value, old: Value, new: Value) -> str:
    text, old, new = as_text(text), as_text(old), as_text(new)
    if len(old) > 1 and old.startswith("/") and old.endswith("/"):  # a pattern from a file could run for ever
        raise UnknownError
    if text.count(old) * len(new) > MAX_TEXT_LENGTH:
        raise too_long()
    return text.replace(old, new)


def joined_text(separator: str, texts: list[str]) -> str:
    if sum(map(len, texts)) + len(separator) * len(texts) > MAX_TEXT_LENGTH:
        raise too_long()
    return separator.join(texts)


def _zip_map(keys: Value, values: Value) -> Table:
    table = Table()
    table.update(zip(map(as_text, as_list(keys)), as_list(values), strict=True))
    return table


def _substring(text: Value, offset: Value, length: Value) -> str:
    rest = as_text(text)[as_integer(offset) :]
    return rest if as_integer(length) < 0 else rest[: as_integer(length)]


def _unless_null(convert: Callable[[Value], Value]) -> Callable[[Value], Value]:
    return lambda value: None if value is None else convert(value)


def _on_text(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *arguments: function(*map(as_text, arguments))


def _on_numbers(function: Callable[..., Decimal | int]) -> Callable[..., Value]:
    return lambda *arguments: function(*map(as_number, arguments))


def _same(value: Value) -> Value:
    return value


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": _on_numbers(EXACT.abs),
    "ceil": _on_numbers(math.ceil),
    "floor": _on_numbers(math.floor),
    "max": _on_numbers(lambda *numbers: max(numbers)),
    "min": _on_numbers(lambda *numbers: min(numbers)),
    "pow": _on_numbers(EXACT.power),
    "parseint": lambda text, base: int(as_text(text)[:80], as_integer(base)),
    "sum": lambda items: sum(map(as_number, as_list(items)), Decimal(0)),
    "basename": _on_text(posixpath.basename),
    "dirname": _on_text(lambda path: posixpath.dirname(path) or "."),
    "chomp": _on_text(lambda text: text.rstrip("\n")),
    "endswith": _on_text(str.endswith),
    "startswith": _on_text(str.startswith),
    "strcontains": _on_text(str.__contains__),
    "lower": _on_text(str.lower),
    "upper": _on_text(str.upper),
    "trim": _on_text(str.strip),
    "trimspace": _on_text(str.strip),
    "trimprefix": _on_text(str.removeprefix),
    "trimsuffix": _on_text(str.removesuffix),
    "split": _on_text(lambda separator, text: text.split(separator)),
    "join": lambda separator, items: joined_text(as_text(separator), [*map(as_text, as_list(items))]),
    "format": _format,
    "formatlist": _format_list,
    "replace": _replace,
    "substr": _substring,
    "alltrue": lambda items: all(map(as_bool, as_list(items))),
    "anytrue": lambda items: any(map(as_bool, as_list(items))),
    "coalesce": lambda *values: next(value for value in values if value is not None and value != ""),
    "coalescelist": lambda *lists: next(items for items in map(as_list, lists) if items),
    "compact": lambda items: [item for item in map(known, as_list(items)) if item is not None and item != ""],
    "concat": lambda *lists: _capped(itertools.chain(*map(as_list, lists))),
    "contains": lambda items, wanted: any(equal(item, wanted) for item in as_list(items)),
    "distinct": lambda items: list(
        {as_text(i) if not isinstance(i, Table) else id(i): i for i in as_list(items)}.values()
    ),
    "element": lambda items, index: as_list(items)[as_integer(index) % len(items)],
    "flatten": _flatten,
    "keys": lambda table: [key for key, _ in pairs_of(as_map(table))],
    "values": lambda table: [value for _, value in pairs_of(as_map(table))],
    "length": lambda value: len(value if isinstance(value, str | list) else as_map(value)),
    "lookup": _lookup,
    "merge": _merge,
    "one": lambda items: items[0] if as_list(items) else None,
    "range": lambda *bounds: _capped(range(*map(as_integer, bounds))),
    "reverse": lambda items: as_list(items)[::-1],
    "setproduct": lambda *lists: [list(row) for row in _capped(itertools.product(*map(as_list, lists)))],
    "setunion": lambda *lists: as_set(_capped(itertools.chain(*map(as_list, lists)))),
    "slice": lambda items, start, end: as_list(items)[as_integer(start) : as_integer(end)],
    "sort": lambda items: [*sorted(map(as_text, as_list(items)))],
    "zipmap": _zip_map,
    "tobool": _unless_null(as_bool),
    "tonumber": _unless_null(as_number),
    "tostring": _unless_null(as_text),
    "toset": _unless_null(as_set),
    "tolist": _unless_null(lambda items: list(as_list(items))),
    "tomap": _same,
    "sensitive": lambda _: UNKNOWN,
    "nonsensitive": _same,
    # What is encoded is only ever decoded again here, so it keeps its form and its lines.
    "jsonencode": lambda value: value if isinstance(value, Table) else UNKNOWN,
    "yamlencode": lambda value: value if isinstance(value, Table) else UNKNOWN,
}
