"""An HCL file as blocks and attributes. A block's body is compiled only if something asks for it."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from kafka_headroom.declared.limits import UnreadableError
from kafka_headroom.declared.terraform.compiler import Compiler, line_of
from kafka_headroom.declared.terraform.expressions import Expression
from kafka_headroom.model.definition import Location

# Terraform takes `1e9`, but the grammar wants `1.0e9`.
_BARE_EXPONENT = re.compile(rb'("(?:[^"\\\n]|\\.)*+")|(?<![\w.])([0-9]++)(?=[eE][-+]?[0-9]++\b)')


class Attribute(NamedTuple):
    expression: Expression
    path: str
    line: int


@dataclass
class Body:
    attributes: dict[str, Attribute] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)


class Block:
    def __init__(self, node: Node, compiler: Compiler) -> None:
        self._compiler = compiler
        self._body: Node | None = None
        self.path = compiler.path
        self.line = line_of(node)
        words = []
        for child in node.named_children:
            if child.type == "body":
                self._body = child
            elif child.type in ("identifier", "string_lit"):
                words.append(compiler.text(child).strip(' "'))
        self.type, *self.labels = words

    @property
    def location(self) -> Location:
        return Location(self.path, self.line)

    @cached_property
    def body(self) -> Body:
        return _body(self._body.named_children, self._compiler) if self._body else Body()


def parse(text: str, path: str) -> tuple[Body, UnreadableError | None]:
    """What is intact in the file, and its first error."""
    source = text.encode(errors="replace") + b"\n"
    root = _parser().parse(source).root_node
    if root.has_error and (mended := _BARE_EXPONENT.sub(lambda found: found[1] or found[2] + b".0", source)) != source:
        source, root = mended, _parser().parse(mended).root_node
    nodes = [node for child in root.children for node in (child.children if child.type == "body" else [child])]
    body = _body([node for node in nodes if not node.has_error], Compiler(source, path))
    if not root.has_error:
        return body, None
    line = min(_error_line(root), text.rstrip().count("\n") + 1)
    return body, UnreadableError("not valid HCL; `terraform validate` says what is wrong here", line, path)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_hcl.language()))


def _body(nodes: list[Node], compiler: Compiler) -> Body:
    body = Body()
    for node in nodes:
        if node.type == "attribute":
            name, expression = compiler.entry(node)
            body.attributes[str(name)] = Attribute(expression, compiler.path, line_of(node))
        elif node.type == "block":
            body.blocks.append(Block(node, compiler))
    return body


def _error_line(node: Node) -> int:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    # An error that swallowed the whole file starts after the last block that is whole.
    unfinished = (child for child in node.children if child.type not in ("block", "body", "comment", "attribute"))
    return line_of(next(unfinished, node))
