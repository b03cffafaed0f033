"""The files that the security settings were read from, so that a rotation is noticed."""

import hashlib
from pathlib import Path

_MAX_BYTES = 16 << 20


class WatchedFiles:
    def __init__(self) -> None:
        self._digests: dict[Path, bytes | None] = {}
        self._streams: dict[Path, bytes] = {}

    def read(self, path: Path) -> bytes:
        """Raises OSError."""
        if path in self._streams:
            return self._streams[path]
        self._digests[path] = None
        data = _read(path)
        if path.is_file():
            self._digests[path] = hashlib.sha256(data).digest()
        else:  # a pipe, as from `--client-config <(vault ...)`, can be read only once
            del self._digests[path]
            self._streams[path] = data
        return data

    def changed(self) -> bool:
        return any(_digest(path) != digest for path, digest in self._digests.items())

    def forget(self) -> None:
        self._digests.clear()


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except ValueError:
        raise OSError(0, "not a file name") from None
    if len(data) > _MAX_BYTES:
        raise OSError(0, "too large for a settings, secret or certificate file")
    return data


def _digest(path: Path) -> bytes | None:
    try:
        return hashlib.sha256(_read(path)).digest()
    except OSError:
        return None
