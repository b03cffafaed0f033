"""The files of a Git revision, read from the object store without checking anything out."""

import errno
import os
import posixpath
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from kafka_headroom.audit.sources.files.tree import Entry, Files, is_within
from kafka_headroom.audit.sources.limits import MAX_FILE_BYTES
from kafka_headroom.errors import UserError

_LINK_MODE = b"120000"
_MAX_LINK_HOPS = 40


class Revision(Files, ExitStack):
    """The merge base of a revision and HEAD. Close it to end the Git processes that it reads from."""

    def __init__(self, revision: str, paths: Sequence[str]) -> None:
        ExitStack.__init__(self)
        self._blobs: dict[str, tuple[str, bytes]] = {}  # by absolute path: repository and object id
        self._links: set[str] = set()
        self._folders: dict[str, set[str]] = defaultdict(set)
        self._readers: dict[str, subprocess.Popen[bytes]] = {}
        self._working_folder = Path.cwd().as_posix()
        self._real_folders: dict[str, str] = {}
        self.repositories = {_repository_of(folder) for folder in {_nearest_folder(path) for path in paths}}
        self.ignored = {path for repository in self.repositories for path in _ignored_in(repository)}
        self.warnings: list[str] = []
        self._unlisted: dict[str, str] = {}  # for a submodule whose earlier files cannot be had, why
        self._commits: dict[str, str] = {}
        for repository in self.repositories:
            self._folders[repository] = set()
            if revision == "HEAD" and _git(repository, "rev-parse", "--verify", "--quiet", "HEAD").returncode:
                continue  # before the first commit
            _check_revision(repository, revision)
            if not (fork := _merge_base(repository, revision)):
                self.warnings.append(
                    f"this clone has no merge base of {revision} and HEAD, so the files are compared with {revision}"
                    " itself, and what it gained meanwhile looks undone; fetch more history (git fetch --unshallow)"
                )
            self._commits[repository] = fork or revision
            self._list(repository, fork or revision)

    def has_history(self, path: str) -> bool:
        real = self.real(path)
        return self._repository_with(real) is not None and not any(is_within(real, each) for each in self.ignored)

    def require_earlier_side(self, paths: Collection[str]) -> None:
        for submodule, problem in self._unlisted.items():
            if any(is_within(self.real(path), submodule) for path in paths):
                raise UserError(f"topics cannot be compared, since {problem}")

    def is_tracked(self, path: str) -> bool:
        """Whether the revision has the file, or Git has been told of it since."""
        repository = self._repository_with(real := self.real(path))
        return real in self._blobs or bool(repository and _git(repository, "ls-files", "--", real).stdout)

    def earlier_path(self, path: str) -> str:
        """Where the revision has a file that was renamed since; else the same path."""
        repository = self._repository_with(real := self.real(path))
        if real in self._blobs or repository not in self._commits:
            return path
        renamed = _git(repository, "diff", "-z", "--name-status", "-M", "--diff-filter=R", self._commits[repository])
        fields = [f"{repository}/{os.fsdecode(field)}" for field in renamed.stdout.split(b"\0")]
        return dict(zip(fields[2::3], fields[1::3], strict=True)).get(real, path)

    def changed_since(self, name: str, file: str, paths: Sequence[str]) -> bool:
        """Whether `paths` changed since `file` last gained this name, or another file gained or lost it from then on.

        A shallow clone cannot tell, and says yes.
        """
        repository = self._repository_with(real := self.real(file))
        if repository is None or _is_shallow(repository):
            return True
        base = self._commits[repository]
        gained = _git(repository, "log", "--format=%H %P", f"-S{name}", base, "--", real).stdout.decode().splitlines()
        if not gained:
            return True
        commit, *parents = gained[0].split()
        later = paths and _git(repository, "rev-list", "-1", f"{commit}..{base}", "--", *map(self.real, paths)).stdout
        since = f"{parents[0] if parents else commit}..{base}"
        return bool(later or _git(repository, "log", "-1", f"-S{name}", since, "--", f":(exclude){real}").stdout)

    def _repository_with(self, real: str) -> str | None:
        return next((repository for repository in self.repositories if is_within(real, repository)), None)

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
        folder, name = posixpath.split(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = self._resolved(folder)
        plain = f"{self._real_folders[folder]}/{name}"
        return plain if plain in self._blobs and plain not in self._links else self._resolved(path)

    def _resolved(self, path: str) -> str:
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
            elif self._repository_with(step):
                real = step
            else:  # the way to the repository may itself lead through links
                real = Path(os.path.realpath(step or "/")).as_posix().rstrip("/")
        return real

    def _list(self, repository: str, tree: str) -> None:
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
            if kind == b"commit":
                self._list_submodule(repository, path, object_id)

    def _list_submodule(self, repository: str, path: str, commit: bytes) -> None:
        """Without their earlier side, the topics in a submodule would all look new."""
        shown = os.path.relpath(path)
        if not Path(path, ".git").exists():
            if commit not in _git(repository, "ls-files", "--stage", "--", path).stdout:
                self.warnings.append(f"the submodule {shown} has changed, but is not checked out and was not audited")
        elif _git(path, "cat-file", "-e", commit.decode()).returncode:
            fetch = f"git -C {shlex.quote(shown)} fetch --unshallow"
            self._unlisted[path] = f"the submodule {shown} lacks the commit that the base has; fetch it ({fetch})"
            self.warnings.append(self._unlisted[path])
        else:
            self.ignored |= _ignored_in(path)
            self._list(path, commit.decode())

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


def _merge_base(repository: str, revision: str) -> str | None:
    result = _git(repository, "merge-base", revision, "HEAD")
    return result.stdout.decode().strip() if result.returncode == 0 else None


def _ignored_in(repository: str) -> set[str]:
    listing = _git(repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").stdout
    return {f"{repository}/{os.fsdecode(name).rstrip('/')}" for name in listing.split(b"\0") if name}


def _is_shallow(repository: str) -> bool:
    return _git(repository, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true"


def _nearest_folder(path: str) -> Path:
    """A path that was deleted since the revision still belongs to a repository."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would follow links)
    return next(folder for folder in (absolute, *absolute.parents) if os.path.isdir(folder))  # noqa: PTH112


def _repository_of(folder: Path) -> str:
    result = _git(str(folder), "rev-parse", "--show-toplevel")
    if result.returncode == 0:
        top = os.fsdecode(result.stdout.rstrip(b"\r\n"))
        if is_within(Path.cwd().as_posix(), top):
            return top
        # From outside a submodule, a revision is one of the repository that pins it.
        outer = _git(top, "rev-parse", "--show-superproject-working-tree").stdout.rstrip(b"\r\n")
        return _repository_of(Path(os.fsdecode(outer))) if outer else top
    if b"not a git repository" in result.stderr:
        raise UserError(f"--base needs Git history, but {folder} is not in a Git repository; audit a clone")
    raise UserError(f"Git cannot read the repository at {folder}: {_error_text(result)}")


def _check_revision(repository: str, revision: str) -> None:
    if revision[:1] != "-" and _git(repository, "rev-parse", "--verify", "--quiet", f"{revision}^{{tree}}").stdout:
        return
    if _is_shallow(repository):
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
