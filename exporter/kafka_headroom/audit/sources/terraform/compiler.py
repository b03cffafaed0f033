"""From tree-sitter's nodes to expressions.

Operators are flattened and grouped again here, because the grammar nests `a ? b : c ? d : e` the wrong way round.
"""

import re
import textwrap

from tree_sitter import Node

from kafka_headroom.audit.sources.limits import MAX_NESTING, too_deep
from kafka_headroom.audit.sources.syntax.placeholders import MASK
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Value, parse_number
from kafka_headroom.audit.sources.terraform.expressions import (
    Call,
    Comprehension,
    Constant,
    Expression,
    ListOf,
    MapOf,
    Operation,
    Reference,
    Template,
)

_ENTRY = rb'(?:"([^"\\$%\n]*+)"|([A-Za-z_][\w-]*+)) *+[=:] *+(?:"([^"\\$%\n]*+)"|(-?[0-9]{1,30}))'
_SIMPLE_ENTRY = re.compile(_ENTRY)
_SIMPLE_LINE = re.compile(rb"\s*+(?:%b *+,? *+)?(?:(?:#|//).*)?" % _ENTRY)
_MAP_ENTRY = re.compile(rb"([A-Za-z_][\w-]*+) *+= *+\{([^{}]*+)\}")
_ESCAPE = re.compile(r'\\(?:u([0-9a-cA-CefEF][0-9a-fA-F]{3})|([nrt"\\]))')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_KEYWORDS: dict[str, Value] = {"true": True, "false": False, "null": None}
_FLATTENED = frozenset({"expression", "operation", "binary_operation", "unary_operation", "conditional"})
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


class Compiler:
    def __init__(self, source: bytes, path: str) -> None:
        self.source = source
        self.path = path
        self._depth = 0

    def text(self, node: Node) -> str:
        return self._between(node.start_byte, node.end_byte)

    def entry(self, node: Node) -> tuple[str | Expression, Expression]:
        """The key and value of an attribute or of a map's entry."""
        # Most are literal, and a pattern reads those many times faster than a walk down to their leaves.
        if simple := _SIMPLE_ENTRY.fullmatch(self.source, node.start_byte, node.end_byte):
            name, literal = _literal_entry(simple)
            return name, Constant(literal)
        flat = _MAP_ENTRY.fullmatch(self.source, node.start_byte, node.end_byte)
        if flat and (table := self._literal_map(flat[2], line_of(node))) is not None:
            return flat[1].decode(), Constant(table)
        key, *_, value = _parts(node)
        name = self.text(key)
        is_bare = key.type == "identifier" or re.fullmatch(r"[\w-]+", name)
        return name if is_bare else self.expression(key), self.expression(value)

    def _literal_map(self, content: bytes, first_line: int) -> Table | None:
        table = Table(self.path, first_line)
        for number, line in enumerate(content.split(b"\n"), first_line):
            simple = _SIMPLE_LINE.fullmatch(line)
            if simple is None:
                return None
            if simple.lastindex:
                table.put(*_literal_entry(simple), number)
        return table

    def expression(self, node: Node) -> Expression:
        tokens, pending = [], [node]
        while pending:
            current = pending.pop()
            if current.type in _FLATTENED:
                pending += current.children
            elif current.type != "comment":
                tokens.append(current)
        return self._conditional(tokens)  # the next token is the last

    def _conditional(self, tokens: list[Node]) -> Expression:
        if self._depth >= MAX_NESTING:
            raise too_deep(line_of(tokens[-1]), self.path)
        self._depth += 1
        try:
            condition = self._binary(tokens, 0)
            if not tokens or tokens[-1].type != "?":
                return condition
            tokens.pop()
            if_true = self._conditional(tokens)
            tokens.pop()
            return Operation("?", [condition, if_true, self._conditional(tokens)])
        finally:
            self._depth -= 1

    def _binary(self, tokens: list[Node], lowest: int) -> Expression:
        left = self._operand(tokens)
        while tokens and (level := _PRECEDENCE.get(tokens[-1].type, -1)) >= lowest:
            left = Operation(tokens.pop().type, [left, self._binary(tokens, level + 1)])
        return left

    def _operand(self, tokens: list[Node]) -> Expression:
        node = tokens.pop()
        root: str | Expression
        if node.type in ("!", "-"):
            return Operation(node.type, [self._operand(tokens)])
        if node.type == "(":
            root = self._conditional(tokens)
            tokens.pop()
        else:
            root = self.text(node) if node.type == "variable_expr" else self._term(node)
        steps: list[Expression | None] = []
        while tokens and tokens[-1].type in ("get_attr", "index", "splat"):
            step = tokens.pop()
            if step.type == "splat" and step.children[0].type == "attr_splat":
                # The old `.*` takes attributes only; an index after them is into its result.
                inner = _parts(step.children[0])
                count = next((index for index, part in enumerate(inner) if part.type == "index"), len(inner))
                root = Reference(root, [*steps, None, *map(self._step, inner[:count])])
                steps = [*map(self._step, inner[count:])]
            elif step.type == "splat":
                steps += [None, *map(self._step, _parts(step.children[0]))]
            else:
                steps.append(self._step(step))
        return Reference(root, steps) if steps or isinstance(root, str) else root

    def _step(self, node: Node) -> Expression:
        text = self.text(node)
        if text.startswith("."):
            name = text[1:].strip()
            return Constant(int(name) if re.fullmatch(r"[0-9]{1,9}", name) else name)
        return self.expression(_parts(node.children[0])[0])

    def _term(self, node: Node) -> Expression:
        if node.type == "function_call":
            name, *rest = _parts(node)
            arguments = _parts(rest[0]) if rest else []
            spread = any(argument.type == "ellipsis" for argument in arguments)
            return Call(self.text(name), self._expressions(arguments), spread, line_of(node))
        node = node.children[0]
        match node.type:
            case "object":
                elements = (child for child in node.named_children if child.type == "object_elem")
                entries = [(*self.entry(element), line_of(element)) for element in elements]
                keyed = [(Constant(key) if isinstance(key, str) else key, value, line) for key, value, line in entries]
                return MapOf(keyed, line_of(node))
            case "tuple":
                return ListOf(self._expressions(node.named_children))
            case "string_lit" | "quoted_template":
                return self._quoted(node)
            case "heredoc_template":
                return self._heredoc(node)
            case "for_tuple_expr" | "for_object_expr":
                return self._comprehension(node)
            case "numeric_lit":
                number = parse_number(self.text(node))
                return Constant(UNKNOWN if number is None else number)
        return Constant(_KEYWORDS.get(self.text(node), UNKNOWN))

    def _expressions(self, nodes: list[Node]) -> list[Expression]:
        return [self.expression(node) for node in nodes if node.type == "expression"]

    def _comprehension(self, node: Node) -> Comprehension:
        parts = {part.type: part.named_children for part in node.named_children}
        *key, value = self._expressions(node.named_children)
        return Comprehension(
            names=[self.text(part) for part in parts["for_intro"] if part.type == "identifier"],
            source=self._expressions(parts["for_intro"])[0],
            key=key[0] if key else None,
            value=value,
            condition=self._expressions(parts["for_cond"])[0] if "for_cond" in parts else None,
            grouped="ellipsis" in parts,
            line=line_of(node),
        )

    def _quoted(self, node: Node) -> Expression:
        # The grammar counts leading spaces as part of a closing quote, so only the outer bounds can be trusted.
        start = self.source.index(b'"', node.start_byte) + 1
        text, inserts = self._template(node, start, node.end_byte - 1)
        return _joined(_ESCAPE.sub(_unescaped, text), inserts, None)

    def _heredoc(self, node: Node) -> Expression:
        start = self.source.find(b"\n", node.children[0].end_byte) + 1
        text, inserts = self._template(node, start, self.source.rfind(b"\n", 0, node.end_byte) + 1)
        indented = self.text(node.children[0]).endswith("-")
        return _joined(textwrap.dedent(text) if indented else text, inserts, line_of(node) + 1)

    def _template(self, node: Node, start: int, end: int) -> tuple[str, list[Expression]]:
        """Its text with a mask for each insert, and the inserts. Directives and strip markers are not followed."""
        literals, inserts = [], []
        for child in node.named_children:
            if child.type in ("template_interpolation", "template_directive"):
                opening = self.source.find(b"{", child.start_byte) - 1
                literals.append(self._between(start, opening))
                start = child.end_byte
                plain = child.type == "template_interpolation" and len(_parts(child)) == 3
                inserts.append(self.expression(_parts(child)[1]) if plain else Constant(UNKNOWN))
        literals.append(self._between(start, end))
        return MASK.join(literals).replace("$${", "${").replace("%%{", "%{"), inserts

    def _between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")


def _literal_entry(entry: re.Match[bytes]) -> tuple[str, Value]:
    quoted, bare, text, number = entry.groups()
    return (bare or quoted).decode(), int(number) if number else text.decode()


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _joined(text: str, inserts: list[Expression], heredoc_line: int | None) -> Expression:
    first, *rest = text.split(MASK)
    if len(rest) != len(inserts):
        return Constant(UNKNOWN)
    if text == MASK:  # "${x}" is x itself, of whatever type
        return inserts[0]
    parts: list[Expression] = [Constant(first)]
    for insert, literal in zip(inserts, rest, strict=True):
        parts += [insert, Constant(literal)]
    return Template(parts, heredoc_line) if inserts or heredoc_line else parts[0]
