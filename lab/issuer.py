"""An OIDC token endpoint on loopback. Its tokens are unsigned JWTs, which Kafka's default validator accepts."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import jwt


def unsigned_token(subject, seconds):
    now = time.time()
    parts = ({"alg": "none"}, {"sub": subject, "iat": now - 1, "exp": now + seconds})
    return "".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts)


class Issuer(ThreadingHTTPServer):
    """`secrets` maps a client id to its secret. Set `answer` to (status, headers, body) to send that instead.

    A client may also send an assertion, signed with its key in `public_keys`. One with neither is a public client.
    """

    def __init__(self, secrets, lifetime=600, tls=None):
        super().__init__(("127.0.0.1", 0), _TokenRequest)
        self.secrets, self.lifetime, self.answer = dict(secrets), lifetime, None
        self.issued, self.forms, self.headers, self.public_keys = [], [], [], {}
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}/token"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, form, headers):
        self.forms.append(form)
        self.headers.append(headers)
        if self.answer:
            return self.answer
        client, secret = form.get("client_id"), None
        if basic := headers.get("Authorization"):
            client, _, secret = base64.b64decode(basic.split()[1]).decode().partition(":")
        elif assertion := form.get("assertion") or form.get("client_assertion"):
            try:
                client = jwt.decode(assertion, options={"verify_signature": False})["sub"]
                jwt.decode(assertion, self.public_keys[client], ["RS256", "ES256"], audience=self.url)
            except (jwt.PyJWTError, KeyError, TypeError):
                return 400, {}, json.dumps({"error": "invalid_grant"})
        if self.secrets.get(client) != secret:  # as careless as some real issuers
            return 401, {}, json.dumps({"error": "invalid_client", "error_description": f"bad secret {secret}"})
        self.issued.append(unsigned_token(client, self.lifetime))
        return 200, {}, json.dumps({"access_token": self.issued[-1], "expires_in": self.lifetime})


class _TokenRequest(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, headers, body = self.server.reply(form, self.headers)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
