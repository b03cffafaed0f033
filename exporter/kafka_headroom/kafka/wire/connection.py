"""One connection to one broker: TCP, TLS, versions, login, then requests.

Messages and SASL mechanisms are kafka-python's. Its sockets are not used: a frozen TLS handshake escapes their
timeouts, and they hide why a login failed. Deadlines are on `time.monotonic`.
"""

import math
import socket
import struct
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from kafka.protocol.metadata import ApiVersionsResponse
from kafka.protocol.sasl import (
    SaslAuthenticateRequest,
    SaslAuthenticateResponse,
    SaslHandshakeRequest,
    SaslHandshakeResponse,
)

from kafka_headroom.kafka.wire import metadata
from kafka_headroom.kafka.wire.apis import API_VERSIONS, METADATA, SASL_AUTHENTICATE, SASL_HANDSHAKE, Api, Versions
from kafka_headroom.kafka.wire.encoding import NO_TAGS, skip_tags

CLIENT_ID = "kafka-headroom"
_SESSION_SHARE = 0.8  # of a login's lifetime, after which we log in anew
_BYTES_AHEAD = 32 << 10  # fits any socket's buffers, so that sending never waits for a reply that we are not reading


class ProtocolError(OSError):
    """The other end does not speak Kafka as we do."""


class LoginError(OSError):
    """The broker refused the mechanism or the credentials."""


class Connection:
    """For one thread at a time, except `close`. After a failure, `open` connects again."""

    def __init__(self, address: str, settings: Mapping[str, Any]) -> None:
        """`settings` are those of `Security.kafka_python`, and `cluster_id`, a function that gives the id to expect."""
        host, _, self._port = address.rpartition(":")
        self._host = host.strip("[]")
        self._settings = settings
        self._client_id = str(settings.get("client_id", CLIENT_ID)).encode()
        self._socket: socket.socket | None = None
        self._versions: Versions = {}
        self._good_until = -math.inf
        self._correlation_id = 0
        self._cluster_id = ""  # at the other end, once asked
        self._in_use = threading.Lock()
        self._closed = False

    def open(self, deadline: float) -> Versions:
        """Connect and log in, unless the session is still valid. Returns the broker's API versions."""
        if time.monotonic() >= self._good_until:
            with self._using():
                protocol = self._settings.get("security_protocol", "PLAINTEXT")
                self._connect(deadline)
                if protocol.endswith("SSL"):
                    self._start_tls(deadline)
                self._versions = self._ask_versions(deadline)
                self._good_until = self._log_in(deadline) if protocol.startswith("SASL") else math.inf
        return self._versions

    def exchange(self, api: Api, version: int, body: bytes, deadline: float) -> bytes:
        """Send a request's body and return the reply's."""
        with self._using():
            if api is not METADATA:  # its reply names the cluster
                self._check_cluster(deadline)
            return self._exchange(api, version, body, deadline)

    def exchange_all(self, api: Api, version: int, bodies: Sequence[bytes], deadline: float) -> list[bytes]:
        """Pipelined, to save round trips. The broker still handles a connection's requests one at a time."""
        replies: list[bytes] = []
        ids: list[int] = []
        with self._using():
            self._check_cluster(deadline)
            while (answered := len(replies)) < len(bodies):
                sent = len(ids)
                if sent == answered or (
                    sent < len(bodies) and sum(map(len, bodies[answered : sent + 1])) < _BYTES_AHEAD
                ):
                    ids.append(self._send(api, version, bodies[sent], deadline))
                else:
                    replies.append(self._reply(api, version, ids[answered], deadline))
        return replies

    def close(self) -> None:
        """Close it permanently. A call that another thread is making fails at once."""
        self._closed = True
        if sock := self._socket:
            with suppress(OSError):
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # SSLSocket's own would switch encryption off
        if self._in_use.acquire(blocking=False):  # else its user closes it, so that no descriptor is reused under it
            self._drop()
            self._in_use.release()

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._in_use:
                try:
                    yield
                except BaseException:
                    self._drop()
                    raise
        finally:
            if self._closed:
                self.close()

    def _drop(self) -> None:
        sock, self._socket, self._good_until = self._socket, None, -math.inf
        self._cluster_id = ""
        if sock:
            sock.close()

    def _until(self, deadline: float) -> socket.socket:
        if self._closed or not self._socket:
            raise ConnectionAbortedError("the connection was closed")
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self._socket.settimeout(left)
        return self._socket

    def _connect(self, deadline: float) -> None:
        targets = socket.getaddrinfo(self._host, int(self._port), type=socket.SOCK_STREAM)
        for tried, (family, kind, protocol, _, target) in enumerate(targets):
            self._drop()
            untried, now = len(targets) - tried, time.monotonic()
            try:
                self._socket = socket.socket(family, kind, protocol)
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
                self._until(now + (deadline - now) / untried).connect(target)  # a dead address leaves time for the rest
            except OSError:
                if untried == 1:
                    raise
            else:
                return

    def _start_tls(self, deadline: float) -> None:
        self._socket = secured = self._settings["ssl_context"].wrap_socket(
            self._until(deadline), server_hostname=self._host.rstrip("."), do_handshake_on_connect=False
        )
        self._until(deadline)
        secured.do_handshake()

    def _ask_versions(self, deadline: float) -> Versions:
        reply = ApiVersionsResponse.decode(self._exchange(API_VERSIONS, 0, b"", deadline), version=0)
        if reply.error_code:
            raise ProtocolError(f"ApiVersions failed with error {reply.error_code}")
        return {api.api_key: (api.min_version, api.max_version) for api in reply.api_keys}

    def _check_cluster(self, deadline: float) -> None:
        """A broker's address may have passed to another cluster, whose topics and groups can have the same names."""
        expected = self._settings.get("cluster_id", str)()
        if expected and expected != self._cluster_id and (version := METADATA.version_for(self._versions)) is not None:
            reply = self._exchange(METADATA, version, metadata.metadata_request([], version), deadline)
            self._cluster_id = metadata.decode(reply, version).cluster_id
            if self._cluster_id != expected:
                raise ProtocolError(f"this address now belongs to another cluster, {self._cluster_id}")

    def _log_in(self, deadline: float) -> float:
        """Returns the time at which to log in again."""
        from kafka.net.sasl import get_sasl_mechanism  # brings all of kafka-python's network code along

        name, began = self._settings["sasl_mechanism"], time.monotonic()
        version = SASL_AUTHENTICATE.version_for(self._versions)
        if version is None:
            raise ProtocolError("the broker does not offer SaslAuthenticate")
        body = SaslHandshakeRequest(mechanism=name).encode(version=1)
        reply = SaslHandshakeResponse.decode(self._exchange(SASL_HANDSHAKE, 1, body, deadline), version=1)
        if reply.error_code:
            raise LoginError(f"the broker does not offer {name}; it offers {', '.join(reply.mechanisms) or 'no login'}")
        own = self._settings.get("sasl_exchange")
        mechanism = own(self._host, deadline) if own else get_sasl_mechanism(name)(host=self._host, **self._settings)
        lifetime_ms = 0
        while not mechanism.is_done():
            body = SaslAuthenticateRequest(auth_bytes=mechanism.auth_bytes()).encode(version=version)
            answer = self._exchange(SASL_AUTHENTICATE, version, body, deadline)
            reply = SaslAuthenticateResponse.decode(answer, version=version)
            if reply.error_code:
                raise LoginError(f"the broker refused the {name} login")
            mechanism.receive(bytes(reply.auth_bytes))
            lifetime_ms = reply.session_lifetime_ms
        if not mechanism.is_authenticated():
            raise LoginError(f"the {name} login did not complete")
        return began + _SESSION_SHARE * lifetime_ms / 1000 if lifetime_ms > 0 else math.inf

    def _exchange(self, api: Api, version: int, body: bytes, deadline: float) -> bytes:
        return self._reply(api, version, self._send(api, version, body, deadline), deadline)

    def _send(self, api: Api, version: int, body: bytes, deadline: float) -> int:
        self._correlation_id = (self._correlation_id + 1) % 2**31
        header = struct.pack(">hhih", api.key, version, self._correlation_id, len(self._client_id)) + self._client_id
        header += NO_TAGS if version >= api.flexible_from else b""
        self._until(deadline).sendall(struct.pack(">i", len(header) + len(body)) + header + body)
        return self._correlation_id

    def _reply(self, api: Api, version: int, request_id: int, deadline: float) -> bytes:
        flexible = version >= api.flexible_from
        size, correlation_id = struct.unpack(">ii", self._receive(8, deadline))
        if correlation_id != request_id or size < 4 + flexible:
            raise ProtocolError("the reply is not Kafka's")
        if not flexible:
            return self._receive(size - 4, deadline)
        tags, reply = self._receive(1, deadline), self._receive(size - 5, deadline)
        return reply if tags == NO_TAGS else reply[skip_tags(tags + reply, 0) - 1 :]

    def _receive(self, size: int, deadline: float) -> bytes:
        parts = []
        while size:
            part = self._until(deadline).recv(min(size, 1 << 20))  # a false size reserves no memory
            if not part:
                raise ConnectionResetError("the broker closed the connection")
            parts.append(part)
            size -= len(part)
        return b"".join(parts)
