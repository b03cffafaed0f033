import base64
import json
import socket
import ssl
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPSConnection

import bcrypt
import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.server.http import MAX_BODY_BYTES, HttpServer, Limits, Response
from lab.certificates import Identity
from lab.product import Server
from lab.waiting import eventually

TLS = "tls_server_config:\n  cert_file: web.crt\n  key_file: web.key\n"
MUTUAL = TLS + "  client_auth_type: RequireAndVerifyClientCert\n  client_ca_file: ca.crt\n"
LARGE = b"x" * (16 << 20)


def echo(request):
    if request.path == "/fail":
        raise RuntimeError("hunter2")
    if request.path == "/large":
        return Response(body=LARGE)
    return Response(body=json.dumps([request.method, request.path, request.query, request.body.decode()]).encode())


def users(password):
    hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode().replace("$2b$", "$2y$", 1)  # as htpasswd
    return f"basic_auth_users:\n  prometheus: {hashed}\n"


def login(pair):
    return {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def web_config(tmp_path, ca):
    ca.write(tmp_path, "ca")
    ca.issue("web", ["127.0.0.1"]).write(tmp_path, "web")
    return tmp_path / "web.yaml"


@pytest.fixture
def serve(stack, web_config):
    def serve(text=None, listen="127.0.0.1:0", **limits):
        web_config.write_text(text or "")
        server = HttpServer(listen, echo, web_config if text else None, Limits(**limits))
        server.start()
        stack.callback(server.stop)
        return server

    return serve


def client_context(ca, tmp_path=None, identity=None):
    context = ssl.create_default_context(cadata=ca.pem)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if identity:
        context.load_cert_chain(*identity.write(tmp_path, "client"))
    return context


def connect(server, context=None):
    address = server.url.partition("://")[2]
    return HTTPSConnection(address, timeout=30, context=context) if context else HTTPConnection(address, timeout=30)


def ask(server, path="/metrics", context=None, method="GET", **more):
    with closing(connect(server, context)) as connection:
        connection.request(method, path, **more)
        response = connection.getresponse()
        response.body = response.read()
        return response


def raw(server):
    return socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=30)


def test_methods_share_a_connection(serve):
    with closing(connect(serve())) as connection:
        for method, body, expected in (("HEAD", None, b""), ("POST", "hi", b'["POST", "/a b", {"q": "1 2"}, "hi"]')):
            connection.request(method, "/a%20b?q=1+2", body)
            response = connection.getresponse()
            assert (response.status, response.will_close, response.read()) == (200, False, expected)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET /fail HTTP/1.0\r\n\r\n", 500),
        (b"nonsense\r\n\r\n", 400),
        (b"GET http://[ HTTP/1.0\r\n\r\n", 400),
        (b"DELETE / HTTP/1.1\r\n\r\n", 405),
        (b"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 411),
        (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", 411),
        (b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (MAX_BODY_BYTES + 1), 413),
    ],
)
def test_bad_requests_get_a_status_and_no_detail(serve, sent, status, capfd):
    server = serve()
    with raw(server) as client:
        client.sendall(sent)
        reply = client.makefile("rb").read()
    assert int(reply.split()[1]) == status
    assert b"hunter2" not in reply
    assert ask(server).status == 200


@pytest.mark.parametrize("text", [None, TLS])
def test_idle_clients_past_the_cap_do_not_block_a_scrape(serve, stack, ca, text):
    server = serve(text, connections=8, request_seconds=600)
    idle = [stack.enter_context(raw(server)) for _ in range(30)]
    assert ask(server, context=text and client_context(ca)).status == 200
    assert [client.recv(1) for client in idle[:22]] == [b""] * 22


def test_clients_that_never_read_do_not_block_a_scrape(serve, stack):
    server = serve(connections=4)
    for _ in range(8):
        client = stack.enter_context(raw(server))
        client.sendall(b"GET /large HTTP/1.1\r\n\r\n")
        client.recv(1)
    assert ask(server, "/large").body == LARGE


def test_trickling_does_not_extend_the_deadline(serve):
    def cut_off():
        with suppress(OSError):
            client.sendall(b"x")
            return False
        return True

    with raw(serve(request_seconds=0.3)) as client:
        assert eventually(cut_off, pause=0.02)


def test_listen_addresses(serve):
    taken = serve().url.partition("://")[2]
    with pytest.raises(UserError, match="already in use"):
        serve(listen=taken)
    for listen in ("9797", "127.0.0.1:70000", "::1:9797"):
        with pytest.raises(UserError, match="write HOST:PORT"):
            serve(listen=listen)
    if socket.has_dualstack_ipv6():  # this form is loopback even where ::1 is not configured
        assert ask(serve(listen="[::ffff:127.0.0.1]:0")).status == 200


def test_basic_authentication_and_its_rotation(serve, web_config):
    server = serve(users("first:é"))
    assert ask(server, headers=login("prometheus:first:é")).status == 200
    for headers in ({}, login("prometheus:" + "x" * 99), login("other:first:é"), {"Authorization": "Basic é"}):
        assert ask(server, headers=headers).status == 401
    assert ask(server).headers["WWW-Authenticate"].startswith("Basic ")
    assert [ask(server, path).status for path in ("/healthz", "/readyz", "/healthz/../metrics")] == [200, 200, 401]
    web_config.write_text("")
    assert ask(server).status == 401
    web_config.write_text(users("second"))
    assert [ask(server, headers=login(f"prometheus:{each}")).status for each in ("first:é", "second")] == [401, 200]


def test_client_certificates(serve, ca, tmp_path):
    def status(path, identity):
        return ask(server, path, client_context(ca, tmp_path, identity)).status

    server = serve(MUTUAL + "  client_allowed_sans: [prometheus]\n")
    assert status("/metrics", ca.issue("a", ["prometheus"])) == 200
    assert status("/metrics", ca.issue("b", ["other"])) == 403
    assert (status("/metrics", None), status("/healthz", None)) == (403, 200)
    with pytest.raises((ssl.SSLError, ConnectionError)):
        status("/metrics", Identity.authority().issue("a", ["prometheus"]))


def test_certificates_are_reloaded_once_both_halves_are_there(serve, ca, tmp_path):
    server, new_ca = serve(TLS), Identity.authority("new")
    renewed = new_ca.issue("web", ["127.0.0.1"])
    (tmp_path / "web.crt").write_text(renewed.pem)
    assert ask(server, context=client_context(ca)).status == 200
    (tmp_path / "web.key").write_text(renewed.key_pem())
    assert ask(server, context=client_context(new_ca)).status == 200


def test_a_file_that_is_named_before_it_exists_is_picked_up(serve, web_config, tmp_path, ca):
    server, new_ca = serve(TLS), Identity.authority("new")
    web_config.write_text(TLS.replace("web.", "later."))
    assert ask(server, context=client_context(ca)).status == 200
    new_ca.issue("web", ["127.0.0.1"]).write(tmp_path, "later")
    assert eventually(lambda: ask(server, context=client_context(new_ca)).status) == 200


def test_configured_headers(serve):
    server = serve("http_server_config:\n  http2: true\n  headers:\n    X-Frame-Options: deny\nbasic_auth_users:\n")
    assert ask(server).headers["X-Frame-Options"] == "deny"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("basic_auth_users:\n  me: hunter2\n", "web.yaml:2: basic_auth_users.me: must be a bcrypt hash"),
        ("basic_auth_users:\n  me:\n", "must be a bcrypt hash"),
        ("basic_auth_user:\n  me: hunter2\n", "did you mean basic_auth_users?"),
        ("basic_auth_users:\n  me: 'hunter2\n", "not valid YAML"),
        ("tls_server_config:\n  cert_file: web.crt\n", "key_file: is required"),
        (TLS.replace("web.key", "absent"), "web.yaml:3: tls_server_config.key_file: cannot read"),
        (TLS.replace("web.key", "ca.key"), "must be the unencrypted PEM key"),
        (TLS + "  key: hunter2\n", "web.yaml:4: tls_server_config.key: is not supported"),
        (TLS + "  min_version: TLS10\n", "'TLS12' or 'TLS13'"),
        (TLS + "  client_ca_file: ca.crt\n", "has no effect without client_auth_type"),
        (TLS + "  client_auth_type: RequireAndVerifyClientCert\n", "needs client_ca_file"),
        (MUTUAL.replace("ca.crt", "ca.key"), "holds no PEM certificate"),
    ],
)
def test_web_config_mistakes(serve, text, problem):
    with pytest.raises(UserError) as raised:
        serve(text)
    assert problem in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_the_flag_protects_the_real_server(web_config, ca):
    web_config.write_text(TLS + users("hunter2"))
    context = client_context(ca)
    with Server("serve", "--scenario", "shop", "--web-config", web_config, "--log-level", "debug") as server:
        eventually(lambda: ask(server, "/readyz", context).status == 200)
        assert {ask(server, path, context).status for path in ("/", "/metrics", "/api/v1/status")} == {401}
        assert b"kafka_headroom_up 1" in ask(server, context=context, headers=login("prometheus:hunter2")).body
        assert "hunter2" not in server.log
