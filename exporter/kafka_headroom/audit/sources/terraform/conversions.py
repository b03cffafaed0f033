"""Terraform's conversions between types, and its operators."""

import operator
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

from kafka_headroom.audit.sources.limits import MAX_DIGITS
from kafka_headroom.audit.sources.syntax.values import Bare, Table, Unknown, Value, parse_number, text_of
from kafka_headroom.audit.sources.terraform.expressions import EvaluationError, Members

EXACT = Context(prec=MAX_DIGITS, Emax=MAX_DIGITS, Emin=-MAX_DIGITS)
# A quotient such as 1 / 3 is cut at the last digit. Results drop the digits that this spoils, so 1 / 3 * 3 is 1.
_TRUSTED = Context(prec=MAX_DIGITS - 10)
ARITHMETIC: dict[str, Callable[[Decimal, Decimal], Any]] = {
    "+": EXACT.add,
    "-": EXACT.subtract,
    "*": EXACT.multiply,
    "/": EXACT.divide,
    "%": EXACT.remainder,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class UnknownError(Exception):
    """The result depends on something unknown, so it is unknown too."""


def calculated(symbol: str, left: Value, right: Value) -> Value:
    result: Value = ARITHMETIC[symbol](as_number(left), as_number(right))
    if isinstance(result, Decimal) and _TRUSTED.plus(result) == result.to_integral_value():
        return result.to_integral_value()
    return result


def known(value: Value) -> Value:
    if isinstance(value, Unknown):
        raise UnknownError
    return value


def as_number(value: Value) -> Decimal:
    number = value if isinstance(value, Decimal) else parse_number(as_text(value))
    if number is None:
        raise EvaluationError
    return number


def as_integer(value: Value) -> int:
    number = as_number(value)
    if number != number.to_integral_value():
        raise EvaluationError
    return int(number)


def as_text(value: Value) -> str:
    text = text_of(known(value))
    if text is None:
        raise EvaluationError
    return text


def as_bool(value: Value) -> bool:
    text = as_text(value)
    if text not in ("true", "false"):
        raise EvaluationError
    return text == "true"


def as_list(value: Value) -> list[Value]:
    if not isinstance(known(value), list):
        raise EvaluationError
    return value  # type: ignore[return-value]


def as_map(value: Value) -> Table:
    """A map whose keys are all known."""
    if not isinstance(value, Table):
        known(value)
        raise EvaluationError
    if value.open:
        raise UnknownError
    return value


def as_set(value: Value) -> Members:
    items = as_list(value)
    if any(isinstance(item, Table | list) for item in items):
        return Members(items)
    unique = {as_text(item): item for item in items if item is not None}
    numbers = all(type(item) in (int, Decimal) for item in unique.values())
    return Members(unique[text] for text in sorted(unique, key=Decimal if numbers else str))


def pairs_of(collection: Value) -> list[tuple[Value, Value]]:
    """Keys and values in the order that a loop takes them."""
    if isinstance(collection, Members):
        return [(member, member) for member in collection]
    if isinstance(collection, list):
        return list(enumerate(collection))
    table = as_map(collection)
    return [(key, table[key]) for key in sorted(table)]


def equal(left: Value, right: Value) -> bool:
    left, right = (value.number() or value if isinstance(value, Bare) else known(value) for value in (left, right))
    if isinstance(left, Table | list) and isinstance(right, Table | list):
        if left and right:  # rare, and may hide unknowns at any depth
            raise UnknownError
        return not pairs_of(left) and not pairs_of(right)
    return left == right and isinstance(left, bool) == isinstance(right, bool)
