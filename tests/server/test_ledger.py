"""One ledger, asked on disk and through a running `serve`."""

import gzip
import json
import socket
import time
from contextlib import closing

import pytest

from kafka_headroom.report.json_text import to_json
from kafka_headroom.store.store import SqliteStore
from lab.product import Server, run
from lab.waiting import eventually
from tests.store.samples import loss

ROWS = 1200  # more than two pieces of the stream


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Loss n grew n minutes ago."""
    folder, now = tmp_path_factory.mktemp("ledger"), time.time()
    rows = [loss(n, group=f"app-{n % 3}", topic=f"t{n % 2}", last_seen=now - 60 * n) for n in range(ROWS)]
    with closing(SqliteStore(folder)) as store:
        store.save("lab", rows, None)
    (folder / "settings.yaml").write_text("owners: {payments: {groups: app-2}, data: {topics: t1}}")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with Server(
        "serve", "--scenario", "order-status", "--state-dir", folder, "--config", folder / "settings.yaml"
    ) as server:
        yield server.wait_until_ready()


@pytest.mark.parametrize(
    ("asked", "numbers"),
    [
        ({}, range(ROWS)),
        ({"limit": "2"}, [0, 1]),
        ({"since": "10h", "limit": "1" + "0" * 30}, range(600)),
        ({"groups": "app-[12]", "topics": "t0", "limit": "3"}, [2, 4, 8]),
        ({"owner": "data", "limit": "3"}, [1, 3, 7]),
        ({"groups": "app"}, []),
    ],
)
def test_the_route_and_both_sources_of_the_command_agree(server, folder, asked, numbers):
    flags = [word for name, value in asked.items() for word in (f"--{name}", value)]
    ledger = server.json("/api/v1/losses?" + "&".join(map("=".join, asked.items())))
    ids, expected = [row["id"] for row in ledger["losses"]], [f"loss-{number}" for number in numbers]
    if "since" in asked:  # time passes between the three
        assert ids[:-10] == expected[: len(ids) - 10] != []
        assert len(ids) <= len(expected)
        return
    assert ids == expected
    for source in (("--url", server.url), ("--state-dir", folder, "--config", folder / "settings.yaml")):
        assert run("losses", *source, *flags, "--format", "json").out == to_json(ledger)


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("limit=0", "limit: "),
        ("since=soon", "since: "),
        ("groups=(", "not a regular expression"),
        ("owner=nobody", "the settings file has payments, data"),
    ],
)
def test_a_bad_parameter_is_named(server, query, problem):
    status, _, body = server.request(f"/api/v1/losses?{query}")
    assert (status, problem in json.loads(body)["error"]) == (400, True)


def test_the_command_repeats_what_serve_says_of_an_owner(server):
    result = run("losses", "--url", server.url, "--owner", "nobody")
    assert (result.code, "there is no owner 'nobody'" in result.err) == (2, True)


def test_the_stream_is_the_same_gzipped_and_for_http_1_0(server):
    plain = server.request("/api/v1/losses")[2]
    assert gzip.decompress(server.request("/api/v1/losses", headers={"Accept-Encoding": "gzip"})[2]) == plain
    host, port = server.address.split(":")
    with socket.create_connection((host, int(port))) as client:
        client.sendall(b"GET /api/v1/losses HTTP/1.0\r\n\r\n")
        assert client.makefile("rb").read().partition(b"\r\n\r\n")[2] == plain


def test_state_saved_falls_while_the_directory_cannot_be_written(tmp_path):
    (directory := tmp_path / "state").write_text("a file is in the way")
    with Server("serve", "--scenario", "stopped-consumer", "--state-dir", directory, "--interval", "100ms") as server:
        metrics = server.wait_for_polls(2).metrics()
        assert (metrics.value("up"), metrics.value("state_saved")) == (1, 0)
        directory.unlink()
        eventually(lambda: server.metrics().value("state_saved") == 1)
