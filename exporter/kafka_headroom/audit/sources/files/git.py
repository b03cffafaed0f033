"""The files of a Git revision, read from the object store without checking anything out."""

import errno
import os
import posixpath
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from kafka_headroom.audit.sources.files.tree import Entry, Files, is_within
from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES
from kafka_headroom.errors import UserError

_LINK_MODE = b"120000"
_MAX_LINK_HOPS = 40


class Revision(Files, ExitStack):
    """Close it to end the Git processes that it reads from."""

    def __init__(self, revision: str, paths: Sequence[str]) -> None:
        ExitStack.__init__(self)
        self._blobs: dict[str, tuple[str, bytes]] = {}  # by absolute path: repository and object id
        self._links: set[str] = set()
        self._folders: dict[str, set[str]] = defaultdict(set)
        self._readers: dict[str, subprocess.Popen[bytes]] = {}
        self._working_folder = Path.cwd().as_posix()
        self._repositories = {_repository_of(folder) for folder in {_nearest_folder(path) for path in paths}}
        for repository in self._repositories:
            self._list(repository, _tree_of(repository, revision))

    def exists(self, path: str) -> bool:
        return self.real(path) in self._blobs or self.is_folder(path)

    def is_folder(self, path: str) -> bool:
        return self.real(path) in self._folders

    def entries(self, folder: str) -> list[Entry]:
        real, entries = self.real(folder), []
        for name in sorted(self._folders.get(real, ())):
            path = f"{real}/{name}"
            target = self.real(path) if path in self._links else path
            if target in self._folders or (target in self._blobs and target not in self._links):
                entries.append(Entry(name, target in self._folders, path in self._links))
        return entries

    def read(self, path: str) -> bytes:
        real = self.real(path)
        if real not in self._blobs:
            raise FileNotFoundError(errno.ENOENT, "it is not in that revision")
        return self._blob(real)

    def real(self, path: str) -> str:
        parts = posixpath.join(self._working_folder, path).split("/")[::-1]
        real, hops = parts.pop(), 0
        while parts:
            name = parts.pop()
            if name in ("", "."):
                continue
            step = real.rpartition("/")[0] if name == ".." else f"{real}/{name}"
            if step in self._links and hops < _MAX_LINK_HOPS:
                target = os.fsdecode(self._blob(step))
                parts += target.split("/")[::-1]
                real, hops = "" if target.startswith("/") else real, hops + 1
            elif any(is_within(step, repository) for repository in self._repositories):
                real = step
            else:  # the way to the repository may itself lead through links
                real = Path(os.path.realpath(step or "/")).as_posix().rstrip("/")
        return real

    def _list(self, repository: str, tree: str) -> None:
        self._folders[repository] = set()
        listing = _git(repository, "ls-tree", "-r", "-t", "-z", "--full-tree", tree)
        if listing.returncode:
            raise UserError(f"Git cannot list the base revision: {_error_text(listing)}")
        for record in filter(None, listing.stdout.split(b"\0")):
            fields, _, name = record.partition(b"\t")
            mode, kind, object_id = fields.split()
            path = f"{repository}/{os.fsdecode(name)}"
            folder, _, base_name = path.rpartition("/")
            self._folders[folder].add(base_name)
            if kind == b"blob":
                self._blobs[path] = (repository, object_id)
            if mode == _LINK_MODE:
                self._links.add(path)

    def _blob(self, real: str) -> bytes:
        repository, object_id = self._blobs[real]
        if repository not in self._readers:
            command, pipe = ["git", "-C", repository, "cat-file", "--batch"], subprocess.PIPE
            reader = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            self._readers[repository] = self.enter_context(reader)
        requests, answers = self._readers[repository].stdin, self._readers[repository].stdout
        assert requests
        assert answers
        os.write(requests.fileno(), object_id + b"\n")
        header = answers.readline().split()
        if len(header) != 3:
            raise OSError(errno.ENOENT, "this clone lacks its content; clone without --filter")
        size = int(header[2])
        data = answers.read(min(size, MAX_FILE_BYTES + 1))
        left = size + 1 - len(data)
        while left and (skipped := answers.read(min(left, 2**20))):
            left -= len(skipped)
        return data


def has_moved_on(revision: str, path: str) -> bool:
    """Whether the revision has commits that the checked-out branch lacks. A shallow clone may not know."""
    folder = str(_nearest_folder(path))
    fork = _git(folder, "merge-base", revision, "HEAD").stdout
    return bool(fork) and fork != _git(folder, "rev-parse", f"{revision}^{{commit}}").stdout


def _nearest_folder(path: str) -> Path:
    """A path that was deleted since the revision still belongs to a repository."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would follow links)
    return next(folder for folder in (absolute, *absolute.parents) if os.path.isdir(folder))  # noqa: PTH112


def _repository_of(folder: Path) -> str:
    result = _git(str(folder), "rev-parse", "--show-toplevel")
    if result.returncode == 0:
        return os.fsdecode(result.stdout.rstrip(b"\r\n"))
    if b"not a git repository" in result.stderr:
        raise UserError(f"--base needs Git history, but {folder} is not in a Git repository; audit a clone")
    raise UserError(f"Git cannot read the repository at {folder}: {_error_text(result)}")


def _tree_of(repository: str, revision: str) -> str:
    if not revision.startswith("-"):
        result = _git(repository, "rev-parse", "--verify", "--quiet", f"{revision}^{{tree}}")
        if result.returncode == 0:
            return result.stdout.decode().strip()
    if _git(repository, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        raise UserError(
            f"the revision {revision!r} is not in this shallow clone; fetch it (git fetch --unshallow), or check out "
            "with `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab"
        )
    raise UserError(f"Git knows no revision {revision!r} in {repository}; check the name, or fetch it first")


def _git(folder: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # Hooks are given a GIT_DIR that is relative to where they start, and would misplace the work tree.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment | {"LC_ALL": "C"},
            check=False,
        )
    except OSError as error:
        raise UserError(f"--base needs the git program, which cannot be run ({error.strerror}); install it") from None


def _error_text(result: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(result.stderr.decode(errors="replace").split())
