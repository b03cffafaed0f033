"""Finding and reading files, the same way on disk and in a Git revision."""

import os
import posixpath
import re
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES

STANDARD_INPUT = "-"
_SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".terraform", ".terragrunt-cache", "node_modules", "site-packages", "__pycache__"}
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_FIXTURE = re.compile(
    r"(?:^|/)(?:src/(?:test|it|\w+Test)|tests|test/resources|test-?data|(?:__)?fixtures(?:__)?|__tests__|__snapshots__)/"
)


class Entry(NamedTuple):
    name: str
    is_folder: bool
    is_link: bool


class Files(ABC):
    """Paths are spelled as the user gave them, with forward slashes."""

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def entries(self, folder: str) -> list[Entry]:
        """Its folders and regular files, by name. Raises OSError."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """At most one byte past the size limit. Raises OSError."""

    @abstractmethod
    def real(self, path: str) -> str:
        """The absolute path, without links."""

    def content(self, path: str) -> bytes | None:
        """None if it is absent or cannot be read."""
        try:
            return None if path == STANDARD_INPUT else self.read(path)
        except (OSError, ValueError):
            return None

    def has_history(self, path: str) -> bool:
        """False for a file that is no part of what is compared, so that only the disk can have it."""
        return True


class Disk(Files):
    def __init__(self, ignored: Collection[str] = ()) -> None:
        """`ignored` are the real paths that folders do not list."""
        self._ignored = ignored

    def exists(self, path: str) -> bool:
        return path == STANDARD_INPUT or os.access(path, os.F_OK)

    def is_folder(self, path: str) -> bool:
        return path != STANDARD_INPUT and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)

    def entries(self, folder: str) -> list[Entry]:
        with os.scandir(folder) as listing:
            entries = sorted(filter(None, map(_entry, listing)))
        real = self._ignored and self.real(folder)
        return [entry for entry in entries if f"{real}/{entry.name}" not in self._ignored] if real else entries

    def read(self, path: str) -> bytes:
        if path == STANDARD_INPUT:
            return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as reading a small file)
            data = b""
            while len(data) <= MAX_FILE_BYTES and (more := file.read(max(2**14, len(data)))):
                data += more
            return data[: MAX_FILE_BYTES + 1]

    def real(self, path: str) -> str:
        return Path(os.path.realpath(path)).as_posix()


class Copy(Disk):
    """A file or folder that stands in for another, as the earlier state of it."""

    def __init__(self, original: str, copy: str) -> None:
        super().__init__()
        self._original, self._copy = super().real(original), super().real(copy)

    def exists(self, path: str) -> bool:
        return super().exists(self._copied(path))

    def is_folder(self, path: str) -> bool:
        return super().is_folder(self._copied(path))

    def entries(self, folder: str) -> list[Entry]:
        return super().entries(self._copied(folder))

    def read(self, path: str) -> bytes:
        return super().read(self._copied(path))

    def _copied(self, path: str) -> str:
        real = self.real(path)
        return self._copy + real.removeprefix(self._original) if is_within(real, self._original) else path


def _entry(found: os.DirEntry[str]) -> Entry | None:
    try:
        is_folder = found.is_dir()
        return Entry(found.name, is_folder, found.is_symlink()) if is_folder or found.is_file() else None
    except OSError:  # a link to itself
        return None


def spelled(path: str) -> str:
    return posixpath.normpath(path.replace(os.sep, "/"))


def joined(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def is_fixture(path: str) -> bool:
    """Whether a file belongs to a program's tests. A folder named `test` alone is often an environment."""
    return _FIXTURE.search(path) is not None


def walk(files: Files, roots: Sequence[str]) -> Iterator[tuple[str, OSError | None]]:
    """Each file once, and each folder that cannot be listed. Links come last, so that a file keeps its own name."""
    seen: set[str] = set()
    queue = deque((root, files.real(root), files.is_folder(root)) for root in roots)
    while queue:
        path, real, is_folder = queue.popleft()
        if real in seen:
            continue
        seen.add(real)
        if not is_folder:
            yield path, None
            continue
        try:
            entries = files.entries(path)
        except OSError as error:
            yield path, error
            continue
        if path not in roots and any(entry.name in _ENVIRONMENT_MARKS for entry in entries):
            continue
        prefix, children = "" if path == "." else path.rstrip("/") + "/", []
        for name, is_folder, is_link in entries:
            if name in _SKIPPED_FOLDERS:
                continue
            # A linked Terraform file means something else in each folder that links it.
            if not is_link or name.endswith(".tf"):
                children.append((prefix + name, f"{real}/{name}", is_folder))
            elif not is_within(real, target := files.real(prefix + name)):
                queue.append((prefix + name, target, is_folder))
        queue.extendleft(reversed(children))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
