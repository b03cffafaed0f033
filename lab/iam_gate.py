"""Stands in for MSK's IAM port: checks the SigV4 signature of a login, then forwards to a real broker."""

import base64
import hashlib
import hmac
import socket
import socketserver
import struct
import threading
from contextlib import suppress
from urllib.parse import parse_qsl, quote, urlsplit

from kafka.protocol.sasl import SaslAuthenticateResponse, SaslHandshakeResponse

REGION = "eu-test-1"
_HANDSHAKE, _API_VERSIONS, _AUTHENTICATE = 17, 18, 36


def is_signed_by(token, keys):
    """By AWS's published algorithm, without AWS's code."""
    url = urlsplit(base64.urlsafe_b64decode(token + "==").decode())
    query = dict(parse_qsl(url.query))
    signature, _ = query.pop("X-Amz-Signature"), query.pop("User-Agent")
    key_id, _, scope = query["X-Amz-Credential"].partition("/")
    if key_id not in keys or scope.split("/")[1:3] != [REGION, "kafka-cluster"]:
        return False
    parameters = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(query.items()))
    request = f"GET\n/\n{parameters}\nhost:{url.netloc}\n\nhost\n{hashlib.sha256().hexdigest()}"
    digest = f"AWS4{keys[key_id]}".encode()
    signed = f"AWS4-HMAC-SHA256\n{query['X-Amz-Date']}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    for part in (*scope.split("/"), signed):
        digest = hmac.digest(digest, part.encode(), "sha256")
    return digest.hex() == signature and query["Action"] == "kafka-cluster:Connect"


class IamGate(socketserver.ThreadingTCPServer):
    """`keys` maps an access key id to its secret. A connection ends once its key is gone."""

    daemon_threads = True

    def __init__(self, broker_port):
        super().__init__(("127.0.0.1", 0), _Session)
        self.broker_port, self.keys = broker_port, {}
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Session(socketserver.StreamRequestHandler):
    token = None

    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.broker_port)) as broker:
            replies = broker.makefile("rb")
            while request := _read(self.rfile):
                api, version = struct.unpack_from(">hh", request)
                if api in (_HANDSHAKE, _AUTHENTICATE):
                    reply = request[4:8] + self._log_in(api, request).encode(version=version)
                elif api == _API_VERSIONS or self._is_allowed():
                    broker.sendall(_framed(request))
                    reply = _read(replies)
                else:
                    return
                self.wfile.write(_framed(reply))

    def _is_allowed(self):
        return self.token and is_signed_by(self.token, self.server.keys)

    def _log_in(self, api, request):
        if api == _HANDSHAKE:
            return SaslHandshakeResponse(error_code=0 if b"OAUTHBEARER" in request else 33, mechanisms=["OAUTHBEARER"])
        self.token = request.partition(b"auth=Bearer ")[2].partition(b"\x01")[0].decode()
        error = 0 if self._is_allowed() else 58
        return SaslAuthenticateResponse(error_code=error, error_message=None, auth_bytes=b"", session_lifetime_ms=0)


def _read(stream):
    return stream.read(int.from_bytes(stream.read(4)))


def _framed(message):
    return len(message).to_bytes(4) + message
