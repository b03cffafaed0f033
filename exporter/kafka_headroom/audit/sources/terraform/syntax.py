"""An HCL file as blocks and attributes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser, Range

from kafka_headroom.audit.sources.limits import MAX_NESTING, UnreadableError, too_deep
from kafka_headroom.audit.sources.syntax.error_causes import likely_cause
from kafka_headroom.audit.sources.terraform.compiler import Compiler, line_of
from kafka_headroom.audit.sources.terraform.expressions import Expression
from kafka_headroom.model.audit.definition import Location

# Terraform takes `1e9`, but the grammar wants `1.0e9`.
_BARE_EXPONENT = re.compile(rb'("(?:[^"\\\n]|\\.)*+"?)|(?<![\w.])([0-9]++)(?=[eE][-+]?[0-9]++\b)')
_HEADING = re.compile(rb'([\w-]++)(?: ++"([\w.-]++)")?(?: ++"([\w.-]++)")? *+\{')
_BETWEEN_BLOCKS = re.compile(rb'^(?=(?:resource|module) ")', re.MULTILINE)
_SPANNING = re.compile(rb"/\*|<<-?\w")
_READ_BYTES = 512
_MAX_PASSES = 30
_PIECE_BYTES = 2**15  # a syntax tree takes a hundred times the memory of its text


class Attribute(NamedTuple):
    expression: Expression
    path: str
    line: int


@dataclass(slots=True)
class Block:
    """A whole file is a block with no type."""

    type: str
    labels: list[str]
    path: str
    line: int
    attributes: dict[str, Attribute] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)

    @property
    def location(self) -> Location:
        return Location(self.path, self.line)


class _SyntaxError(UnreadableError):
    def __init__(self, line: int) -> None:
        super().__init__("not valid HCL", line)


def parse(text: str, path: str) -> tuple[Block, UnreadableError | None]:
    """What is intact in the file, and its first error."""
    source = text.encode(errors="replace") + b"\n"
    file, error = _parse(source, path, _PIECE_BYTES)
    if error:
        source = _BARE_EXPONENT.sub(lambda found: found[1] or found[2] + b".0", source)
        # A piece may have ended inside a comment or a heredoc.
        file, error = _parse(source, path, len(source) if _SPANNING.search(source) else _PIECE_BYTES)
    if error:
        error = _explained(error.line, text, path) if isinstance(error, _SyntaxError) else error
        file, _ = _parse(source, path, 1)  # block by block, so that the broken one hides no other
    return file, error


def _parse(source: bytes, path: str, piece_bytes: int) -> tuple[Block, UnreadableError | None]:
    file, compiler = Block("", [], path, 1), Compiler(source, path)
    error: UnreadableError | None = None
    for piece in _pieces(source, piece_bytes):
        root = _tree(source, piece)
        if root is None:
            error = error or _SyntaxError(piece.start_point[0] + 1)
            continue
        if root.has_error and not error:
            error = _SyntaxError(_error_line(root))
        for node in (node for child in root.children for node in (child.children if child.type == "body" else [child])):
            try:
                if not node.has_error:
                    _add(file, node, compiler, 0)
            except (UnreadableError, RecursionError):
                error = error or too_deep(line_of(node), path)
    return file, error


def _pieces(source: bytes, piece_bytes: int) -> Iterator[Range]:
    start = row = 0
    while start < len(source):
        boundary = _BETWEEN_BLOCKS.search(source, start + piece_bytes)
        end = boundary.start() if boundary else len(source)
        end_row = row + source.count(b"\n", start, end)
        yield Range((row, 0), (end_row, 0), start, end)
        start, row = end, end_row


def _tree(source: bytes, piece: Range) -> Node | None:
    """None if the parser goes over the text again and again, as it can for minutes to recover from an error."""
    reads_left = _MAX_PASSES * ((piece.end_byte - piece.start_byte) // _READ_BYTES + 100)

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _READ_BYTES] if reads_left > 0 else b""

    parser = _parser()
    parser.included_ranges = [piece]
    root = parser.parse(read).root_node
    return root if reads_left > 0 else None


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_hcl.language()))


def _add(parent: Block, node: Node, compiler: Compiler, depth: int) -> None:
    kind = node.type
    if kind == "attribute":
        name, expression = compiler.entry(node)
        parent.attributes[str(name)] = Attribute(expression, parent.path, line_of(node))
    elif kind == "block":
        if depth >= MAX_NESTING:
            raise too_deep(line_of(node))
        children = node.named_children
        if heading := _HEADING.match(compiler.source, node.start_byte):
            words = [word.decode() for word in heading.groups() if word]
        else:
            words = [compiler.text(word).strip(' "') for word in children if word.type in ("identifier", "string_lit")]
        block = Block(words[0], words[1:], parent.path, line_of(node))
        body = next((child for child in reversed(children) if child.type == "body"), None)
        for child in body.named_children if body else ():
            _add(block, child, compiler, depth + 1)
        parent.blocks.append(block)


def _explained(line: int, text: str, path: str) -> UnreadableError:
    index = min(line - 1, text.rstrip().count("\n"))
    usual = "look for an open quote or bracket here or just above, or run `terraform validate`"
    cause, index = likely_cause(text, index, is_yaml=False) or (usual, index)
    return UnreadableError(f"not valid HCL: {cause}", index + 1, path)


def _error_line(node: Node) -> int:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    # An error that swallowed the whole file starts after the last block that is whole.
    unfinished = (child for child in node.children if child.type not in ("block", "body", "comment", "attribute"))
    return line_of(next(unfinished, node))
