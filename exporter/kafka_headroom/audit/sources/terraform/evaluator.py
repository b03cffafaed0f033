"""Evaluating expressions as Terraform would, as far as the files alone decide them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from kafka_headroom.audit.sources.limits import MAX_LOOP_ITEMS, Budget, too_many_items
from kafka_headroom.audit.sources.syntax.placeholders import MASK
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Unknown, Value
from kafka_headroom.audit.sources.terraform.conversions import (
    EXACT,
    UnknownError,
    as_bool,
    as_integer,
    as_number,
    as_text,
    calculated,
    equal,
    pairs_of,
)
from kafka_headroom.audit.sources.terraform.expressions import (
    Call,
    Comprehension,
    Constant,
    EvaluationError,
    Expression,
    ListOf,
    Located,
    MapOf,
    Operation,
    Reference,
    Template,
)
from kafka_headroom.audit.sources.terraform.functions import FUNCTIONS, joined_text
from kafka_headroom.model.audit.definition import Location

_BAD_ARGUMENTS = (ArithmeticError, IndexError, StopIteration, TypeError, ValueError)


class Context(Protocol):
    """The module in which an expression stands."""

    budget: Budget

    def resolve(self, root: str, names: Sequence[str]) -> tuple[Value, int]:
        """What `root.name...` refers to, and how many of the names that took."""

    def call(self, function: str, arguments: list[Value], place: Location) -> Value:
        """A function that reads or decodes files; unknown if there is none of that name."""

    def origin(self, expression: Expression) -> Location | None:
        """The caller's argument that an expression passes on, if it does."""


class Evaluator:
    def __init__(self, context: Context, path: str, names: Mapping[str, Value], trying: bool = False) -> None:
        self._context = context
        self._path = path
        self._names = names  # of the enclosing loops
        self._trying = trying  # inside `try` or `can`, which must see every error

    def value(self, expression: Expression) -> Value:
        """An expression's value. One that fails is unknown, since it may depend on a file that was not read."""
        try:
            return self._evaluate(expression)
        except EvaluationError:
            return UNKNOWN

    def _evaluate(self, expression: Expression) -> Value:
        if type(expression) is Constant:
            return expression.value
        self._context.budget.spend()
        try:
            match expression:
                case Reference():
                    return self._reference(expression)
                case MapOf():
                    return self._map(expression)
                case Template():
                    return self._template(expression)
                case Call():
                    return self._call(expression)
                case Operation():
                    return self._operation(expression)
                case ListOf():
                    return [self._evaluate(item) for item in expression.items]
                case Comprehension():
                    return self._comprehension(expression)
        except UnknownError:
            pass
        except _BAD_ARGUMENTS:
            raise EvaluationError from None
        return UNKNOWN

    def _reference(self, reference: Reference) -> Value:
        root, steps = reference
        if not isinstance(root, str):
            return self._follow(self._evaluate(root), steps)
        if root in self._names:
            return self._follow(self._names[root], steps)
        names = []
        for step in steps[:2]:
            if not (isinstance(step, Constant) and isinstance(step.value, str)):
                break
            names.append(step.value)
        value, taken = self._context.resolve(root, names)
        return self._follow(value, steps[taken:])

    def _follow(self, value: Value, steps: Sequence[Expression | None]) -> Value:
        for index, step in enumerate(steps):
            if step is None:
                if isinstance(value, Unknown):
                    return UNKNOWN
                items = value if isinstance(value, list) else [] if value is None else [value]
                self._context.budget.spend(len(items))
                return [self._follow(item, steps[index + 1 :]) for item in items]
            key = self._evaluate(step)
            if isinstance(value, Table) and (as_text(key) in value or value.open):
                value = value.find(as_text(key))
            elif isinstance(value, list) and as_integer(key) >= 0:
                value = value[as_integer(key)]
            elif isinstance(value, Unknown):
                value = Unknown(f"{value.hint}.{as_text(key)}"[:500]) if value.hint else UNKNOWN
            else:
                raise EvaluationError
        return value

    def _map(self, expression: MapOf) -> Table:
        table = Table(self._path, expression.line)
        self._context.budget.spend(len(expression.entries) // 4)
        for key, value, line in expression.entries:
            name = self._evaluate(key)
            if isinstance(name, Unknown):
                table.open = True
            elif type(value) is Constant:
                table.put(as_text(name), value.value, line)
            else:
                item = self._evaluate(value) if self._trying else self.value(value)
                table.put(as_text(name), item, self._context.origin(value) or line)
        return table

    def _template(self, template: Template) -> Value:
        values = [self._evaluate(part) for part in template.parts]
        text = joined_text("", [MASK if isinstance(value, Unknown) else as_text(value) for value in values])
        self._context.budget.spend(len(text) // 100)
        if template.heredoc_line:
            text = Located.at(text, self._path, template.heredoc_line)
        return Unknown(text) if MASK in text else text

    def _call(self, call: Call) -> Value:
        if call.function in ("try", "can"):
            attempt = Evaluator(self._context, self._path, self._names, trying=True)
            for argument in call.arguments:
                with suppress(EvaluationError):
                    value = attempt._evaluate(argument)
                    return value if call.function == "try" or isinstance(value, Unknown) else True
            if call.function == "try":
                raise EvaluationError
            return False
        arguments = [self._evaluate(argument) for argument in call.arguments]
        if call.spread:
            arguments[-1:] = [value for _, value in pairs_of(arguments[-1])]
        if call.function in FUNCTIONS:
            result = FUNCTIONS[call.function](*arguments)
        else:
            result = self._context.call(call.function, arguments, Location(self._path, call.line))
        if isinstance(result, Table) and not result.path:
            result.path, result.line = self._path, call.line
        looked_at = [result] if call.function in ("lookup", "element", "length") else [result, *arguments]
        self._context.budget.spend(sum(map(_cost, looked_at)))
        return result

    def _operation(self, operation: Operation) -> Value:
        symbol, operands = operation
        if symbol in ("&&", "||"):
            # Either side may settle it, whatever the other is.
            sides = [self.value(operand) for operand in operands]
            settling = symbol == "||"
            return (
                settling if any(side is settling for side in sides) else (any if settling else all)(map(as_bool, sides))
            )
        left = self._evaluate(operands[0])
        if symbol == "?":
            if isinstance(left, Unknown):
                if_true, if_false = self.value(operands[1]), self.value(operands[2])
                return if_true if not isinstance(if_true, Table | list) and equal(if_true, if_false) else UNKNOWN
            return self._evaluate(operands[1 if as_bool(left) else 2])
        if len(operands) == 1:
            return not as_bool(left) if symbol == "!" else EXACT.minus(as_number(left))
        right = self._evaluate(operands[1])
        if symbol in ("==", "!="):
            return equal(left, right) == (symbol == "==")
        return calculated(symbol, left, right)

    def _comprehension(self, loop: Comprehension) -> Value:
        source = self._evaluate(loop.source)
        if isinstance(source, Table) and source.open and loop.key:
            pairs, is_open = [(key, source[key]) for key in sorted(source)], True
        else:
            pairs, is_open = pairs_of(source), False  # type: ignore[assignment]
        if len(pairs) > MAX_LOOP_ITEMS:
            raise too_many_items()
        self._context.budget.spend(3 * len(pairs))
        names = dict(self._names)
        inner = Evaluator(self._context, self._path, names, self._trying)
        items: list[Value] = []
        table = Table(self._path, loop.line, is_open)
        for key, value in pairs:
            names.update(zip(loop.names[::-1], (value, key), strict=False))
            wanted = inner._evaluate(loop.condition) if loop.condition else True
            if loop.key is None:
                items += [inner._evaluate(loop.value)] if as_bool(wanted) else []
            elif isinstance(wanted, Unknown) or as_bool(wanted):
                name = inner._evaluate(loop.key)
                item = UNKNOWN if isinstance(wanted, Unknown) else inner._evaluate(loop.value)
                place = source.where(key) if isinstance(source, Table) else _place_of(value) or loop.line
                _collect(table, name, item, place, loop.grouped)
        return items if loop.key is None else table


def _collect(table: Table, key: Value, value: Value, place: int | Location, grouped: bool) -> None:
    if isinstance(key, Unknown):
        table.open = True
    elif not grouped:
        table.put(as_text(key), value, place)
    elif isinstance(group := table.get(as_text(key)), list):
        group.append(value)
    else:
        table.put(as_text(key), [value], place)


def _place_of(value: Value) -> Location | None:
    return value.location if isinstance(value, Table) else None


def _cost(value: Value) -> int:
    return len(value) // 100 if isinstance(value, str) else len(value) // 4 if isinstance(value, Table | list) else 0
