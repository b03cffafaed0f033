"""Hands each file to the readers of the formats that it may hold."""

import posixpath
import re
from functools import cached_property

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.marks import code_may_have_marks
from kafka_headroom.audit.sources.file_syntax import Syntax, sniffed, syntax_of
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
from kafka_headroom.audit.sources.shell.dialects import as_shell
from kafka_headroom.audit.sources.terraform import plan, resources
from kafka_headroom.text.decoding import decode
from kafka_headroom.text.units import format_bytes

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
_TOO_LARGE = f"it is larger than the limit of {format_bytes(MAX_FILE_BYTES)}; split it"
_DAMAGED = "it is cut short or mixes encodings; save it as UTF-8"
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_RENDERED = re.compile(r"templates/|[Kk]ustomization")


class Dispatcher:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._mapped = [Mapped(mapping) for mapping in context.request.mappings]
        self._dumps = describe_output.Dumps(context)
        self._terraform: list[str] = []

    def read(self, path: str, named: bool) -> None:
        """`named` if the user gave this very path: such a file is looked into whatever its suffix."""
        mapped = [reader for reader in self._mapped if reader.covers(path)]
        syntax = syntax_of(path, named or bool(mapped))
        if syntax is Syntax.NONE:
            return
        try:
            data = self._context.files.read(path)
        except OSError as error:
            if named or syntax in (Syntax.YAML, Syntax.HCL):
                self._context.add_unreadable(path, UnreadableError(f"cannot be read: {error.strerror}; check the file"))
            return
        text = decode(data)
        if syntax is Syntax.CODE and not (len(data) < _LARGEST_KEPT and code_may_have_marks(text)):
            return
        too_large = len(data) > MAX_FILE_BYTES
        # Damaged UTF-16 or -32 is read as Latin-1. It then has a NUL beside each letter, and no reader would notice it.
        damaged = text.count("\0", 0, 1000) > 5 and (named or syntax is not Syntax.ANY)
        if too_large and not (named or mapped or _declares_topics(text)):
            return
        if too_large or (damaged and (mapped or _declares_topics(text) or script.may_hold(text.replace("\0", "")))):
            self._context.add_unreadable(path, UnreadableError(_TOO_LARGE if too_large else _DAMAGED))
            return
        self._context.texts[path] = text
        if mapped and syntax in (Syntax.YAML, Syntax.ANY):
            read_documents(text, path, mapped, self._context)
            self._context.judged_files.add(path)
        elif not self._read_text(text, path, syntax := sniffed(text, named) if syntax is Syntax.ANY else syntax):
            is_note = syntax is Syntax.NONE and "." not in posixpath.basename(path) and not text.startswith("#!")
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

    def _read_text(self, text: str, path: str, syntax: Syntax) -> bool:
        if syntax is Syntax.YAML and (formats := [reader for reader in _FORMATS if reader.may_hold(text)]):
            read_documents(text, path, formats, self._context)
        elif syntax is Syntax.HCL:
            self._terraform.append(path)
        elif syntax is Syntax.SHELL and (script.may_hold(text) or kubernetes.declares_topics(text)):
            script.read(as_shell(_COLOUR_CODE.sub("", text), path), path, self._context)
        elif syntax is Syntax.PROPERTIES and server_properties.may_hold(text):
            server_properties.read(text, path, self._context)
        elif syntax is Syntax.PROPERTIES and (formats := [each for each in _IN_PROPERTIES if each.may_hold(text)]):
            for reader in formats:
                reader.read(server_properties.as_table(text, path), self._context)
        elif syntax is Syntax.ANY:
            self._dumps.read(_COLOUR_CODE.sub("", text).replace("\xa0", " ").replace("\0", ""), path)
            self._context.judged_files.add(path)
        else:
            return False
        return True


def _declares_topics(text: str) -> bool:
    """Whether a file that cannot be parsed is about topics, judged by its start."""
    start = text[: 2**20].replace("\0", "")
    return resources.may_hold(start) or any(reader.declares_topics(start) for reader in _FORMATS)
