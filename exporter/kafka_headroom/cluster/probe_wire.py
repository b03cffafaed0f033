"""The few requests that precede a login, on a blocking socket.

Both Kafka clients retry a failed connection and report only a timeout. Here each step fails by itself, with its cause.
"""

import socket
import ssl
import struct
from typing import Any

_METADATA, _SASL_HANDSHAKE, _API_VERSIONS, _SASL_AUTHENTICATE = 3, 17, 18, 36
_MAX_REPLY_BYTES = 1 << 20
UNSUPPORTED_MECHANISM = 33


class NotKafkaError(OSError):
    def __init__(self, first_bytes: bytes) -> None:
        super().__init__("the reply is not Kafka's")
        self.first_bytes = first_bytes


class Wire:
    """Every method raises OSError."""

    def __init__(self, host: str, peer: tuple[Any, ...], timeout: float) -> None:
        self._host = host
        self._socket = socket.socket(socket.AF_INET6 if ":" in peer[0] else socket.AF_INET)
        self._socket.settimeout(timeout)
        try:
            self._socket.connect(peer)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def start_tls(self, context: ssl.SSLContext) -> ssl.SSLSocket:
        self._socket = context.wrap_socket(self._socket, server_hostname=self._host.rstrip("."))
        return self._socket

    def api_versions(self) -> dict[int, tuple[int, int]]:
        reply = self._ask(_API_VERSIONS, 0, b"")
        _error, count = reply.take(">hi")
        return {key: (low, high) for key, low, high in (reply.take(">hhh") for _ in range(count))}

    def metadata(self, versions: dict[int, tuple[int, int]]) -> None:
        """For no topics. A listener that wants a login hangs up on it."""
        version = min(versions[_METADATA][1], 8)
        flags = (version >= 4) + 2 * (version >= 8)
        self._ask(_METADATA, version, bytes(4 + flags))

    def choose_mechanism(self, mechanism: str) -> tuple[int, list[str]]:
        """The error code, and the mechanisms that the listener offers."""
        reply = self._ask(_SASL_HANDSHAKE, 1, _string(mechanism))
        error, count = reply.take(">hi")
        return error, [reply.sized(">h").decode(errors="replace") for _ in range(count)]

    def authenticate(self, message: bytes) -> tuple[int, bytes]:
        reply = self._ask(_SASL_AUTHENTICATE, 0, struct.pack(">i", len(message)) + message)
        (error,), _message = reply.take(">h"), reply.sized(">h")
        return error, reply.sized(">i")

    def _ask(self, api: int, version: int, body: bytes) -> "_Reply":
        request = struct.pack(">hhi", api, version, 1) + _string("kafka-headroom") + body
        self._socket.sendall(struct.pack(">i", len(request)) + request)
        head = self._receive(4)
        if not 4 <= (size := int.from_bytes(head)) <= _MAX_REPLY_BYTES:
            raise NotKafkaError(head)
        return _Reply(self._receive(size)[4:])

    def _receive(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := self._socket.recv(count - len(data))):
                raise ConnectionResetError("the other side hung up")
            data += more
        return data


def offers_metadata(versions: dict[int, tuple[int, int]]) -> bool:
    return _METADATA in versions


def _string(text: str) -> bytes:
    return struct.pack(">h", len(text.encode())) + text.encode()


class _Reply:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, layout: str) -> tuple[int, ...]:
        try:
            values = struct.unpack_from(layout, self._data, self._at)
        except struct.error:
            raise NotKafkaError(self._data[:4]) from None
        self._at += struct.calcsize(layout)
        return values

    def sized(self, layout: str) -> bytes:
        size = max(self.take(layout)[0], 0)
        self._at += size
        return self._data[self._at - size : self._at]
