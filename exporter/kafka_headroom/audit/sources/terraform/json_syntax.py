"""A `.tf.json` file as blocks and attributes."""

from collections.abc import Iterator

from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Value
from kafka_headroom.audit.sources.syntax.yaml_parser import parse_documents
from kafka_headroom.audit.sources.terraform.expressions import Constant, Expression, ListOf, MapOf
from kafka_headroom.audit.sources.terraform.syntax import Attribute, Block, parse

_LABELS = {"resource": 2, "module": 1, "variable": 1, "output": 1, "locals": 0, "moved": 0, "removed": 0}
_UNQUOTED = {"variable": ("type",), "moved": ("from", "to"), "removed": ("from",), "lifecycle": ("ignore_changes",)}


def parse_json(text: str, path: str) -> tuple[Block, UnreadableError | None]:
    file = Block("", [], path, 1)
    try:
        document = next(parse_documents(text, path), None)
    except UnreadableError as error:
        error.path = path
        return file, error
    for kind in _LABELS if isinstance(document, Table) else ():
        assert isinstance(document, Table)
        file.blocks += _blocks(kind, [], document.get(kind), document.where(kind).line)
    return file, None


def _blocks(kind: str, labels: list[str], value: Value, line: int) -> Iterator[Block]:
    for table in value if isinstance(value, list) else [value]:
        if isinstance(table, Table) and len(labels) < _LABELS.get(kind, 0):
            for label, inner in table.items():
                yield from _blocks(kind, [*labels, label], inner, table.where(label).line)
        elif isinstance(table, Table):
            block = Block(kind, labels, table.path, line)
            for key, inner in table.items():
                at = table.where(key).line
                if key == "lifecycle":
                    block.blocks += _blocks(key, [], inner, at)
                else:
                    block.attributes[key] = Attribute(
                        _expression(inner, key in _UNQUOTED.get(kind, ())), table.path, at
                    )
            yield block


def _expression(value: Value, unquoted: bool = False) -> Expression:
    if isinstance(value, Table):
        entries = [(_expression(key), _expression(item), value.where(key).line) for key, item in value.items()]
        return MapOf([entry for entry in entries if entry[0] != Constant("//")], value.line)
    if isinstance(value, list):
        return ListOf([_expression(item, unquoted) for item in value])
    if not isinstance(value, str) or not (unquoted or "${" in value or "%{" in value):
        return Constant(value)
    file, error = parse(f"x = {value}" if unquoted else f'x = "{value}"', "")
    return Constant(UNKNOWN) if error or "x" not in file.attributes else file.attributes["x"].expression
