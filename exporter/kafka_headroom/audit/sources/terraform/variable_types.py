"""What a variable's declared type does to its value: fills in `optional` attributes, and converts."""

from collections.abc import Callable

from kafka_headroom.audit.sources.limits import Budget
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Unknown, Value
from kafka_headroom.audit.sources.terraform.conversions import UnknownError, as_bool, as_number, as_set, as_text
from kafka_headroom.audit.sources.terraform.evaluator import Evaluator
from kafka_headroom.audit.sources.terraform.expressions import Call, EvaluationError, Expression, MapOf, Reference

_PRIMITIVES: dict[str, Callable[[Value], Value]] = {"string": as_text, "number": as_number, "bool": as_bool}


def conformed(value: Value, declared: Expression, evaluator: Evaluator, budget: Budget) -> Value:
    budget.spend()
    if value is None or isinstance(value, Unknown):
        return value
    try:
        match declared:
            case Reference(str(name), []) if name in _PRIMITIVES:
                return _PRIMITIVES[name](value)
            case Call("optional", [inner, *_]):
                return conformed(value, inner, evaluator, budget)
            case Call("list" | "set" as kind, [inner]) if isinstance(value, list):
                items = [conformed(item, inner, evaluator, budget) for item in value]
                return as_set(items) if kind == "set" else items
            case Call("map", [inner]) if isinstance(value, Table):
                table = Table(value.path, value.line, value.open)
                for key, item in value.items():
                    table.put(key, conformed(item, inner, evaluator, budget), value.where(key))
                return table
            case Call("object", [MapOf() as attributes]) if isinstance(value, Table):
                return _object(value, attributes, evaluator, budget)
    except (EvaluationError, UnknownError):
        return UNKNOWN
    return value


def _object(value: Table, attributes: MapOf, evaluator: Evaluator, budget: Budget) -> Table:
    table = Table(value.path, value.line)
    for key, declared, _ in attributes.entries:
        name = as_text(evaluator.value(key))
        item = value.find(name)
        if item is None and isinstance(declared, Call) and declared.function == "optional" and declared.arguments[1:]:
            item = evaluator.value(declared.arguments[1])
        table.put(name, conformed(item, declared, evaluator, budget), value.where(name))
    return table
