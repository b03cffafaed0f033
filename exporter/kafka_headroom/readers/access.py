"""Getting a source's text, from a file or over HTTP. A URL may hold a secret, so only its host is ever shown."""

import ssl
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kafka_headroom.http_client import RequestError, basic_auth, request
from kafka_headroom.model.reader import SourceError
from kafka_headroom.text.decoding import decode

MAX_BYTES = 64 << 20


class StatusError(SourceError):
    def __init__(self, host: str, status: int) -> None:
        refused = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        super().__init__(f"{host} answered HTTP {status}" + ("; check the user and the password" if refused else ""))
        self.status = status


def read_file(path: Path, skipping: bytes = b"") -> str:
    try:
        with path.open("rb") as file:
            return _text(file.read(MAX_BYTES + 1).removeprefix(skipping), str(path))
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None


@dataclass(frozen=True)
class Endpoint:
    """Its files are read for each request, so that they can be replaced while we run."""

    url: str = field(repr=False)
    timeout: float
    password_file: Path | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def get(self, path: str = "") -> str:
        parts, headers = urlsplit(self.url), {"Accept": "application/json"}
        if parts.username:
            password = read_file(self.password_file).strip() if self.password_file else unquote(parts.password or "")
            headers["Authorization"] = basic_auth(f"{unquote(parts.username)}:{password}")
        url = parts._replace(netloc=self.host, path=parts.path.rstrip("/") + path if path else parts.path).geturl()
        tls = self._tls() if parts.scheme == "https" else None
        try:
            status, body = request(url, headers=headers, timeout=self.timeout, tls=tls, max_bytes=MAX_BYTES + 1)
        except RequestError as error:
            raise SourceError(f"cannot reach {self.host}: {_describe(error.cause)}") from None
        if status != HTTPStatus.OK:
            raise StatusError(self.host, status)
        return _text(body, self.host)

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cadata=read_file(self.ca_file) if self.ca_file else None)
        except (ssl.SSLError, TypeError, ValueError):
            raise SourceError(f"{self.ca_file} holds no certificate in PEM") from None
        try:
            if self.cert_file:
                context.load_cert_chain(self.cert_file, self.key_file, password="")  # or OpenSSL would prompt
        except OSError:
            raise SourceError(
                f"cannot load {self.cert_file} and its key; both must be PEM, without a password"
            ) from None
        return context


def _text(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise SourceError(f"{source} gave more than {MAX_BYTES >> 20} MiB")
    return decode(data)


def _describe(error: BaseException) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted ({error.verify_message}); name its CA in `ca_file`"
        case ssl.SSLError():
            return f"the TLS handshake failed ({error.reason})"
        case TimeoutError():
            return "it did not answer in time"
    return str(getattr(error, "strerror", None) or "it did not answer in HTTP")
