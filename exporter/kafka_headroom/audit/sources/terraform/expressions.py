"""HCL expressions, as the evaluator takes them."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from kafka_headroom.audit.sources.syntax.values import Value


class Constant(NamedTuple):
    value: Value


class Reference(NamedTuple):
    """`root.a[b]`, where the root is a name or any other expression. None among the steps is a splat."""

    root: str | Expression
    steps: list[Expression | None]


class Template(NamedTuple):
    parts: list[Expression]
    heredoc_line: int | None = None


class ListOf(NamedTuple):
    items: list[Expression]


class MapOf(NamedTuple):
    entries: list[tuple[Expression, Expression, int]]  # key, value and line
    line: int


class Call(NamedTuple):
    function: str
    arguments: list[Expression]
    spread: bool
    line: int


class Operation(NamedTuple):
    operator: str  # `?` has three operands; `!` and a minus sign have one
    operands: list[Expression]


class Comprehension(NamedTuple):
    names: list[str]
    source: Expression
    key: Expression | None  # None if it makes a list
    value: Expression
    condition: Expression | None
    grouped: bool
    line: int


Expression: TypeAlias = Constant | Reference | Template | ListOf | MapOf | Call | Operation | Comprehension


class EvaluationError(Exception):
    """Terraform would fail here too, which `try` and `can` catch."""


class Located(str):
    """Text that knows where it starts, so that what is decoded from it does too."""

    path: str
    line: int

    @classmethod
    def at(cls, text: str, path: str, line: int) -> Located:
        located = cls(text)
        located.path, located.line = path, line
        return located


class Members(list[Value]):
    """A set: a loop over it has each member for its key."""
