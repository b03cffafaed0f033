"""The state directory: one writer at a time, and a damaged file is never thrown away."""

import fcntl
import itertools
import os
from contextlib import suppress
from pathlib import Path

from kafka_headroom.errors import UserError


class DirectoryLock:
    """The kernel releases it however the process ends, so it is never stale."""

    def __init__(self, directory: Path) -> None:
        self._path = directory / "lock"
        self._descriptor: int | None = None

    def hold(self) -> None:
        """Cheap when held already. Raises UserError if another process has it, and OSError if the disk refuses."""
        with suppress(FileNotFoundError):
            if self._descriptor is not None and os.path.samestat(os.fstat(self._descriptor), self._path.stat()):
                return
        self.release()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if not isinstance(error, BlockingIOError):
                raise
            raise UserError(
                f"the state directory {self._path.parent} is in use by another kafka-headroom; "
                "stop that one, or give each its own --state-dir"
            ) from None
        self._descriptor = descriptor

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def set_aside(path: Path) -> Path:
    """Rename a database, and its journal if it has one, to a name that is free."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    path.rename(kept)
    with suppress(FileNotFoundError):
        Path(f"{path}-journal").rename(f"{kept}-journal")
    return kept
