"""Asking a running `serve`. The URL may hold a password, so it is shown only without its user."""

import json
import ssl
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from pydantic import SecretStr

from kafka_headroom.errors import UserError
from kafka_headroom.http_client import RequestError, basic_auth, request
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.text.printable import printable

_MAX_REDIRECTS = 10
_NOT_OURS = "did not answer as kafka-headroom does; is that the address of `serve`?"
_BY_STATUS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "wants a valid user and password; put them in KAFKA_HEADROOM_URL as USER:PASSWORD@HOST",
    HTTPStatus.FORBIDDEN: "refused access; it may want a client certificate, which --url cannot present",
    HTTPStatus.SERVICE_UNAVAILABLE: "is not ready; try again when its first poll has finished",
}


def fetch(
    url: SecretStr, resource: str, list_key: str, timeout: float, parameters: Mapping[str, object] | None = None
) -> dict[str, Any]:
    """The JSON of /api/v1/<resource>, which must hold a list under `list_key`."""
    address, headers = _address_and_headers(url.get_secret_value(), f"/api/v1/{resource}")
    query = urlencode(
        {name: value for name, value in (parameters or {}).items() if value is not None}, errors="replace"
    )
    try:
        status, body = request(
            f"{address}?{query}" if query else address, headers=headers, timeout=timeout, redirects=_MAX_REDIRECTS
        )
        document = json.loads(body) if status == HTTPStatus.OK or (query and status == HTTPStatus.BAD_REQUEST) else None
    except RequestError as error:
        problem = _connection_problem(error.cause)
    except ValueError:
        problem = _NOT_OURS
    else:
        if status == HTTPStatus.BAD_REQUEST and isinstance(document, dict) and "error" in document:
            problem = f"says: {printable(str(document['error']))}"
        elif status != HTTPStatus.OK:
            problem = _BY_STATUS.get(status, f"answered with HTTP status {status}; is that the address of `serve`?")
        elif not isinstance(document, dict) or not isinstance(document.get(list_key), list):
            problem = _NOT_OURS
        elif document.get("schema") != SCHEMA:
            problem = "answers in another version's format; use the same release on both sides"
        else:
            return document
    raise UserError(f"{address} {problem}")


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
