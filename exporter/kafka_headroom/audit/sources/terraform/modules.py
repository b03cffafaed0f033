"""One use of a Terraform module: its variables and locals, and its blocks with their loops written out."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from kafka_headroom.audit.sources.files.tree import joined
from kafka_headroom.audit.sources.limits import MAX_LOOP_ITEMS, MAX_TERRAFORM_STEPS, Budget, too_many_items
from kafka_headroom.audit.sources.settings import whole_number
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Unknown, Value, text_of
from kafka_headroom.audit.sources.terraform.conversions import as_set, as_text, pairs_of
from kafka_headroom.audit.sources.terraform.evaluator import Evaluator
from kafka_headroom.audit.sources.terraform.expressions import Call, Expression, Operation, Reference, Template
from kafka_headroom.audit.sources.terraform.module_files import ModuleFiles, ModuleLoader, called_folder
from kafka_headroom.audit.sources.terraform.resources import TOPIC_RESOURCES
from kafka_headroom.audit.sources.terraform.syntax import Attribute, Block
from kafka_headroom.audit.sources.terraform.variable_types import conformed
from kafka_headroom.model.audit.definition import Location

Names = Mapping[str, Value]


class Instance(NamedTuple):
    key: str  # as in an address: `["orders"]`, `[0]` or nothing
    names: Names  # `each` or `count`
    conditional: bool = False


class Module:
    def __init__(
        self,
        source: ModuleFiles,
        loader: ModuleLoader,
        caller: Module | None = None,
        inputs: Table | None = None,
        var_files: Sequence[str] = (),
    ):
        self.source = source
        self.budget: Budget = caller.budget if caller else Budget(MAX_TERRAFORM_STEPS)
        self._loader = loader
        self._folders: tuple[str, ...] = (*(caller._folders if caller else ()), source.folder)
        self._inputs = inputs
        self._var_files = var_files
        loader.used.update(source.texts)
        for text in source.texts.values():
            self.budget.allow_for(text)
        self._resolved: dict[tuple[str, ...], Value] = {}

    @property
    def variables_read(self) -> list[str]:
        return [key[1] for key in self._resolved if key[0] == "var" and key[1:]]

    def value(self, attribute: Attribute, names: Names) -> Value:
        return Evaluator(self, attribute.path, names).value(attribute.expression)

    def instances(self, block: Block) -> list[Instance]:
        """A loop of unknown length gives one instance, in which `each` or `count` is unknown."""
        attributes = block.attributes
        if "count" in attributes:
            count = whole_number(self.value(attributes["count"], {}))
            if count is None:
                return [Instance("[*]", {"count": UNKNOWN}, True)]
            self._allow(count)
            return [Instance(f"[{index}]", {"count": _record(index=index)}, True) for index in range(count)]
        if "for_each" not in attributes:
            return [Instance("", {})]
        collection = self.value(attributes["for_each"], {})
        if isinstance(collection, list):
            collection = _as_members(collection)
        return [
            Instance(f"[{json.dumps(name)}]" if (name := text_of(key)) else "[*]", {"each": each}, name is None)
            for key, each in self._iterations(collection)
        ]

    def table(self, block: Block, names: Names, wanted: Collection[str] | None = None) -> Table:
        """A block's arguments, with nested blocks as lists of maps, which is how a plan gives them too."""
        table = Table(block.path, block.line)
        evaluator = Evaluator(self, block.path, names)
        for name, (expression, _, line) in block.attributes.items():
            if wanted is None or name in wanted:
                table.put(name, evaluator.value(expression), self.origin(expression) or line)
        for inner in block.blocks:
            name = inner.labels[0] if inner.type == "dynamic" and inner.labels else inner.type
            if wanted is None or name in wanted:
                earlier = table.get(name)
                made = self._dynamic(inner, name, names) if inner.type == "dynamic" else [self.table(inner, names)]
                table.put(name, [*(earlier if isinstance(earlier, list) else ()), *made], inner.line)
        return table

    def called(self, block: Block, instance: Instance) -> Module | None:
        folder = called_folder(block, self.source.folder)
        if folder is None or folder in self._folders:
            return None
        self.budget.spend(10)
        return Module(self._loader.load(folder), self._loader, self, self.table(block, instance.names))

    def resolve(self, root: str, names: Sequence[str]) -> tuple[Value, int]:
        taken = names[: 1 if root in ("var", "local", "path") or root in TOPIC_RESOURCES else 2]
        key = (root, *taken)
        if key not in self._resolved:
            self._resolved[key] = UNKNOWN  # what refers to itself stays so
            value = self._look_up(root, *taken) if taken else UNKNOWN
            self._resolved[key] = Unknown(".".join(key)) if value is UNKNOWN else value
        return self._resolved[key], len(taken)

    def call(self, function: str, arguments: list[Value], place: Location) -> Value:
        root = self._folders[0]  # Terraform runs there, so paths start there
        if function == "file":
            text = self._loader.file(joined(root, as_text(arguments[0])))
            self.budget.allow_for(text if isinstance(text, str) else "")
            return text
        if function == "fileset":
            found = self._loader.file_set(joined(root, as_text(arguments[0])), as_text(arguments[1]))
            return as_set(found)
        return self._loader.decoded(arguments[0], place) if function in ("jsondecode", "yamldecode") else UNKNOWN

    def origin(self, expression: Expression) -> Location | None:
        given = self._given_values if self._inputs is None else self._inputs
        match expression:
            case Reference("var", [step]) if step and (name := str(step[0])) in given:
                return given.where(name)
            case Call(arguments=parts) | Operation(operands=parts) | Template(parts=parts):
                return next(filter(None, map(self.origin, parts)), None)
        return None

    def _look_up(self, root: str, name: str, attribute: str | None = None) -> Value:
        if root == "path":
            folder = posixpath.relpath(self.source.folder, self._folders[0])
            return {"module": folder, "root": "."}.get(name, UNKNOWN)
        if root == "local" and name in self.source.local_values:
            return self.value(self.source.local_values[name], {})
        kind = {"var": ("variable",), "module": ("module",)}.get(root, ("resource", root))
        block = self.source.named.get((*kind, name))
        if block is None:
            # It may stand in a file that is broken, which then matters though it holds no topic.
            for error in self.source.errors if root in ("var", "local") else ():
                self._loader.context.add_unreadable("", error)
            return UNKNOWN
        if root == "var":
            return self._variable(name, block)
        if root in TOPIC_RESOURCES:
            return self._resource(block)
        if attribute is None or block.attributes.keys() & {"count", "for_each"}:
            return UNKNOWN
        if root != "module":
            return self.table(block, {}, (attribute,)).get(attribute, UNKNOWN)
        module = self.called(block, Instance("", {}))
        output = module and module.source.named.get(("output", attribute))
        return module.table(output, {}, ("value",)).get("value") if module and output else UNKNOWN

    def _variable(self, name: str, block: Block) -> Value:
        declared = self.table(block, {}, ("default", "nullable", "sensitive"))
        given = self._given_values if self._inputs is None else self._inputs
        value = given.find(name)
        if value is None and (name not in given or declared.get("nullable") is False):
            value = declared.get("default", UNKNOWN)
        if "type" not in block.attributes:
            return value
        return conformed(value, block.attributes["type"].expression, Evaluator(self, block.path, {}), self.budget)

    @cached_property
    def _given_values(self) -> Table:
        values = Table()
        for file in self._loader.var_files(self.source.folder, self._var_files, self.budget):
            if isinstance(file, Block):
                for name, attribute in file.attributes.items():
                    constants = Module(ModuleFiles(self.source.folder, {}), self._loader, self, Table())
                    values.put(name, constants.value(attribute, {}), Location(attribute.path, attribute.line))
            elif file.open:
                values = Table(is_open=True)
            else:
                for name, value in file.items():
                    values.put(name, value, file.where(name))
        return values

    def _resource(self, block: Block) -> Value:
        """The value of a reference to another resource, as when each topic gets a dead-letter topic."""
        tables = {instance.key: self.table(block, instance.names) for instance in self.instances(block)}
        for table in tables.values():
            table.open = True  # the provider computes the rest
        if "" in tables or "[*]" in tables:
            return tables.get("", UNKNOWN)
        if "count" in block.attributes:
            return list(tables.values())
        by_key = Table(block.path, block.line)
        by_key.update((json.loads(key)[0], table) for key, table in tables.items())
        return by_key

    def _dynamic(self, block: Block, name: str, names: Names) -> Iterator[Value]:
        attributes = block.attributes
        if "iterator" in attributes and isinstance(iterator := attributes["iterator"].expression, Reference):
            name = str(iterator.root)
        collection = self.value(attributes["for_each"], names) if "for_each" in attributes else UNKNOWN
        for key, each in self._iterations(collection):
            for content in block.blocks[:1]:
                table = self.table(content, {**names, name: each})
                if isinstance(key, Unknown):  # it may not be there at all
                    table.update(dict.fromkeys(table, UNKNOWN))
                yield table

    def _iterations(self, collection: Value) -> list[tuple[Value, Value]]:
        pairs: list[tuple[Value, Value]] = [] if collection is None else [(UNKNOWN, UNKNOWN)]
        if isinstance(collection, Table):
            pairs = [*collection.items(), *(pairs if collection.open else ())]
        elif isinstance(collection, list):
            pairs = pairs_of(collection)
        self._allow(len(pairs))
        return [(key, _record(key=key, value=value)) for key, value in pairs]

    def _allow(self, count: int) -> None:
        if count > MAX_LOOP_ITEMS:
            raise too_many_items()
        self.budget.spend(10 * max(count, 0))


def _record(**fields: Value) -> Table:
    table = Table()
    table.update(fields)
    return table


def _as_members(items: list[Value]) -> Table:
    """`for_each` takes no list, so one that reaches it is a set of strings."""
    names = [text_of(item) for item in items]
    members = _record(**{name: name for name in names if name is not None})
    members.open = None in names
    return members
