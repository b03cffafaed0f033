"""Words with their variables filled in. What the script does not set itself is masked, defaults or not."""

import ast
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from kafka_headroom.audit.sources.limits import MAX_TEXT_LENGTH, too_long
from kafka_headroom.audit.sources.shell.lexer import Part, Word
from kafka_headroom.audit.sources.syntax.placeholders import MASK

_PARAMETER = re.compile(r"(!?\w+|[@*])(?:\[([^\]]+)\])?(?:(:?[-=?]|%%?|##?)(.*))?", re.DOTALL)
_NAMED = re.compile(r"\$\{?(\w+)\}?")
_OPERAND = re.compile(r"\$\{(\w+)\}|\$(\w+)|([A-Za-z_]\w*)")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}

Variables = dict[str, list[str]]  # a scalar is a list of one; `@` is a function's arguments, `!name` an array's keys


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
    name, index, sign, operand = parameter.groups()
    values = _looked_up(name, index, variables)
    if not sign or values == [MASK]:
        return values
    value = "".join(values[:1])
    if sign[0] in "%#":
        return [_trimmed(value, sign, operand)]
    if value:
        return values
    return [MASK if sign.endswith("?") or "`" in operand or "$(" in operand else _filled(operand, variables)]


def _looked_up(name: str, index: str | None, variables: Variables) -> list[str]:
    if name in ("@", "*"):
        name, index = "@", "@"
    elif re.fullmatch(r"[1-9][0-9]?", name):
        name, index = "@", str(int(name) - 1)
    values = variables.get(name, [MASK])
    if index in ("@", "*") or values == [MASK]:
        return values
    key, keys = _filled(index or "0", variables), variables.get(f"!{name}")
    if keys is not None:
        return values[keys.index(key) :][:1] if key in keys else [MASK]
    return ["".join(values[int(key) :][:1]) if re.fullmatch(r"[0-9]{1,6}", key) else MASK]


def _filled(text: str, variables: Variables) -> str:
    return _NAMED.sub(lambda found: "".join(_looked_up(found[1], None, variables))[:1000], text.strip("\"'")[:1000])


def _trimmed(value: str, sign: str, pattern: str) -> str:
    """`${entry%%:*}`, `${entry#*:}` and the like, which is how scripts take `name:partitions` apart."""
    mark = pattern.removesuffix("*") if sign[0] == "%" else pattern.removeprefix("*")
    if MASK in value or mark == pattern or not re.fullmatch(r"[^*?\[$\\'\"]+", mark):
        return MASK
    before, found, after = value.partition(mark) if sign in ("%%", "#") else value.rpartition(mark)
    return value if not found else before if sign[0] == "%" else after


def read_into(arguments: list[str], text: str, variables: Variables) -> Variables:
    """What `IFS=: read -r name partitions <<< "$entry"` sets. That IFS is the command's alone, so it is taken away."""
    names = [argument for argument in arguments if not argument.startswith("-")]
    separator = "".join(variables.pop("IFS", [" "]))
    if MASK in text + separator or len(separator) != 1:
        return {name: [MASK] for name in names}
    as_array = any(argument.startswith("-") and "a" in argument for argument in arguments)
    fields = text.strip().split(separator.strip() or None, -1 if as_array else len(names) - 1)
    return {name: fields if as_array else ["".join(fields[index:][:1])] for index, name in enumerate(names)}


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
