"""Words with their variables filled in. What the script does not set itself is masked, defaults or not."""

import ast
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from kafka_headroom.declared.limits import MAX_TEXT_LENGTH, too_long
from kafka_headroom.declared.placeholders import MASK
from kafka_headroom.declared.shell.lexer import Part, Word

_PARAMETER = re.compile(r"(\w+|[@*])(?:\[([@*]|[0-9]{1,6})\])?(?:(:?[-=?])(.*))?", re.DOTALL)
_OPERAND = re.compile(r"\$\{(\w+)\}|\$(\w+)|([A-Za-z_]\w*)")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}

Variables = dict[str, list[str]]  # a scalar is a list of one; `@` holds a function's arguments


class Argument(NamedTuple):
    text: str
    line: int


def expand(word: Word, variables: Variables, split: bool = True) -> list[Argument]:
    fields, keep_empty = [""], False
    for part in word.parts:
        values = _values(part, variables)
        if not split:
            values = [" ".join(values)]
        elif part.kind == "variable" and not part.quoted:
            values = re.split(r"\s+", " ".join(values))
        keep_empty = keep_empty or (part.quoted and part.kind == "variable" and bool(values))
        fields[-1] += "".join(values[:1])
        fields += values[1:]
        if len(fields[-1]) > MAX_TEXT_LENGTH:
            raise too_long()
    keep_empty = keep_empty or not split or all(part.kind == "text" for part in word.parts)
    return [Argument(field, word.line) for field in fields if field or keep_empty]


def _values(part: Part, variables: Variables) -> list[str]:
    if part.kind == "text":
        return [part.text]
    if part.kind == "arithmetic":
        return [_arithmetic(part.text, variables)]
    parameter = _PARAMETER.fullmatch(part.text) if part.kind == "variable" else None
    if parameter is None:
        return [MASK]
    name, index, fallback, default = parameter.groups()
    if name in "@*":
        name, index = "@", "@"
    elif re.fullmatch(r"[1-9][0-9]?", name):
        name, index = "@", str(int(name) - 1)
    if name not in variables or (variables[name] == [MASK] and index):
        return [MASK]
    values = variables[name]
    if index in ("@", "*"):
        return values
    value = "".join(values[int(index or 0) :][:1])
    if value or not fallback:
        return [value]
    if fallback.endswith("?") or "`" in default or "$(" in default:
        return [MASK]
    return [re.sub(r"\$\{?(\w+)\}?", lambda found: "".join(variables.get(found[1], [MASK])[:1]), default.strip("\"'"))]


def _arithmetic(text: str, variables: Variables) -> str:
    def operand(found: re.Match[str]) -> str:
        return "".join(_values(Part("variable", found[1] or found[2] or found[3], True), variables))[:30]

    filled = _OPERAND.sub(operand, text)
    if len(filled) > 200 or not re.fullmatch(r"[0-9+*/() -]+", filled):
        return MASK
    try:
        number = _computed(ast.parse(filled, mode="eval").body)
    except (SyntaxError, ArithmeticError):
        return MASK
    return str(number) if abs(number) < 2**63 else MASK


def _computed(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.USub(), inner):
            return -_computed(inner)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_computed(left), _computed(right))
    raise ArithmeticError
