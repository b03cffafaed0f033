"""`--url` against small servers on loopback: logins, redirects, proxies, TLS and each way to fail."""

import base64
import gzip
import socket
import threading
from contextlib import ExitStack

import pytest
from pydantic import SecretStr

from kafka_headroom.cli.remote import fetch
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.server.http import HttpServer, Response

LEDGER = Response(body=gzip.compress(b'{"schema": 1, "losses": []}'), headers={"Content-Encoding": "gzip"})


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


def ask(url, timeout=30):
    return fetch(Settings.model_construct(url=SecretStr(url), timeout=timeout), "losses", "losses")["losses"]


def refusal(url, timeout=30):
    with pytest.raises(UserError) as raised:
        ask(url.replace("://", "://me:hunter2@"), timeout)
    assert "hunter2" not in str(raised.value)
    return str(raised.value)


@pytest.fixture
def serve():
    """Starts a server that always gives one response. Returns its URL and the requests that it gets."""
    with ExitStack() as stack:

        def serve(response=LEDGER, web_config=None):
            requests = []
            server = HttpServer("127.0.0.1:0", lambda request: requests.append(request) or response, web_config)
            server.start()
            stack.callback(server.stop)
            return server.url, requests

        yield serve


def test_a_redirect_is_followed_without_the_password(serve):
    target, arrived = serve()
    url, sent = serve(Response(302, headers={"Location": f"{target}/moved"}))
    assert ask(url.replace("://", "://me:p%2F%C3%A9@")) == []
    assert sent[0].headers["authorization"] == basic("me:p/é")
    assert (arrived[0].path, arrived[0].headers.get("authorization")) == ("/moved", None)


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_the_environments_proxy_is_used_unless_no_proxy_says_otherwise(serve, monkeypatch, scheme):
    (url, direct), (proxy, proxied) = serve(), serve()
    monkeypatch.setenv("http_proxy", proxy.replace("http://", f"{scheme}me:p%40ss@"))
    assert (ask(url), direct) == ([], [])
    assert proxied[0].headers["host"] == url.removeprefix("http://")
    assert proxied[0].headers["proxy-authorization"] == basic("me:p@ss")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert (ask(url), len(direct), len(proxied)) == ([], 1, 1)


def test_tls_trusts_the_ca_in_ssl_cert_file(serve, ca, tmp_path, monkeypatch):
    ca.issue("web", ["127.0.0.1"]).write(tmp_path, "web")
    (tmp_path / "web.yaml").write_text("tls_server_config: {cert_file: web.crt, key_file: web.key}")
    url, _ = serve(web_config=tmp_path / "web.yaml")
    assert "has a certificate that is not trusted" in refusal(url)
    assert "does it serve https://?" in refusal(url.replace("https", "http"))
    monkeypatch.setenv("SSL_CERT_FILE", str(ca.write(tmp_path, "ca")[0]))
    assert ask(url) == []


@pytest.mark.parametrize(
    ("response", "problem"),
    [
        (Response(401), "wants a valid user and password"),
        (Response(302, headers={"Location": "/again"}), "answered with HTTP status 302"),
        (Response(body=b"<html>"), "did not answer as kafka-headroom does"),
        (Response(body=b"plain", headers={"Content-Encoding": "gzip"}), "did not answer as kafka-headroom does"),
        (Response(body=b'{"schema": 2, "losses": []}'), "another version's format"),
    ],
)
def test_a_wrong_answer_is_named(serve, response, problem):
    assert problem in refusal(serve(response)[0])


def test_a_failed_connection_is_named(closed_port):
    assert "cannot be reached (Connection refused)" in refusal(f"http://{closed_port}")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"

        def answer_in_plain_text():
            with listener.accept()[0] as connection:
                connection.recv(1 << 16)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        threading.Thread(target=answer_in_plain_text, daemon=True).start()
        assert "does it serve plain http://?" in refusal(f"https://{address}")
        assert "did not answer in time" in refusal(f"http://{address}", timeout=0.1)
