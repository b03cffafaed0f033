"""One request to an OAuth token endpoint."""

import json
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from kafka_headroom.kafka.auth.tls import Tls
from kafka_headroom.kafka.auth.tokens import Token, TokenError, claims

URL = "sasl.oauthbearer.token.endpoint.url"
_TIMEOUT_SECONDS = 5
_UNSTATED_LIFETIME = 300
_TOKEN = re.compile(r"[\w.~+/-]+=*", re.ASCII)
_STANDARD_ERRORS = (
    *("invalid_request", "invalid_client", "invalid_grant", "invalid_scope"),
    *("unauthorized_client", "unsupported_grant_type", "access_denied"),
)


@dataclass(frozen=True)
class Grant:
    form: Callable[[], Mapping[str, str]] = field(repr=False)  # made for each request, since an assertion expires
    credentials: str | None = field(repr=False)  # ID:SECRET
    rests_on: str  # what to check after a refusal


@dataclass(frozen=True)
class Issuer:
    url: str = field(repr=False)
    grant: Grant
    tls: Tls
    trusts_system: bool
    asks_for_json: bool

    def fetch(self) -> Token:
        source = f"the token endpoint at {urlsplit(self.url).netloc}"
        status, reply = self._post(source)
        if status == 200:
            return checked_token(reply.get("access_token"), reply.get("expires_in"), source, URL)
        # Only the standard codes are repeated, since an issuer's own words may quote the secret.
        answer = f"HTTP {status}" + (f", {reply['error']}" if reply.get("error") in _STANDARD_ERRORS else "")
        if status in (400, 401, 403):
            raise TokenError(f"{source} refused the login ({answer}); check {self.grant.rests_on} and scope")
        raise TokenError(f"{source} answered {answer}; check {URL}")

    def _post(self, source: str) -> tuple[int, Mapping[str, Any]]:
        from kafka_headroom.http_client import RequestError, basic_auth, request

        context = replace(self.tls).context  # a new one, which reads the system's CAs as they are now
        if self.trusts_system:
            context.load_default_certs()
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        if self.asks_for_json:
            headers["Accept"] = "application/json"
        if self.grant.credentials:
            headers["Authorization"] = basic_auth(self.grant.credentials)
        form = urlencode({name: value for name, value in self.grant.form().items() if value})
        try:
            status, body = request(
                self.url, body=form, headers=headers, tls=context, timeout=_TIMEOUT_SECONDS, max_bytes=1 << 20
            )
        except RequestError as error:
            raise TokenError(f"cannot reach {source}: {_describe(error.cause)}") from None
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        return status, reply if isinstance(reply, dict) else {}


def checked_token(value: object, lifetime: object, source: str, setting: str) -> Token:
    if not isinstance(value, str) or not _TOKEN.fullmatch(value):
        raise TokenError(f"{source} gave no access token; check {setting}")
    if re.fullmatch(r"[1-9]\d{0,9}(\.\d+)?", str(lifetime)):  # unlike `exp`, it holds on a wrong clock
        return Token(value, time.time() + float(str(lifetime)))
    expires = claims(value).get("exp")
    return Token(value, expires if isinstance(expires, int | float) else time.time() + _UNSTATED_LIFETIME)


def _describe(error: BaseException) -> str:
    if message := getattr(error, "verify_message", None):
        fix = "set https.ca.location (or oauth.ssl.truststore.location) to its CA"
        return f"its certificate is not trusted ({message}); {fix}"
    return str(getattr(error, "strerror", None) or type(error).__name__)
