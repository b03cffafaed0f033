"""Kustomizations that lead to topics, built with kustomize or kubectl. Only those that no other includes are built."""

import posixpath
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.reasons import not_rendered
from kafka_headroom.audit.sources.doubts.releases import add_releases
from kafka_headroom.audit.sources.files.tree import folder_of, is_fixture, joined
from kafka_headroom.audit.sources.formats.kubernetes.kustomize import FILE_NAMES
from kafka_headroom.audit.sources.render.output import Origins, drop_written, read_output, written_in
from kafka_headroom.audit.sources.render.programs import RenderError, output_of
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import Doubt

_MEMBERS = ("resources", "bases", "components")
_EDITS = ("patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers")
# These need a network, a plugin or a secret. What they add is left to the other readers.
_LEFT_OUT = ("helmCharts", "helmGlobals", "helmChartInflationGenerator", "generators", "validators", "secretGenerator")
_READS_FILES = (*_EDITS, "configMapGenerator", "configurations", "crds", "openapi")
_REMOTE = re.compile(r"\w+://|git@|git::|[\w-]+\.(?:com|org|io)[/:]")
_FETCHED = re.compile(r"""(?m)^[ -]*(?:paths?|files|envs?):[ \n-]*["']?(?:\w+=)?(?:\w+://|/(?!spec|metadata))""")


@dataclass(eq=False)
class _Kustomization:
    path: str
    content: dict[str, Any] = field(default_factory=dict)  # without what is left out
    members: dict[str, "str | _Kustomization"] = field(default_factory=dict)  # by their entry
    files: list[str] = field(default_factory=list)  # patches and the like
    is_whole: bool = True
    obstacle: str | None = None

    def closure(self) -> list["_Kustomization"]:
        """Itself and all that it includes, the outermost first."""
        found = [self]
        for each in found:
            found += [
                inner for inner in each.members.values() if isinstance(inner, _Kustomization) and inner not in found
            ]
        return found

    def inputs(self) -> list[str]:
        members = ([*each.files, each.path, *each.members.values()] for each in self.closure())
        return [path for paths in members for path in paths if isinstance(path, str)]


def render_kustomizations(context: ReadContext) -> None:
    loaded: dict[str, _Kustomization] = {}
    paths = [path for path in context.texts if posixpath.basename(path) in FILE_NAMES and not is_fixture(path)]
    found = [_load(path, loaded, context) for path in paths]
    included = {inner for each in found for inner in each.members.values()}
    built: set[str] = set()
    with_topics = []
    for root in found:
        if root in included or root.content.get("kind") == "Component":
            continue
        context.declared.roots.add(root.path)
        bearing = {path for path in root.inputs() if _bears_on_topics(context.neighbour(path) or "")}
        if bearing and not context.outside.issuperset(root.inputs()):
            with_topics.append(folder_of(root.path))
            if cause := context.request.failures.get((root.path,)) or _build(root, context):
                context.request.failures[root.path,] = cause
                lines = (line for each in root.closure() for line in _shaping_lines(each, bearing, context))
                context.declared.doubts.append(
                    Doubt(root.path, not_rendered(cause), frozenset(x.excerpt for x in lines))
                )
            elif all(each.is_whole for each in root.closure()):
                built.update(bearing, *([each.path, *each.files] for each in root.closure()))
            else:  # a patch may be for a topic in what was left out
                built.update(path for each in root.closure() for path in bearing.intersection(each.members.values()))
    drop_written(built, context)
    add_releases(with_topics, context)


def _bears_on_topics(text: str) -> bool:
    return re.search(r"""kind["']?: *["']?(?:KafkaTopic|Topic|Kafka)\b""", text) is not None


def _build(root: _Kustomization, context: ReadContext) -> str | None:
    """Adds its topics, or returns why it cannot."""
    kustomize, kubectl = shutil.which("kustomize"), shutil.which("kubectl")
    if not (program := kustomize or kubectl):
        return "the kustomization needs kustomize or kubectl, and neither is on the PATH; install one"
    closure, inputs = root.closure(), root.inputs()
    if obstacle := next(filter(None, (each.obstacle for each in closure)), None):
        return obstacle
    contents = {path: context.files.content(path) or b"" for path in inputs}
    contents |= {each.path: yaml.safe_dump(each.content).encode() for each in closure}
    absolute = {path: posixpath.abspath(path).lstrip("/") for path in contents}
    folder = "./" + folder_of(absolute[root.path])
    command = [program, "build" if kustomize else "kustomize", "--load-restrictor=LoadRestrictionsNone", folder]
    try:
        output = output_of(command, {absolute[path]: data for path, data in contents.items()}, context.request.outputs)
        rendered = read_output(((root.path, part) for part in output.split("\n---\n")), context)
    except RenderError as error:
        return f"`kustomize build {folder_of(root.path)}` {error} without plugins and a network; mend that"
    overrides = [path for each in closure for path in (*each.files, each.path)]
    overrides += [path for path in inputs if path not in overrides and _bears_on_topics(context.texts.get(path, ""))]
    Origins(context, written_in(set(inputs), context.declared), overrides).add(rendered, root.path, frozenset(inputs))
    return None


def _load(path: str, loaded: dict[str, _Kustomization], context: ReadContext) -> _Kustomization:
    if (real := context.files.real(path)) in loaded:
        return loaded[real]
    loaded[real] = result = _Kustomization(path)
    try:
        content = dict(yaml.safe_load(context.neighbour(path) or "") or {})
        entries = {key: [str(entry) for entry in content.get(key) or ()] for key in _MEMBERS if key in content}
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        result.obstacle = f"{path} is not a valid kustomization; correct it"
        return result
    for key, listed in entries.items():
        for entry in listed:
            target = joined(folder_of(path), entry)
            if name := min(FILE_NAMES & context.names_in(target), default=None):
                result.members[entry] = _load(joined(target, name), loaded, context)
            elif context.neighbour(target) is not None:
                result.members[entry] = target
            if posixpath.isabs(entry) or not (entry in result.members or _REMOTE.match(entry)):
                result.obstacle = f"{path} lists something that is not among the files; add it"
        # With `./` in front, kustomize takes no entry for a repository to clone.
        content[key] = [f"./{entry}" for entry in listed if entry in result.members]
        result.is_whole &= len(content[key]) == len(listed)
    result.is_whole &= not any(key.startswith("helm") for key in map(str, content))
    result.content = {key: value for key, value in content.items() if key not in _LEFT_OUT}
    for text in _texts([content.get(key) for key in _READS_FILES]):
        name = text.rpartition("=")[2]
        if "\n" not in name and (found := context.neighbour(target := joined(folder_of(path), name))) is not None:
            result.files.append(target)
            text = found
        if _FETCHED.search(text) or re.match(r"(?:[\w.-]+=)?(?:\w+://|git@|git::|github\.com)", text):
            result.obstacle = f"{path} needs a file from elsewhere; copy it into the repository"
    return result


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    """The strings that may name a file."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and depth < 4:
        yield from _texts([value.get(key) for key in ("path", "files", "envs", "env")], depth + 1)
    elif isinstance(value, list) and depth < 6:
        yield from (text for item in value for text in _texts(item, depth + 1))


def _shaping_lines(each: _Kustomization, bearing: set[str], context: ReadContext) -> Iterator[Line]:
    """What may change a kustomization's topics, for when it cannot be built."""
    leading = {
        entry
        for entry, member in each.members.items()
        if bearing.intersection(member.inputs() if isinstance(member, _Kustomization) else [member])
    }
    for top in (line for line in context.outline(each.path) if not line.words_above and line.keys):
        for item in top.children or [top]:
            text = " ".join(line.text for line in item.block())
            named = [path for path in each.files if posixpath.basename(path) in text]
            if top.keys[0] in _EDITS and (
                "Topic" in text
                or bearing.intersection(named)
                or not ("kind" in text or named)
                or top.keys[0] in _EDITS[3:]
            ):
                yield from item.block()
                yield from (line for path in named for line in context.outline(path))
            elif top.keys[0] in ("namePrefix", "nameSuffix", "namespace", "components") or (
                top.keys[0] in _MEMBERS and leading.intersection(re.findall(r"[\w./-]+", text))
            ):
                yield item
