"""Where OAUTHBEARER's tokens come from: an issuer and the grant to ask it with, or a file that is kept fresh."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote_plus, unquote

from kafka_headroom.kafka.auth import assertions, jaas
from kafka_headroom.kafka.auth.issuer import URL, Grant, Issuer, checked_token
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.tls import TRUST_KEYS, Tls, read_trust
from kafka_headroom.kafka.auth.tokens import Token, TokenCache
from kafka_headroom.text.decoding import decode

_ID, _SECRET, _SCOPE = "sasl.oauthbearer.client.id", "sasl.oauthbearer.client.secret", "sasl.oauthbearer.scope"
_EXTENSIONS, _GRANT_TYPE = "sasl.oauthbearer.extensions", "sasl.oauthbearer.grant.type"
KEYS = (URL, _ID, _SECRET, _SCOPE, _EXTENSIONS, *assertions.KEYS)
_ACCESS_TOKEN, _REFRESH_TOKEN = "oauth.access.token", "oauth.refresh.token"
_USER, _PASSWORD = "oauth.password.grant.username", "oauth.password.grant.password"
_HOST_NAMES = "oauth.ssl.endpoint.identification.algorithm"
_ISSUER_TRUST = (
    "https.ca.location",
    "https.ca.pem",
    "oauth.ssl.truststore.location",
    "oauth.ssl.truststore.certificates",
)
_ISSUER_TLS = (*_ISSUER_TRUST[2:], "oauth.ssl.truststore.password", _HOST_NAMES)
_STRIMZI_ONLY = (
    *(_ACCESS_TOKEN, f"{_ACCESS_TOKEN}.location", _REFRESH_TOKEN, f"{_REFRESH_TOKEN}.location", _USER, _PASSWORD),
    *(assertions.TEXT, "oauth.client.assertion.type", "oauth.client.credentials.grant.type", "oauth.audience"),
    *("oauth.include.accept.header", *_ISSUER_TLS),
)
# The options of the login module, and the setting that each stands for: Kafka's own, then Strimzi's.
_OPTIONS = {
    "clientId": _ID,
    "clientSecret": _SECRET,
    "scope": _SCOPE,
    **{name.removeprefix("oauth."): name for name in _ISSUER_TLS},
    "oauth.client.id": _ID,
    "oauth.client.secret": _SECRET,
    "oauth.scope": _SCOPE,
    "oauth.token.endpoint.uri": URL,
    "oauth.client.assertion.location": assertions.FILE,
    **{name: name for name in _STRIMZI_ONLY},
}
_EXTENSION_PREFIXES = ("extension_", "oauth.sasl.extension.")
# They change neither who we are nor whom we trust.
_HARMLESS_PREFIXES = (
    *(
        "oauth.connect.timeout.",
        "oauth.read.timeout.",
        "oauth.http.retr",
        "oauth.username.",
        "oauth.fallback.username.",
    ),
    *("oauth.access.token.is.jwt", "oauth.max.token.expiry.", "oauth.enable.metrics", "oauth.config.id"),
    *("oauth.ssl.truststore.type", "oauth.ssl.secure.random.", "ssl.truststore.type", "ssl.protocol"),
)
_CLIENT_CREDENTIALS, _JWT_BEARER = "client_credentials", "urn:ietf:params:oauth:grant-type:jwt-bearer"
_JWT_ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


def oidc_tokens(properties: Properties, login: jaas.Jaas) -> TokenCache:
    login.allow_only(properties, _OPTIONS, prefixes=_EXTENSION_PREFIXES + _HARMLESS_PREFIXES)
    properties = properties.with_options(jaas.KEY, login.options, _OPTIONS)
    properties.choice("sasl.oauthbearer.method", ("oidc", "default"), "oidc")
    if properties.text(metadata := "sasl.oauthbearer.metadata.authentication.type").lower() not in ("", "none"):
        raise properties.error(metadata, f"a cloud's metadata service is not supported; give {URL} and a client")
    return TokenCache(_given_token(properties) or _issuer(properties).fetch, _extensions(properties, login))


def _given_token(properties: Properties) -> Callable[[], Token] | None:
    if text := _text_or_file(properties, _ACCESS_TOKEN):
        return lambda: checked_token(text, None, jaas.KEY, _ACCESS_TOKEN)
    if (url := properties.text(URL)).startswith("file:"):
        path = Path(unquote(url.removeprefix("file:").removeprefix("//")))
        in_file = decode(properties.read(URL, path)).strip()
        return lambda: checked_token(in_file, None, str(path), URL)
    return None


def _text_or_file(properties: Properties, key: str) -> str:
    given = properties.given(f"{key}.location", key)
    return properties.secret(given[0], is_file=given[0] != key) if given else ""


def _issuer(properties: Properties) -> Issuer:
    url = properties.text(URL)
    if not re.fullmatch(
        r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(:(\d{1,4}|[1-5]\d{4}|6[0-5]\d{3}))?([/?][!-~]*)?", url, re.ASCII
    ):
        raise properties.error(URL, "OAUTHBEARER needs the issuer's token URL: https://HOST/PATH, or file:///PATH")
    own_trust = read_trust(properties, *_ISSUER_TRUST)
    tls = Tls(own_trust or read_trust(properties, *TRUST_KEYS), verifies_host_names=properties.raw(_HOST_NAMES) != "")
    asks_for_json = properties.text("oauth.include.accept.header").lower() != "false"
    return Issuer(url, _grant(properties), tls, trusts_system=not own_trust, asks_for_json=asks_for_json)


def _grant(properties: Properties) -> Grant:
    assertion = assertions.read_assertion(properties)
    form = {"scope": properties.text(_SCOPE), "audience": properties.text("oauth.audience")}
    by_type = properties.choice(_GRANT_TYPE, (_CLIENT_CREDENTIALS, _JWT_BEARER), _CLIENT_CREDENTIALS) == _JWT_BEARER
    if by_type or properties.text("sasl.oauthbearer.jwt.retriever.class").endswith("JwtBearerJwtRetriever"):
        if not assertion:
            raise properties.error(_GRANT_TYPE, f"the jwt-bearer grant needs an assertion; {assertions.NEEDED}")
        return Grant(lambda: {"grant_type": _JWT_BEARER, "assertion": assertion(), **form}, None, "the assertion")

    own, rests_on = _owners_grant(properties)
    form |= own or {"grant_type": properties.text("oauth.client.credentials.grant.type") or _CLIENT_CREDENTIALS}
    client, secret = properties.text(_ID), properties.text(_SECRET)
    if assertion:
        kind = properties.text("oauth.client.assertion.type") or _JWT_ASSERTION
        form |= {"client_id": client, "client_assertion_type": kind}
        return Grant(lambda: {**form, "client_assertion": assertion()}, None, f"the {rests_on}client id, assertion")
    if not client or not (secret or own):
        missing = _SECRET if client else _ID
        raise properties.error(missing, f"is needed to ask for a token (in {jaas.KEY}: clientId and clientSecret)")
    if not secret:
        return Grant(lambda: {**form, "client_id": client}, None, f"the {rests_on}client id")
    encode = quote_plus if properties.text("sasl.oauthbearer.header.urlencode").lower() == "true" else str
    return Grant(lambda: form, f"{encode(client)}:{encode(secret)}", f"the {rests_on}client id, client secret")


def _owners_grant(properties: Properties) -> tuple[dict[str, str], str]:
    """The fields of a grant on behalf of a user, if there is one, and their name in a message."""
    if token := _text_or_file(properties, _REFRESH_TOKEN):
        return {"grant_type": "refresh_token", "refresh_token": token}, "refresh token, "
    if not (given := properties.given(_USER, _PASSWORD)):
        return {}, ""
    if len(given) < 2:
        raise properties.error(given[0], f"the password grant needs both {_USER} and {_PASSWORD}")
    form = {"grant_type": "password", "username": properties.text(_USER), "password": properties.text(_PASSWORD)}
    return form, "user name, password, "


def _extensions(properties: Properties, login: jaas.Jaas) -> dict[str, str]:
    found = {
        name.removeprefix(prefix): value
        for prefix in _EXTENSION_PREFIXES
        for name, value in login.options.items()
        if name.startswith(prefix)
    }
    for item in filter(None, properties.text(_EXTENSIONS).split(",")):
        name, _, value = item.partition("=")
        found[name.strip()] = value.strip()
    if not all(re.fullmatch("[A-Za-z]+", name) and re.fullmatch("[ -~]+", value) for name, value in found.items()):
        raise properties.error(_EXTENSIONS, "expected name=value pairs between commas, with only letters in a name")
    return found
