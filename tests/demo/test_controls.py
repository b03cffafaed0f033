"""The guards on the demo's controls."""

import pytest

from kafka_headroom.demo.same_site import refusal
from lab.product import Server
from tests.server.pages.support import JSON, post, scenario


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server("demo", scenario(tmp_path_factory.mktemp("demo"))) as server:
        yield server.wait_until_ready()


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "text/plain"},
        {"Content-Type": "text/plain; application/json"},
        {"Content-Type": "application/x-www-form-urlencoded"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "["},
        {"Host": ""},
    ],
)
def test_a_post_that_another_site_could_have_sent_changes_nothing(demo, headers):
    assert post(demo, "speed", JSON | headers, speed=7)[0] == 403
    assert demo.json("/ui/data/groups")["demo"]["speed"] == 60


@pytest.mark.parametrize(
    ("host", "listen"),
    [("localhost:9798", ":9797"), ("[::1]:9797", "[::1]:9797"), ("192.0.2.7", ":80"), ("Lab:9797", "lab:9797")],
)
def test_the_demo_s_own_pages_are_let_through(host, listen):
    assert refusal({"host": host, "origin": f"http://{host}", "content-type": "application/json"}, listen) is None


@pytest.mark.parametrize(
    ("control", "body", "status", "reason"),
    [
        ("speed", {"speed": -1}, 400, "speed"),
        ("speed", {"speed": float("nan")}, 400, "speed"),
        ("speed", {"speed": 1e30}, 400, "speed"),
        ("stop-group", {}, 400, "group"),
        ("stop-group", {"group": "billing", "more": 1}, 400, "more"),
        ("stop-group", {"group": "nobody"}, 200, "nobody"),
        ("slow-group", {"group": "billing", "speed": "gently"}, 200, "0.5x"),
        ("broker", {"broker": 9, "up": False}, 200, "no broker 9"),
        ("write", {"topic": "orders", "partition": 4, "key": "a", "value": "b"}, 200, "partition"),
        ("write", {"topic": "orders", "partition": -1, "key": "a", "value": "b"}, 400, "partition"),
        ("alter-topic", {"topic": "orders", "settings": {"segment.ms": "0"}}, 200, "segment.ms"),
        ("alter-topic", {"topic": "orders", "settings": {"colour": "red"}}, 200, "colour"),
    ],
)
def test_a_bad_control_is_refused_with_its_reason(demo, control, body, status, reason):
    answered, refused = post(demo, control, **body)
    assert (answered, reason in refused) == (status, True), refused


@pytest.mark.parametrize("body", [b"", b"[", b"\xff", b"[" * 5000])
def test_a_body_that_is_no_json_is_refused(demo, body):
    assert demo.request("/ui/demo/start-again", "POST", body, JSON)[0] == 400


def test_a_get_never_works_a_control(demo):
    assert demo.request("/ui/demo/start-again")[0] == 405
