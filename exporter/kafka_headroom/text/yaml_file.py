"""The product's own YAML files, such as settings and scenarios: plain data, and errors that name file and line.

No message here repeats a value, since any value may be a secret under a mistyped key.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from kafka_headroom.errors import UserError
from kafka_headroom.text.decoding import decode
from kafka_headroom.text.json_as_yaml import json_as_yaml
from kafka_headroom.text.validation import describe_problem

Location = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 16 << 20
MAX_VALUES = 200_000  # with aliases expanded
MAX_DEPTH = 40
_SHOWN_PROBLEMS = 5
_WORDS: dict[str, bool | None] = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,30})")
_DECIMAL = re.compile(r"-?[0-9]{1,30}\.[0-9]{1,30}")
_PLAIN_KEY = re.compile(r"[\w.\-*+/|()\[\]^$?\\]{1,80}")


@dataclass(frozen=True)
class YamlFile:
    """Keys are always text. Only null, true, false and plain decimal numbers are not: `no` and `1:30` stay text."""

    name: str
    data: dict[str, Any]
    lines: Mapping[Location, int] = field(default_factory=dict)

    def where(self, location: Sequence[str | int]) -> str:
        """`file:line` of that key or item, or of the nearest one above it that exists."""
        line = self.lines.get(self._existing(location))
        return f"{self.name}:{line}" if line else self.name

    def error(self, location: Sequence[str | int], problem: str) -> UserError:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{_shown(step)}" for step in location)
        return UserError(": ".join(filter(None, (self.where(location), path.removeprefix("."), problem))))

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            raise self.explain(error, model) from None

    def explain(self, error: ValidationError, model: type[BaseModel]) -> UserError:
        """One line for each faulty key. A validator's own ValueError is shown as it was raised."""
        problems: dict[Location, str] = {}
        for detail in error.errors():
            location = self._existing(detail["loc"]) + (detail["loc"][-1:] if detail["type"] == "missing" else ())
            problems.setdefault(location, describe_problem(detail, model))
        lines = [str(self.error(*problem)) for problem in list(problems.items())[:_SHOWN_PROBLEMS]]
        if len(problems) > _SHOWN_PROBLEMS:
            lines.append(f"and {len(problems) - _SHOWN_PROBLEMS} more")
        return UserError("\n".join(lines))

    def _existing(self, location: Sequence[str | int]) -> Location:
        """Without the steps that are not in the file, such as the member of a union that pydantic tried."""
        found: list[str | int] = []
        value: Any = self.data
        for step in location:
            if (isinstance(value, dict) and step in value) or (isinstance(value, list) and step in range(len(value))):
                found.append(step)
                value = value[step]  # type: ignore[index]
        return tuple(found)


def read_yaml(path: Path) -> YamlFile:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UserError(f"{path}: is larger than {MAX_BYTES >> 20} MiB; is it the right file?")
    return parse_yaml(decode(data), str(path))


def parse_yaml(text: str, name: str) -> YamlFile:
    """One document that is a mapping. An empty file is an empty mapping."""
    try:
        documents = [node for node in yaml.compose_all(json_as_yaml(text) or text, yaml.BaseLoader) if node.value != ""]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "; the file holds no-break spaces, which YAML does not take for spaces" if "\xa0" in text else ""
        raise UserError(f"{name}:{line}: is not valid YAML: {_syntax_problem(error)}{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UserError(f"{name}:{line}: holds a control character; save it as UTF-8 text") from None
    except (RecursionError, ValueError, OverflowError):
        raise UserError(f"{name}: is not valid YAML: it is nested too deeply, or holds an impossible escape") from None
    if not documents:
        return YamlFile(name, {})
    builder = _Builder(name)
    if len(documents) > 1:
        raise builder.refuse(documents[1], "a second YAML document starts here; join them into one")
    if not isinstance(documents[0], yaml.MappingNode):
        raise builder.refuse(documents[0], "must hold keys and values, written `key: value`")
    return YamlFile(name, builder.build(documents[0], ()), builder.lines)


class _Builder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.lines: dict[Location, int] = {}
        self.budget = MAX_VALUES

    def refuse(self, node: yaml.Node, problem: str) -> UserError:
        return UserError(f"{self.name}:{node.start_mark.line + 1}: {problem}")

    def build(self, node: yaml.Node, location: Location) -> Any:
        self._spend(node, len(location))
        if not node.tag.startswith("tag:yaml.org,2002:"):
            raise self.refuse(node, "YAML tags are not read; put a value that starts with ! in quotes")
        if isinstance(node, yaml.ScalarNode):
            return self._text(node) if node.style else _plain(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._child(item, item, (*location, index)) for index, item in enumerate(node.value)]
        entries = self._entries(node, len(location))
        return {key: self._child(at, value, (*location, key)) for key, (at, value) in entries.items()}

    def _child(self, at: yaml.Node, value: yaml.Node, location: Location) -> Any:
        self.lines[location] = at.start_mark.line + 1
        return self.build(value, location)

    def _entries(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            raise self.refuse(node, "`<<` can merge only mappings")
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            self._spend(key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise self.refuse(key, "a key must be text; is this a template that was not rendered?")
            if key.value == "<<" and not key.style:
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._entries(source, depth + 1) | merged
            elif (text := self._text(key)) in own:
                first = own[text][0].start_mark.line + 1
                raise self.refuse(key, f"{_shown(text)} is already set on line {first}; keep one")
            else:
                own[text] = (key, value)
        return merged | own

    def _text(self, node: yaml.ScalarNode) -> str:
        try:
            return str(node.value.encode("utf-16", "surrogatepass").decode("utf-16"))  # joins JSON's escaped pairs
        except UnicodeDecodeError:
            raise self.refuse(node, "holds an escape that is half of a character") from None

    def _spend(self, node: yaml.Node, depth: int) -> None:
        self.budget -= 1
        if self.budget < 0 or depth > MAX_DEPTH:
            raise self.refuse(node, "is nested too deeply or too large once its aliases are expanded")


def _plain(text: str) -> str | float | bool | None:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and str(float(text)) == text:  # as a name, 1.10 must not turn into 1.1
        return float(text)
    return _WORDS.get(text.lower(), text)


def _shown(key: str) -> str:
    """A key such as `password=x` or `password:x` is a mistyped entry, so it is cut where the value starts."""
    start = _PLAIN_KEY.match(key)
    return key if start and start.end() == len(key) else (start.group() if start else "") + "..."


def _syntax_problem(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or ""
    if "'\\t'" in problem:
        return "found a tab; indent with spaces"
    if "undefined alias" in problem:
        return "found an alias without an anchor; put a value that starts with * in quotes"
    problem = re.sub(r"'[^'<]{2,}'", "", problem)  # words from the file itself
    if error.context and error.context_mark and error.context.startswith("while"):
        return f"{problem} ({error.context} from line {error.context_mark.line + 1})"
    return problem
