"""The state that the readers share during one audit: the files, the result, and references between files."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property

from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT, Disk, Files, folder_of, is_within
from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES, UnreadableError
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.audit.sources.syntax.outline import Line, outline
from kafka_headroom.audit.sources.syntax.values import Table
from kafka_headroom.model.audit.definition import Declared, Location, TopicDefinition, Unreadable
from kafka_headroom.text.decoding import decode


class ReadContext:
    def __init__(self, files: Files, roots: Sequence[str], request: Request) -> None:
        self.request = request
        self.files = files
        self.declared = Declared()
        self.texts: dict[str, str] = {}  # of the files that may be about topics
        self.named: dict[tuple[str, str], list[Table]] = {}  # by kind and name: what other documents refer to
        self.patches: dict[str, frozenset[str]] = {}  # by folder: the files that Kustomize applies as patches
        self.hidden_files: set[str] = set()  # files whose lines must not be shown
        self.postponed: list[Callable[[], None]] = []  # run once every file is read
        self.outside: set[str] = set()  # files that were not asked for, and are read for what they do to the others
        self.judged_files: set[str] = set()  # whose whole effect on topics is known
        self.judged_lines: set[Location] = set()  # likewise, with all that is nested in them
        self._outlines: dict[str, list[Line]] = {}
        self._roots = roots
        self._listings: dict[str, frozenset[str]] = {}
        self._split: tuple[str, list[str]] = ("", [""])
        self._reported: set[Unreadable] = set()

    def add(self, topic: TopicDefinition) -> None:
        self.declared.topics.append(topic)

    def add_unreadable(self, path: str, error: UnreadableError) -> None:
        unreadable = Unreadable(Location(error.path or path, error.line), error.message)
        if unreadable not in self._reported:
            self._reported.add(unreadable)
            self.declared.unreadable.append(unreadable)

    def register(self, kind: str, name: str, table: Table) -> None:
        self.named.setdefault((kind, name), []).append(table)

    def nearest(self, kind: str, name: str, path: str) -> Table | None:
        """The registered document of that kind and name that is closest to `path`; None if two are equally close."""

        def closeness(table: Table) -> int:
            return len(posixpath.commonprefix([table.path.split("/"), path.split("/")]))

        found = sorted(self.named.get((kind, name), ()), key=closeness, reverse=True)
        if len(found) > 1 and closeness(found[0]) == closeness(found[1]) and found[0] != found[1]:
            return None
        return found[0] if found else None

    def lines(self, path: str) -> list[str]:
        if self._split[0] is not (text := self.texts[path]):
            self._split = (text, text.split("\n"))
        return self._split[1]

    def outline(self, path: str) -> list[Line]:
        if path not in self._outlines:
            self._outlines[path] = outline(self.texts.get(path, ""), path)
        return self._outlines[path]

    def line_at(self, location: Location) -> Line | None:
        lines = self.outline(location.path)
        index = bisect_left(lines, location.line, key=lambda line: line.last)
        return lines[index] if index < len(lines) else None

    def given(self, path: str) -> str | None:
        """The text of a file that the user named, wherever it is; None if this side does not have it."""
        data = (self.files if self.files.has_history(path) else Disk()).content(path)
        if data is not None:
            self.texts[path] = decode(data)
        return self.texts.get(path)

    def find(self, needle: str, start: Location) -> Location:
        """The line of a list's item, which the parser keeps only for maps."""
        following = enumerate(self.lines(start.path)[start.line - 1 : start.line + 500], start.line)
        return Location(start.path, next((number for number, line in following if needle in line), start.line))

    def names_in(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            try:
                entries = self.files.entries(folder)
            except (OSError, ValueError):
                entries = []
            self._listings[folder] = frozenset(entry.name for entry in entries if not entry.is_folder)
        return self._listings[folder]

    def neighbour(self, path: str) -> str | None:
        """The text of a file that an audited file depends on; None if it is absent or outside the audited tree."""
        if path in self.texts:
            return self.texts[path]
        if posixpath.basename(path) not in self.names_in(folder_of(path)) or not self.is_audited(path):
            return None
        try:
            data = self.files.read(path)
        except OSError:
            return None
        if len(data) > MAX_FILE_BYTES:
            return None
        self.texts[path] = decode(data)
        return self.texts[path]

    def is_audited(self, path: str) -> bool:
        if "\0" in path:
            return False
        real = self.files.real(path)
        return any(is_within(real, tree) for tree in self._trees)

    @cached_property
    def _trees(self) -> set[str]:
        """The folders that were asked for, and the working folder where it holds one of them."""
        roots = (root for root in self._roots if root != STANDARD_INPUT)
        trees = {self.files.real(root if self.files.is_folder(root) else folder_of(root)) for root in roots}
        working = self.files.real(".")
        return trees | {working} if working.strip("/") and any(is_within(tree, working) for tree in trees) else trees
