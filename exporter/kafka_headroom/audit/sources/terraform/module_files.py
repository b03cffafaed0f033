"""The files of one Terraform module, and the data files that it reads."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.tree import folder_of, joined
from kafka_headroom.audit.sources.limits import Budget, UnreadableError
from kafka_headroom.audit.sources.syntax.values import UNKNOWN, Table, Value
from kafka_headroom.audit.sources.syntax.yaml_parser import parse_documents
from kafka_headroom.audit.sources.terraform.conversions import as_text
from kafka_headroom.audit.sources.terraform.expressions import Constant, Located
from kafka_headroom.audit.sources.terraform.json_syntax import parse_json
from kafka_headroom.audit.sources.terraform.resources import SUFFIXES, may_hold
from kafka_headroom.audit.sources.terraform.syntax import Attribute, Block, parse
from kafka_headroom.model.audit.definition import Location

_LOCAL_SOURCE = re.compile(r'\bsource"?\s*[=:]\s*"(\.\.?(?:/[^"\n]*)?)"')
_AUTOMATIC_VALUES = re.compile(r"(terraform|.*\.auto)\.tfvars(\.json)?")


@dataclass
class ModuleFiles:
    """The blocks, locals and variables of every file in one module's folder."""

    folder: str
    texts: dict[str, str]  # by path
    blocks: list[Block] = field(default_factory=list)
    named: dict[tuple[str, ...], Block] = field(default_factory=dict)  # by type and labels
    local_values: dict[str, Attribute] = field(default_factory=dict)
    errors: list[UnreadableError] = field(default_factory=list)


class ModuleLoader:
    def __init__(self, context: ReadContext) -> None:
        self.context = context
        self.used: set[str] = set()  # the files that the root module in hand has needed
        self._loaded: dict[str, ModuleFiles] = {}
        self._leading: dict[str, bool] = {}
        self._decoded: dict[tuple[str, int, str], Value] = {}

    def leads_to_topics(self, folder: str, text: str) -> bool:
        """Whether a file may declare topics, itself or through local modules. Found without parsing."""
        called = (joined(folder, source[1]) for source in _LOCAL_SOURCE.finditer(text))
        return may_hold(text) or any(map(self.folder_leads_to_topics, called))

    def folder_leads_to_topics(self, folder: str) -> bool:
        if folder not in self._leading:
            self._leading[folder] = False  # modules may call each other
            self._leading[folder] = any(self.leads_to_topics(folder, text) for _, text in self._texts(folder))
        return self._leading[folder]

    def load(self, folder: str) -> ModuleFiles:
        if folder not in self._loaded:
            self._loaded[folder] = self.of_texts(folder, list(self._texts(folder)))
        return self._loaded[folder]

    def of_texts(self, folder: str, texts: list[tuple[str, str]]) -> ModuleFiles:
        source = ModuleFiles(folder, dict(texts))
        for path, text in texts:
            file, error = parse_json(text, path) if path.endswith(".json") else parse(text, path)
            source.blocks += file.blocks
            for block in file.blocks:
                source.named[block.type, *block.labels] = block
                if block.type == "locals":
                    source.local_values.update(block.attributes)
            if error:
                source.errors.append(error)
                if self.leads_to_topics(folder, text):
                    self.context.add_unreadable(path, error)
        return source

    def var_files(self, folder: str, given: Sequence[str], budget: Budget) -> Iterator[Block | Table]:
        """Those that Terraform loads without being told to, and then the given ones: the strongest last."""
        names = sorted(filter(_AUTOMATIC_VALUES.fullmatch, self.context.names_in(folder)))
        automatic = [joined(folder, name) for name in sorted(names, key=lambda name: not name.startswith("terraform."))]
        for path in (*automatic, *given):
            text = (self.context.given(path) if path in given else self.context.neighbour(path)) or ""
            self.used.add(path)
            budget.allow_for(text)
            if path.endswith(".json"):
                values = self.decoded(Located.at(text, path, 1), Location(path, 1))
                yield values if isinstance(values, Table) else Table(is_open=True)
            else:
                file, error = parse(text, path)
                if error:
                    self.context.add_unreadable(path, error)
                yield Table(is_open=True) if error else file

    def file(self, path: str) -> Value:
        text = self.context.neighbour(path) if self.context.is_audited(path) else None
        self.used.add(path)
        return UNKNOWN if text is None else Located.at(text, path, 1)

    def file_set(self, folder: str, pattern: str) -> Value:
        if "**" in pattern or "{" in pattern or "*" in folder_of(pattern):
            return UNKNOWN
        inner, name_pattern = posixpath.split(pattern)
        folder = joined(folder, inner)
        names = [name for name in self.context.names_in(folder) if fnmatchcase(name, name_pattern)]
        if not self.context.is_audited(folder):
            return UNKNOWN
        return [posixpath.join(inner, name) for name in sorted(names)]

    def decoded(self, text: Value, place: Location) -> Value:
        if isinstance(text, Table):
            return text
        path, line = (text.path, text.line) if isinstance(text, Located) else (place.path, place.line)
        key = (path, line, as_text(text))
        if key not in self._decoded:
            try:
                self._decoded[key] = next(parse_documents(as_text(text), path, line), None)
            except UnreadableError as error:
                self._decoded[key] = UNKNOWN
                if path != place.path:
                    self.context.add_unreadable(path, error)
        return self._decoded[key]

    def _texts(self, folder: str) -> Iterator[tuple[str, str]]:
        for name in sorted(self.context.names_in(folder), key=lambda name: (is_override(name), name)):
            if name.endswith(SUFFIXES) and (text := self.context.neighbour(joined(folder, name))) is not None:
                yield joined(folder, name), text


def is_override(path: str) -> bool:
    return path.endswith(("_override.tf", "/override.tf")) or path == "override.tf"


def called_folder(block: Block, folder: str) -> str | None:
    """Where a module block's source is, if it is local."""
    source = block.attributes.get("source") if block.type == "module" else None
    if source and isinstance(source.expression, Constant) and isinstance(path := source.expression.value, str):
        return joined(folder, path) if path.partition("/")[0] in (".", "..") and path.isprintable() else None
    return None
