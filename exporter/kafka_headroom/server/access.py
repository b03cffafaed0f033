"""Who may ask the HTTP server, by a web config that is read again whenever it or its certificates change."""

import base64
import hashlib
import logging
import math
import os
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kafka_headroom.errors import UserError
from kafka_headroom.server.web_config import WebConfig, read_web_config

log = logging.getLogger(__name__)

_BCRYPT_BYTES = 72  # bcrypt reads no further
_MAX_REMEMBERED = 100
_RETRY_SECONDS = 1


class Access:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._config = read_web_config(path) if path else WebConfig()
        self._stamps = _stamps(self._config.files)
        self._retry_at = math.inf
        self.uses_tls = self._config.tls is not None
        if path and not (self.uses_tls or self._config.users):
            log.warning("the web config sets neither TLS nor users, so anyone can ask", extra={"path": str(path)})
        self._reloading, self._hashing = threading.Lock(), threading.Lock()
        self._salt = os.urandom(16)
        self._accepted: set[bytes] = set()

    def current(self) -> WebConfig:
        """A change that cannot be used, such as a certificate whose key is yet to come, leaves the last good one."""
        if self._path is None:
            return self._config
        with self._reloading:
            if (stamps := _stamps(self._config.files)) != self._stamps or time.monotonic() >= self._retry_at:
                self._stamps, self._retry_at = stamps, math.inf
                try:
                    self._config = self._reread(self._path)
                    log.info("read the web config again", extra={"path": str(self._path)})
                except UserError as error:
                    self._retry_at = time.monotonic() + _RETRY_SECONDS  # it may name a file that is yet to come
                    log.warning("keeping the previous web config", extra={"error": str(error)})
            return self._config

    def _reread(self, path: Path) -> WebConfig:
        config = read_web_config(path)
        if (config.tls is not None) != self.uses_tls:
            raise UserError(f"{path}: turning TLS on or off needs a restart")
        # A file that is being rewritten is cut short for a moment, and that must not open the door.
        if (self._config.users and not config.users) or self._config.requires_certificate > config.requires_certificate:
            raise UserError(f"{path}: no longer asking for a password or a client certificate needs a restart")
        return config

    def accepts_certificate(self, certificate: Mapping[str, Any] | None) -> bool:
        """The handshake has already refused a certificate that the client CA did not sign."""
        config = self.current()
        if not certificate:
            return not (config.requires_certificate or config.allowed_names)
        names = {name for _, name in certificate.get("subjectAltName", ())}
        return not config.allowed_names or bool(names & config.allowed_names)

    def accepts_login(self, authorization: str) -> bool:
        users = self.current().users
        if not users:
            return True
        scheme, _, encoded = authorization.partition(" ")
        try:
            name, _, password = base64.b64decode(encoded.strip(), validate=True).partition(b":")
        except ValueError:
            return False
        if scheme.lower() != "basic":
            return False
        hashed = users.get(name.decode(errors="replace"))
        # An unknown user costs the same time as a known one.
        return self._matches(password, hashed or next(iter(users.values()))) and hashed is not None

    def _matches(self, password: bytes, hashed: bytes) -> bool:
        """bcrypt is slow on purpose: wrong guesses queue for one core, and a password once accepted skips the queue."""
        import bcrypt

        digest = hashlib.blake2b(hashed + password, key=self._salt).digest()
        if digest in self._accepted:
            return True
        if not self._hashing.acquire(timeout=5):
            return False
        try:
            if not bcrypt.checkpw(password[:_BCRYPT_BYTES], hashed):
                return False
            if len(self._accepted) >= _MAX_REMEMBERED:
                self._accepted.clear()
            self._accepted.add(digest)
            return True
        finally:
            self._hashing.release()


def _stamps(files: tuple[Path, ...]) -> list[tuple[int, int, int] | None]:
    return [_stamp(path) for path in files]


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns, status.st_size
