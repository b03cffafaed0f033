"""An HTTP server that idle or slow clients cannot block. It knows no routes but the two that probes need open."""

import errno
import logging
import math
import re
import resource
import socket
import socketserver
import ssl
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from kafka_headroom.errors import UserError
from kafka_headroom.server.access import Access
from kafka_headroom.server.connections import Connections

log = logging.getLogger(__name__)

_METHODS = ("GET", "HEAD", "POST")
MAX_BODY_BYTES = 64 * 1024
PROBE_PATHS = frozenset({"/healthz", "/readyz"})  # the kubelet has neither a password nor a certificate


@dataclass(frozen=True)
class Request:
    method: str  # GET or POST; a HEAD arrives as GET, and the body of its response is dropped
    path: str  # percent-decoded
    query: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""


@dataclass(frozen=True)
class Response:
    status: int = 200
    body: bytes = b""
    content_type: str = "text/plain; charset=utf-8"
    headers: Mapping[str, str] = field(default_factory=dict)
    stream: Iterable[bytes] | None = None  # in place of the body


@dataclass(frozen=True)
class Limits:
    connections: int = 128
    request_seconds: float = 10  # for the TLS handshake and the whole request
    response_seconds: float = 120
    idle_seconds: float = 120  # between requests; longer than a scrape interval


Handler = Callable[[Request], Response]


class HttpServer:
    """Binds when made, so that a busy port or a bad web config fails before any other work starts."""

    def __init__(self, listen: str, handler: Handler, web_config: Path | None = None, limits: Limits | None = None):
        host, port = _split_listen(listen)
        access = Access(web_config)
        try:
            self._server = _Server(host, port, handler, access, limits or Limits())
        except (OSError, UnicodeError) as error:
            raise UserError(f"cannot listen on {listen}: {_bind_problem(error)}") from None
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.2,), name="http", daemon=True)
        shown = f"[{host}]" if ":" in host else host or "0.0.0.0"
        self.url = f"{'https' if access.uses_tls else 'http'}://{shown}:{self._server.server_address[1]}"

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        if self._thread.is_alive():
            self._server.shutdown()
        self._server.server_close()
        self._server.connections.close_due(math.inf)


def _split_listen(listen: str) -> tuple[str, int]:
    match = re.fullmatch(r"(?:\[([^\]]+)\]|([^:/\s]*)):([0-9]{1,5})", listen.strip())
    if not match or int(match[3]) > 65535:
        raise UserError(f"cannot listen on {listen!r}: write HOST:PORT, such as 127.0.0.1:9797, [::1]:9797 or :9797")
    return match[1] or match[2], int(match[3])


def _descriptors_to_spare() -> int:
    """Most are left for the brokers and the state, so that idle clients cannot stop a poll."""
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if allowed == resource.RLIM_INFINITY else max(4, allowed // 4)


def _bind_problem(error: OSError | UnicodeError) -> str:
    if isinstance(error, socket.gaierror | UnicodeError) or error.errno == errno.EADDRNOTAVAIL:
        return "that is not an address of this machine; choose another with --listen"
    if error.errno == errno.EADDRINUSE:
        return "the port is already in use; stop what holds it, or choose another with --listen"
    return f"{error.strerror}; choose another address with --listen"


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, host: str, port: int, handler: Handler, access: Access, limits: Limits) -> None:
        self.handler, self.access, self.limits = handler, access, limits
        self.connections = Connections(min(limits.connections, _descriptors_to_spare()))
        if not host:
            host = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Exchange)

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        super().server_bind()

    def get_request(self) -> tuple[socket.socket, Any]:
        try:
            connection, peer = super().get_request()
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):  # the client stays in the queue, and this would spin
                self.connections.make_room()
                time.sleep(0.02)
            raise
        if context := self.access.current().tls:
            # Shaking hands here, in the accepting thread, would let one silent client block all others.
            connection = context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self.connections.admit(connection, self.limits.request_seconds)
        return connection, peer

    def service_actions(self) -> None:
        self.connections.close_due(time.monotonic())

    def shutdown_request(self, request: Any) -> None:
        self.connections.forget(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        error = sys.exception()
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            log.warning("a TLS connection from a client failed", extra={"reason": error.reason})
        elif not isinstance(error, OSError):
            log.error("an HTTP connection failed", exc_info=error)


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"  # so that even a garbled request gets a status line
    error_content_type = "text/plain; charset=utf-8"
    error_message_format = "%(code)d %(explain)s\n"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        connections, limits = self.server.connections, self.server.limits
        self.handle_one_request()
        while not self.close_connection:
            connections.allow(self.connection, limits.idle_seconds, answering=False)
            if not self.rfile.peek(1):  # type: ignore[attr-defined]
                return
            connections.allow(self.connection, limits.request_seconds, answering=False)
            self.handle_one_request()

    def version_string(self) -> str:
        return "kafka-headroom"

    def log_message(self, *_: Any, **__: Any) -> None:
        """Request lines are not logged: there is one for each scrape, and a URL can hold a secret."""

    def do_GET(self) -> None:
        response = self._respond()
        self.send_response(response.status)
        headers = {"Content-Type": response.content_type, "X-Content-Type-Options": "nosniff", **response.headers}
        for name, value in {**headers, **self.server.access.current().headers}.items():
            self.send_header(name, value)
        pieces: Iterable[bytes] = [response.body]
        if response.stream is None:
            self.send_header("Content-Length", str(len(response.body)))
        elif self.request_version == "HTTP/1.1":
            self.send_header("Transfer-Encoding", "chunked")
            pieces = (b"%x\r\n%b\r\n" % (len(piece), piece) for piece in chain(filter(None, response.stream), [b""]))
        else:
            self.send_header("Connection", "close")
            pieces = response.stream
        self.end_headers()
        if self.command != "HEAD":
            for piece in pieces:
                self.wfile.write(piece)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET  # noqa: N815

    def _respond(self) -> Response:
        request = self._read_request()
        if isinstance(request, Response):
            return request
        if request.path not in PROBE_PATHS and (refusal := self._refusal(request)):
            return refusal
        self.server.connections.allow(self.connection, self.server.limits.response_seconds, answering=True)
        try:
            return self.server.handler(request)
        except Exception:
            log.exception("a request failed", extra={"path": request.path})
            return _plain(HTTPStatus.INTERNAL_SERVER_ERROR, "the exporter's log has the cause")

    def _read_request(self) -> Request | Response:
        if self.command not in _METHODS:
            allowed = ", ".join(_METHODS)
            return _plain(HTTPStatus.METHOD_NOT_ALLOWED, f"use one of {allowed}", Allow=allowed, Connection="close")
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0").strip()
        if "transfer-encoding" in headers or not re.fullmatch("[0-9]{1,18}", length):
            return _plain(HTTPStatus.LENGTH_REQUIRED, "send a Content-Length", Connection="close")
        if int(length) > MAX_BODY_BYTES:
            limit = f"the limit is {MAX_BODY_BYTES} bytes"
            return _plain(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit, Connection="close")
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            return _plain(HTTPStatus.BAD_REQUEST, "the body ended early", Connection="close")
        try:
            url = urlsplit(self.path)
        except ValueError:
            return _plain(HTTPStatus.BAD_REQUEST, "that is not a URL")
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        return Request("POST" if self.command == "POST" else "GET", unquote(url.path), query, headers, body)

    def _refusal(self, request: Request) -> Response | None:
        access = self.server.access
        certificate = self.connection.getpeercert() if isinstance(self.connection, ssl.SSLSocket) else None
        if not access.accepts_certificate(certificate):
            return _plain(HTTPStatus.FORBIDDEN, "an accepted client certificate is required")
        if not access.accepts_login(request.headers.get("authorization", "")):
            challenge = {"WWW-Authenticate": 'Basic realm="kafka-headroom", charset="UTF-8"'}
            return _plain(HTTPStatus.UNAUTHORIZED, "a user name and password are required", **challenge)
        return None


def _plain(status: HTTPStatus, reason: str, **headers: str) -> Response:
    return Response(status.value, f"{status.phrase}: {reason}\n".encode(), headers=headers)
