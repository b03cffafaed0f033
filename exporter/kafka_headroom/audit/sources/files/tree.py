"""Finding and reading files, the same way on disk and in a Git revision."""

import os
import posixpath
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES

STANDARD_INPUT = "-"
_SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".terraform", ".terragrunt-cache", "node_modules", "site-packages", "__pycache__"}
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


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


class Disk(Files):
    def exists(self, path: str) -> bool:
        return path == STANDARD_INPUT or os.access(path, os.F_OK)

    def is_folder(self, path: str) -> bool:
        return path != STANDARD_INPUT and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)

    def entries(self, folder: str) -> list[Entry]:
        with os.scandir(folder) as listing:
            return sorted(filter(None, map(_entry, listing)))

    def read(self, path: str) -> bytes:
        if path == STANDARD_INPUT:
            return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        with open(path, "rb") as file:  # noqa: PTH123 (a Path costs as much as reading a small file)
            start = file.read(2**16)
            return start + file.read(MAX_FILE_BYTES + 1 - len(start)) if len(start) == 2**16 else start

    def real(self, path: str) -> str:
        return Path(os.path.realpath(path)).as_posix()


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
