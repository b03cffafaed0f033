"""The pages' private routes, given what no page would send."""

import pytest

from lab.product import Server
from tests.server.pages.support import scenario


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Server("demo", scenario(tmp_path_factory.mktemp("demo"))) as server:
        yield server.wait_until_ready()


@pytest.mark.parametrize("view", ["groups", "group", "topics", "topic", "losses", "findings"])
def test_an_edited_address_gives_a_page(demo, view):
    for query in ("page=0&from=99", "page=%C2%B2&sort=x&risk=x&level=x", "q=%00(&sort=loss", "page=" + "9" * 5000):
        for name in ("orders", "absent"):
            assert demo.json(f"/ui/data/{view}?name={name}&{query}")["summary"]["up"]


def test_only_the_pages_own_files_are_served_and_under_a_strict_policy(demo):
    policy = demo.request("/")[1]["Content-Security-Policy"]
    assert ("default-src 'none'" in policy, "frame-ancestors 'none'" in policy, "unsafe" in policy) == (
        True,
        True,
        False,
    )
    assert demo.request("/ui/static/app.js")[1]["Content-Type"] == "text/javascript; charset=utf-8"
    assert {demo.request(f"/ui/static/{path}")[0] for path in ("../http.py", "%2e%2e/http.py", "", "views")} == {404}
