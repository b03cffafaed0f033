"""Addresses at which no working broker answers."""

import socket
import ssl
import threading
from contextlib import contextmanager, suppress

import pytest

from kafka_headroom.kafka.auth import Security, load_security
from kafka_headroom.kafka.probe.address import explain_failure
from kafka_headroom.kafka.probe.brokers import probe_bootstrap, probe_brokers
from lab.product import run


@contextmanager
def listening(answer):
    def serve():
        with suppress(OSError):
            while True:
                with suppress(ssl.SSLError, ConnectionError), server.accept()[0] as connection:
                    answer(connection)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{server.getsockname()[1]}"
        server.shutdown(socket.SHUT_RDWR)


def explain(*addresses, timeout=5):
    return explain_failure(addresses, Security.plaintext().profile, timeout)


def test_a_refused_port(closed_port):
    assert f"{closed_port}: connection refused" in explain(closed_port)


def test_unresolvable_names_are_each_named(monkeypatch):
    def resolver(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    message = explain("one.invalid:9092", "two.invalid:9092")
    assert "cannot resolve the host name one.invalid" in message
    assert "cannot resolve the host name two.invalid" in message


def test_a_resolver_that_hangs(monkeypatch):
    released = threading.Event()

    def resolver(*_, **__):
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    try:
        assert "the lookup timed out" in explain("one.invalid:9092", timeout=0.1)
    finally:
        released.set()


def test_a_port_that_never_answers():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "the port is open, but" in explain(f"127.0.0.1:{silent.getsockname()[1]}", timeout=1)


def test_a_web_server():
    def answer(connection):
        connection.recv(4096)
        connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with listening(answer) as address:
        assert "does not speak Kafka" in explain(address)


@pytest.mark.parametrize(("days", "cause"), [(-1, "has expired"), (30, "certificate revoked")])
def test_an_expired_or_revoked_broker_certificate(ca, tmp_path, days, cause):
    own, revoked = ca.issue("broker", ["127.0.0.1"], days), tmp_path / "revoked.pem"
    revoked.write_bytes(ca.revoke(own if days > 0 else ca.issue("other")))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*own.write(tmp_path, "broker"))
    security = load_security(None, {"security.protocol": "SSL", "ssl.ca.pem": ca.pem, "ssl.crl.location": revoked})
    with listening(lambda connection: context.wrap_socket(connection, server_side=True)) as address:
        assert cause in explain_failure([address], security.profile, 5)


def test_a_dead_broker_fails_but_a_dead_bootstrap_address_only_warns(kafka, closed_port):
    profile = Security.plaintext().profile
    first, second = probe_brokers({1: kafka.bootstrap, 2: closed_port}, profile, 30)
    assert (first.outcome, second.outcome) == ("ok", "failed")
    assert second.message == f"broker 2 at {closed_port}: connection refused"
    entrance = probe_bootstrap([closed_port, kafka.bootstrap], profile, 30)
    assert entrance.open_addresses == [kafka.bootstrap]
    assert [step.address for step in entrance.steps if step.outcome != "ok"] == [closed_port]
    assert "failed" not in [step.outcome for step in entrance.steps]


def test_doctor_shows_how_far_it_got(closed_port):
    result = run("doctor", "-b", closed_port)
    assert result.code == 2
    assert [line.split()[:2] for line in result.out.splitlines()[:2]] == [["ok", "name"], ["failed", "connection"]]
    assert "connection refused" in result.err
