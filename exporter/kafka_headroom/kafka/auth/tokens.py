"""Bearer tokens for OAUTHBEARER: shared by every connection, and renewed before they expire."""

import base64
import json
import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kafka_headroom.errors import ClusterError

log = logging.getLogger(__name__)

# Clients log in again after 85% of a session (librdkafka: 80%), and must be given a new token by then.
_RENEW_AT = 0.7
_RETRY_SECONDS = 2


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    expires: float  # seconds since the epoch


class TokenError(ClusterError):
    """No token could be had. The message holds no secret."""


class TokenCache:
    def __init__(self, fetch: Callable[[], Token], extensions: Mapping[str, str]) -> None:
        self.extensions = extensions
        self._fetch = fetch
        self._lock = threading.Lock()
        self._token: Token | None = None
        self._problem = ""
        self._next_fetch = -math.inf  # on the monotonic clock

    def current(self) -> Token:
        """While the issuer is away, the last token serves until it expires."""
        with self._lock:
            if time.monotonic() >= self._next_fetch:
                self._renew()
            if self._token is None or (self._problem and self._token.expires <= time.time()):
                raise TokenError(self._problem)
            return self._token

    def renew_soon(self) -> None:
        """A broker refused the token, so the next login asks for another."""
        self._next_fetch = min(self._next_fetch, time.monotonic() + _RETRY_SECONDS)

    def _renew(self) -> None:
        try:
            self._token, self._problem = self._fetch(), ""
            self._next_fetch = time.monotonic() + _RENEW_AT * (self._token.expires - time.time())
        except TokenError as error:
            self._problem, self._next_fetch = str(error), time.monotonic() + _RETRY_SECONDS
            if self._token:
                log.warning("cannot renew the login token", extra={"error": self._problem})

    def for_kafka_python(self) -> object:
        from kafka.net.sasl.oauth import AbstractTokenProvider

        methods = {"token": lambda _: self.current().value, "extensions": lambda _: self.extensions}
        return type("TokenProvider", (AbstractTokenProvider,), methods)()

    def for_librdkafka(self, _config: str) -> tuple[str, float, str, dict[str, str]]:
        token = self.current()
        return token.value, token.expires, "kafka-headroom", dict(self.extensions)


def claims(token: str) -> Mapping[str, Any]:
    """A JWT's claims, unverified. Empty for an opaque token."""
    try:
        found = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    except (IndexError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
