"""Asking a running `serve`. The URL may hold a password, so it is shown only without its user."""

import json
import ssl
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import unquote, urlencode, urlsplit

from kafka_headroom.config.load import flag_name
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.http_client import RequestError, basic_auth, request
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.text.printable import printable

_MAX_REDIRECTS = 10
_NOT_OURS = "did not answer as kafka-headroom does; is that the address of `serve`?"
_BY_STATUS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "wants a valid user and password; put them in KAFKA_HEADROOM_URL as USER:PASSWORD@HOST",
    HTTPStatus.FORBIDDEN: "refused access; it may want a client certificate, which --url cannot present",
    HTTPStatus.NOT_FOUND: "answered with HTTP status 404; is that the address of `serve`, and of this release?",
    HTTPStatus.SERVICE_UNAVAILABLE: "is not ready; try again when its first poll has finished",
}
_OTHER_FORMAT = "answers in another version's format; use the same release on both sides"
_RETRY_SECONDS = 1

Answer = TypeVar("Answer")


def fetch(
    settings: Settings, resource: str, list_key: str, parameters: Mapping[str, object] | None = None
) -> dict[str, Any]:
    """The JSON of /api/v1/<resource>, which must hold a list under `list_key`."""
    assert settings.url
    address, headers = _address_and_headers(settings.url.get_secret_value(), f"/api/v1/{resource}")
    document = _document(address, _query(settings, parameters or {}), headers, settings.timeout)
    if not isinstance(document.get(list_key), list):
        raise UserError(f"{address} {_NOT_OURS}")
    if document.get("schema") != SCHEMA:
        raise UserError(f"{address} {_OTHER_FORMAT}")
    return document


def ask(settings: Settings, resource: str, question: Mapping[str, object], kind: type[Answer]) -> Answer:
    """One of the product's own objects; see report/transfer.py."""
    from kafka_headroom.report.transfer import PREFIX, unpacked

    assert settings.url
    address, headers = _address_and_headers(settings.url.get_secret_value(), f"{PREFIX}/{resource}")
    query = _query(settings, {"q": json.dumps(question, separators=(",", ":"))} if question else {})
    try:
        return unpacked(kind, _document(address, query, headers, settings.timeout))
    except ValueError:
        raise UserError(f"{address} {_OTHER_FORMAT}") from None


def refuse_group_filters(settings: Settings) -> None:
    for key in ("groups", "exclude_groups", "expect_groups"):
        if getattr(settings, key):
            raise UserError(f"with --url the exporter chooses the groups; leave out {flag_name(key)}")


def _query(settings: Settings, parameters: Mapping[str, object]) -> str:
    given = {**parameters, "cluster": settings.cluster}
    return urlencode({name: value for name, value in given.items() if value is not None}, errors="replace")


def _document(address: str, query: str, headers: Mapping[str, str], timeout: float) -> dict[str, Any]:
    """An exporter that is busy is asked again, for as long as the timeout allows."""
    target, deadline = f"{address}?{query}" if query else address, time.monotonic() + timeout
    try:
        while True:
            status, reply = request(target, headers=headers, timeout=timeout, redirects=_MAX_REDIRECTS)
            if status != HTTPStatus.TOO_MANY_REQUESTS or time.monotonic() + _RETRY_SECONDS > deadline:
                break
            time.sleep(_RETRY_SECONDS)
    except RequestError as error:
        raise ClusterError(f"{address} {_connection_problem(error.cause)}") from None
    try:
        document = json.loads(reply)
    except ValueError:
        document = None
    if status == HTTPStatus.OK:
        if isinstance(document, dict):
            return document
        problem = _NOT_OURS
    elif isinstance(document, dict) and document.get("schema") == SCHEMA and "error" in document:
        unready = status == HTTPStatus.SERVICE_UNAVAILABLE
        problem = f"{'is not ready' if unready else 'says'}: {printable(str(document['error']))}"
    else:
        problem = _BY_STATUS.get(status, f"answered with HTTP status {status}; is that the address of `serve`?")
    raise ClusterError(f"{address} {problem}")


def _address_and_headers(url: str, path: str) -> tuple[str, dict[str, str]]:
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        # A password with a raw / ? or # would end up in the path, and from there in messages.
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        sound = sound and "@" not in parts.path + parts.query + parts.fragment
    except ValueError:
        sound = False
    if not sound:
        raise UserError(
            "--url: write it as http[s]://[USER:PASSWORD@]HOST:PORT, with any / ? # in the password %-encoded"
        )
    prefix = parts.path.rstrip("/").removesuffix(path).removesuffix("/metrics")
    address = parts.netloc.rpartition("@")[2]
    headers = {"Accept-Encoding": "gzip"}
    if parts.username:
        headers["Authorization"] = basic_auth(f"{unquote(parts.username)}:{unquote(parts.password or '')}")
    return f"{parts.scheme}://{address}{prefix}{path}", headers


def _connection_problem(error: object) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"has a certificate that is not trusted ({error.verify_message}); name its CA in SSL_CERT_FILE"
        case ssl.SSLError():
            return f"failed the TLS handshake ({error.reason}); does it serve plain http://?"
        case TimeoutError():
            return "did not answer in time; check the address, or raise --timeout"
        case ConnectionResetError():
            return "closed the connection; does it serve https://?"
        case OSError(strerror=str(reason)):
            return f"cannot be reached ({reason}); is `serve` running there?"
    return _NOT_OURS
