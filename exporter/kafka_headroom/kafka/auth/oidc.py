"""Tokens from an OIDC issuer by client credentials, or from a file that something else keeps fresh."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus, unquote, urlencode, urlsplit

from kafka_headroom.kafka.auth import jaas
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.tls import TRUST_KEYS, Tls, read_trust
from kafka_headroom.kafka.auth.tokens import Token, TokenCache, TokenError, claims
from kafka_headroom.text.decoding import decode

URL = "sasl.oauthbearer.token.endpoint.url"
_ID, _SECRET, _SCOPE = "sasl.oauthbearer.client.id", "sasl.oauthbearer.client.secret", "sasl.oauthbearer.scope"
_EXTENSIONS = "sasl.oauthbearer.extensions"
KEYS = (URL, _ID, _SECRET, _SCOPE, _EXTENSIONS)
# The same settings as options of the login module: Kafka's own, then Strimzi's.
_OPTIONS = {
    "clientId": _ID,
    "clientSecret": _SECRET,
    "scope": _SCOPE,
    "oauth.client.id": _ID,
    "oauth.client.secret": _SECRET,
    "oauth.scope": _SCOPE,
    "oauth.token.endpoint.uri": URL,
}
_TIMEOUT_SECONDS = 5
_HEADERS = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
_UNSTATED_LIFETIME = 300
_TOKEN = re.compile(r"[\w.~+/-]+=*", re.ASCII)
_STANDARD_ERRORS = (
    *("invalid_request", "invalid_client", "invalid_grant", "invalid_scope"),
    *("unauthorized_client", "unsupported_grant_type", "access_denied"),
)


def oidc_tokens(properties: Properties, login: jaas.Jaas) -> TokenCache:
    login.allow_only(properties, _OPTIONS, prefix="extension_")
    values = {_OPTIONS[name]: value for name, value in login.options.items() if name in _OPTIONS}
    values |= {key: properties.text(key) for key in properties.given(*KEYS)}
    extensions = _extensions(properties, login)
    url = values.get(URL, "")
    if url.startswith("file:"):
        path = Path(unquote(url.removeprefix("file:").removeprefix("//")))
        text = decode(properties.read(URL, path)).strip()
        return TokenCache(lambda: _token(text, None, str(path)), extensions)
    if not re.fullmatch(
        r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(:(\d{1,4}|[1-5]\d{4}|6[0-5]\d{3}))?([/?][!-~]*)?", url, re.ASCII
    ):
        raise properties.error(URL, "OAUTHBEARER needs the issuer's token URL: https://HOST/PATH, or file:///PATH")
    for key in (_ID, _SECRET):
        if not values.get(key):
            raise properties.error(key, f"is needed to ask for a token (in {jaas.KEY}: clientId and clientSecret)")
    encode = quote_plus if properties.text("sasl.oauthbearer.header.urlencode").lower() == "true" else str
    own_trust = read_trust(properties, "https.ca.location", "https.ca.pem")
    issuer = _Issuer(
        url=url,
        credentials=f"{encode(values[_ID])}:{encode(values[_SECRET])}",
        scope=values.get(_SCOPE, ""),
        trusted=own_trust or read_trust(properties, *TRUST_KEYS),
        trusts_system=not own_trust,
    )
    return TokenCache(issuer.fetch, extensions)


def _extensions(properties: Properties, login: jaas.Jaas) -> dict[str, str]:
    found = {name.removeprefix("extension_"): v for name, v in login.options.items() if name.startswith("extension_")}
    for item in filter(None, properties.text(_EXTENSIONS).split(",")):
        name, _, value = item.partition("=")
        found[name.strip()] = value.strip()
    if not all(re.fullmatch("[A-Za-z]+", name) and re.fullmatch("[ -~]+", value) for name, value in found.items()):
        raise properties.error(_EXTENSIONS, "expected name=value pairs between commas, with only letters in a name")
    return found


def _token(value: object, lifetime: object, source: str) -> Token:
    if not isinstance(value, str) or not _TOKEN.fullmatch(value):
        raise TokenError(f"{source} gave no access token; check {URL}")
    if re.fullmatch(r"[1-9]\d{0,9}(\.\d+)?", str(lifetime)):  # unlike `exp`, it holds on a wrong clock
        return Token(value, time.time() + float(str(lifetime)))
    expires = claims(value).get("exp")
    return Token(value, expires if isinstance(expires, int | float) else time.time() + _UNSTATED_LIFETIME)


@dataclass(frozen=True)
class _Issuer:
    url: str = field(repr=False)
    credentials: str = field(repr=False)
    scope: str
    trusted: str = field(repr=False)
    trusts_system: bool

    def fetch(self) -> Token:
        source = f"the token endpoint at {urlsplit(self.url).netloc}"
        status, reply = self._post(source)
        if status == 200:
            return _token(reply.get("access_token"), reply.get("expires_in"), source)
        # Only the standard codes are repeated, since an issuer's own words may quote the secret.
        answer = f"HTTP {status}" + (f", {reply['error']}" if reply.get("error") in _STANDARD_ERRORS else "")
        if status in (400, 401, 403):
            raise TokenError(f"{source} refused the login ({answer}); check the client id, client secret and scope")
        raise TokenError(f"{source} answered {answer}; check {URL}")

    def _post(self, source: str) -> tuple[int, Mapping[str, Any]]:
        from kafka_headroom.http_client import RequestError, basic_auth, request

        context = Tls(trusted=self.trusted).context
        if self.trusts_system:
            context.load_default_certs()
        form = urlencode({"grant_type": "client_credentials"} | ({"scope": self.scope} if self.scope else {}))
        headers = {**_HEADERS, "Authorization": basic_auth(self.credentials)}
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


def _describe(error: BaseException) -> str:
    if message := getattr(error, "verify_message", None):
        return f"its certificate is not trusted ({message}); set https.ca.location to its CA"
    return str(getattr(error, "strerror", None) or type(error).__name__)
