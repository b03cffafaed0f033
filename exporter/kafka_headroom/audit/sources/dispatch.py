"""Chooses the readers for a file: the syntax by its name, and the format by its content."""

import posixpath
import re
from enum import Enum, auto
from functools import cached_property, lru_cache

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.marks import code_may_have_marks
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES
from kafka_headroom.audit.sources.formats import (
    ansible,
    argo,
    asyncapi,
    bitnami,
    cloudformation,
    connect,
    describe_output,
    julieops,
    kafka_gitops,
    server_properties,
    spring,
    topicctl,
)
from kafka_headroom.audit.sources.formats.documents import Format, read_documents
from kafka_headroom.audit.sources.formats.kubernetes import resources as kubernetes
from kafka_headroom.audit.sources.formats.mapped import Mapped
from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES, UnreadableError
from kafka_headroom.audit.sources.shell import containers, script
from kafka_headroom.audit.sources.syntax.templates import is_template
from kafka_headroom.audit.sources.terraform import plan, resources
from kafka_headroom.text.decoding import decode
from kafka_headroom.text.units import format_bytes


class _Syntax(Enum):
    YAML = auto()
    HCL = auto()
    SHELL = auto()
    PROPERTIES = auto()
    ANY = auto()
    DATA = auto()  # has no reader, but may set values for topics
    CODE = auto()
    NONE = auto()


_FORMATS: tuple[Format, ...] = (
    kubernetes,
    plan,
    topicctl,
    julieops,
    kafka_gitops,
    bitnami,
    asyncapi,
    containers,
    ansible,
    argo,
    cloudformation,
    connect,
    spring,
)
_IN_PROPERTIES: tuple[Format, ...] = (connect, spring)
_LARGEST_KEPT = 2**21  # of a file that no reader knows
_SUFFIXES = {
    suffix: syntax
    for syntax, suffixes in {
        _Syntax.YAML: "yaml yml json",
        _Syntax.HCL: "tf tofu",
        _Syntax.SHELL: "sh bash zsh ksh bat cmd ps1 mk env dockerfile",
        _Syntax.PROPERTIES: "properties",
        _Syntax.ANY: "txt out output log conf cfg config tpl tmpl template gotmpl tftpl j2 jinja jinja2 hbs erb",
        _Syntax.DATA: "tfvars hcl toml ini csv tsv jsonnet libsonnet cue pkl sql ksql",
        _Syntax.CODE: " ".join(CODE_SUFFIXES).replace(".", ""),
        _Syntax.NONE: "md mdx markdown rst adoc html patch diff orig rej bak swp snap tfstate",
    }.items()
    for suffix in suffixes.split()
}
_TOO_LARGE = f"it is larger than the limit of {format_bytes(MAX_FILE_BYTES)}; split it"
_DAMAGED = "it is cut short or mixes encodings; save it as UTF-8"
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_RENDERED = re.compile(r"templates/|[Kk]ustomization")
_HEREDOC = re.compile(r"""<<-? *["']?\w""")
_SCRIPT_NAME = re.compile(r"(?:GNU)?[Mm]akefile|Dockerfile|Containerfile|[Jj]ustfile|\.env|Jenkinsfile")
_YAML_START = re.compile(r"""\s*+(?:#.*+\s*+|\{[{%].*+\s*+)*+(?:---|[\[{]|(?:- )?["']?[\w.$/-]++["']?:(?:\s|$))""")


class Dispatcher:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._mapped = [Mapped(mapping) for mapping in context.request.mappings]
        self._dumps = describe_output.Dumps(context)
        self._terraform: list[str] = []

    def read(self, path: str, named: bool) -> None:
        """`named` if the user gave this very path: such a file is looked into whatever its suffix."""
        mapped = [reader for reader in self._mapped if reader.covers(path)]
        syntax = _syntax_of(path, named or bool(mapped))
        if syntax is _Syntax.NONE:
            return
        try:
            data = self._context.files.read(path)
        except OSError as error:
            if named or syntax in (_Syntax.YAML, _Syntax.HCL):
                self._context.add_unreadable(path, UnreadableError(f"cannot be read: {error.strerror}; check the file"))
            return
        text = decode(data)
        if syntax is _Syntax.CODE and not (len(data) < _LARGEST_KEPT and code_may_have_marks(text)):
            return
        too_large = len(data) > MAX_FILE_BYTES
        # Damaged UTF-16 or -32 is read as Latin-1. It then has a NUL beside each letter, and no reader would notice it.
        damaged = text.count("\0", 0, 1000) > 5 and (named or syntax is not _Syntax.ANY)
        if too_large and not (named or mapped or _declares_topics(text)):
            return
        if too_large or (damaged and (mapped or _declares_topics(text) or script.may_hold(text.replace("\0", "")))):
            self._context.add_unreadable(path, UnreadableError(_TOO_LARGE if too_large else _DAMAGED))
            return
        self._context.texts[path] = text
        if mapped and syntax in (_Syntax.YAML, _Syntax.ANY):
            read_documents(text, path, mapped, self._context)
            self._context.judged_files.add(path)
        elif not self._read_text(text, path, syntax := _sniffed(text, named) if syntax is _Syntax.ANY else syntax):
            is_note = syntax is _Syntax.NONE and "." not in posixpath.basename(path) and not text.startswith("#!")
            if is_note or len(text) > _LARGEST_KEPT or "\0" in text:
                del self._context.texts[path]

    @cached_property
    def feeders(self) -> Feeders:
        """For use once every file is read."""
        return Feeders(self._context)

    def finish(self) -> None:
        if self._terraform:
            from kafka_headroom.audit.sources.terraform import configuration

            configuration.read(self._terraform, self._context, self.feeders)
        self._dumps.finish()
        for step in self._context.postponed:
            step()
        if self._context.request.renders and any(map(_RENDERED.search, self._context.texts)):
            from kafka_headroom.audit.sources.render.helm import render_charts
            from kafka_headroom.audit.sources.render.kustomize import render_kustomizations

            render_charts(self._context, self.feeders)
            render_kustomizations(self._context)

    def _read_text(self, text: str, path: str, syntax: _Syntax) -> bool:
        if syntax is _Syntax.YAML and (formats := [reader for reader in _FORMATS if reader.may_hold(text)]):
            read_documents(text, path, formats, self._context)
        elif syntax is _Syntax.HCL:
            self._terraform.append(path)
        elif syntax is _Syntax.SHELL and (script.may_hold(text) or kubernetes.declares_topics(text)):
            script.read(_as_shell(_COLOUR_CODE.sub("", text), path), path, self._context)
        elif syntax is _Syntax.PROPERTIES and server_properties.may_hold(text):
            server_properties.read(text, path, self._context)
        elif syntax is _Syntax.PROPERTIES and (formats := [each for each in _IN_PROPERTIES if each.may_hold(text)]):
            for reader in formats:
                reader.read(server_properties.as_table(text, path), self._context)
        elif syntax is _Syntax.ANY:
            self._dumps.read(_COLOUR_CODE.sub("", text).replace("\xa0", " ").replace("\0", ""), path)
            self._context.judged_files.add(path)
        else:
            return False
        return True


def _declares_topics(text: str) -> bool:
    """Whether a file that cannot be parsed is about topics, judged by its start."""
    start = text[: 2**20].replace("\0", "")
    return resources.may_hold(start) or any(reader.declares_topics(start) for reader in _FORMATS)


def _syntax_of(path: str, named: bool) -> _Syntax:
    stem, dot, suffixes = (name := path.rpartition("/")[2]).partition(".")
    # Few names tell more than their suffixes, so most files share an answer.
    return _syntax_of_name(f"a.{suffixes}" if stem and dot and not _SCRIPT_NAME.match(name) else name, named)


@lru_cache(maxsize=1024)
def _syntax_of_name(name: str, named: bool) -> _Syntax:
    if name.endswith(".tf.json"):
        return _Syntax.HCL
    _, *suffixes = name.lower().lstrip(".").split(".")
    known = [_SUFFIXES[suffix] for suffix in reversed(suffixes) if suffix in _SUFFIXES]
    if known and (suffixes[-1] in _SUFFIXES or suffixes[-1] in ("dist", "example", "sample", "in")):
        # As in `topics.yaml.tpl`, the inner suffix tells more. HCL is a module's only under its own.
        inner = next((syntax for syntax in known if syntax is not _Syntax.ANY), _Syntax.ANY)
        looked_into = named and inner in (_Syntax.DATA, _Syntax.CODE) and not name.endswith((".tfvars", *CODE_SUFFIXES))
        return _Syntax.ANY if looked_into or (inner is _Syntax.HCL and not name.endswith(resources.SUFFIXES)) else inner
    if _SCRIPT_NAME.match(name):
        return _Syntax.SHELL
    return _Syntax.ANY if named or not suffixes else _Syntax.NONE


def _sniffed(text: str, named: bool) -> _Syntax:
    """The syntax by the content; ANY stands for a tool's saved output."""
    if text.startswith("#!"):
        return _Syntax.SHELL if re.match(r".*\b(?:ba|z|k|da)?sh\b", text[:200]) else _Syntax.NONE
    if text.count("\0", 0, 1000) > 5:  # a program or an archive
        return _Syntax.NONE
    if describe_output.may_hold(text.replace("\xa0", " ")) and not plan.may_hold(text):
        return _Syntax.ANY
    if named and resources.may_hold(text):
        return _Syntax.HCL
    has_resource = (named or is_template(text)) and kubernetes.declares_topics(text) and not _HEREDOC.search(text)
    if has_resource or _YAML_START.match(text):
        return _Syntax.YAML
    # Notes and logs quote commands and settings too, so they count only when they are asked for.
    if named and script.may_hold(text):
        return _Syntax.SHELL
    return _Syntax.PROPERTIES if named or server_properties.is_plain(text) else _Syntax.NONE


def _as_shell(text: str, path: str) -> str:
    if path.endswith((".bat", ".cmd", ".ps1")):
        return re.sub(r"[`^][ \t]*\n", "\\\\\n", text.replace("\\", "/"))
    return text.replace("$$", "$") if path.endswith(("akefile", ".mk")) else text
