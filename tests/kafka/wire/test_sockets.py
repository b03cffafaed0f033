"""Addresses that refuse, freeze or talk nonsense."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from kafka_headroom.errors import ClusterError
from kafka_headroom.kafka.auth import load_security
from kafka_headroom.kafka.wire.connection import Connection
from kafka_headroom.model.cluster.protocol import LATEST
from lab.traffic import unique
from lab.waiting import eventually
from tests.kafka.support import EVERYTHING, connect

LONG = 250  # a timeout that would fail the test if it were waited out
PROTOCOLS = ["PLAINTEXT", "SSL"]


def address_of(listener):
    return f"127.0.0.1:{listener.getsockname()[1]}"


def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith("kafka-")]


def connections_to(address):
    port = int(address.split(":")[1])
    return {found.laddr for found in psutil.Process().net_connections() if found.raddr and found.raddr.port == port}


@pytest.fixture
def frozen():
    """The kernel accepts connections, and nothing ever answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture
def refusing():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield address_of(bound)


@pytest.mark.timeout(60)
def test_a_refused_port_fails_without_waiting(refusing):
    with closing(connect(refusing, LONG)) as cluster, pytest.raises(ClusterError, match=refusing):
        cluster.topology(EVERYTHING)


@pytest.mark.timeout(60)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_frozen_handshake_ends_at_the_timeout_and_leaves_nothing_behind(frozen, protocol):
    security = load_security(None, {"security.protocol": protocol})
    with closing(connect(address_of(frozen), 0.2, security)) as cluster:
        with pytest.raises(ClusterError, match=address_of(frozen)):
            cluster.topology(EVERYTHING)
        eventually(lambda: not workers() and not connections_to(address_of(frozen)))


@pytest.mark.timeout(60)
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_close_from_another_thread_ends_a_call(frozen, protocol):
    cluster = connect(address_of(frozen), LONG, load_security(None, {"security.protocol": protocol}))
    with ThreadPoolExecutor() as threads:
        call = threads.submit(cluster.topology, EVERYTHING)
        accepted, _ = frozen.accept()
        with accepted:
            assert accepted.recv(1)
            cluster.close()
            with pytest.raises(ClusterError, match="closed"):
                call.result()
            eventually(lambda: not workers() and not connections_to(address_of(frozen)))


@pytest.mark.timeout(60)
def test_a_web_server_is_not_waited_for(frozen):
    with closing(connect(address_of(frozen), LONG)) as cluster, ThreadPoolExecutor() as threads:
        call = threads.submit(cluster.topology, EVERYTHING)
        accepted, _ = frozen.accept()
        with accepted:
            frozen.close()  # so that the search for the cause ends at once
            accepted.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")  # reads as a reply of 1.2 GB
            with pytest.raises(ClusterError):
                call.result()


def test_one_good_bootstrap_address_is_enough(kafka, frozen, refusing):
    with closing(connect(f"{address_of(frozen)},{refusing},{kafka.bootstrap}", timeout=8)) as cluster:
        assert cluster.topology(EVERYTHING).brokers == {1: kafka.bootstrap}
        eventually(lambda: not connections_to(address_of(frozen)))


def test_polls_share_one_connection_which_close_ends(kafka, traffic):
    traffic.create(unique("steady"))
    used = set()

    class Watched(Connection):
        def exchange(self, *arguments):
            used.add(self._socket.getsockname())
            return super().exchange(*arguments)

    with closing(connect(kafka.bootstrap, connect=Watched)) as cluster:
        for _ in range(20):
            cluster.offsets(cluster.topology(EVERYTHING).all_rows, LATEST)
        assert len(used) == 1
        assert used <= connections_to(kafka.bootstrap)
    eventually(lambda: not workers() and not used & connections_to(kafka.bootstrap))
