"""From a group at risk to the change that helps, without leaving the pages."""

import json

import pytest
from playwright.sync_api import expect

from lab.product import Server
from tests.server.pages.support import ORDERS, button, fits_the_screen, row_of, scenario


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("topic")
    state = {"config": {"cleanup.policy": "compact"}, "producer": {"rate": 1, "keys": 5}}
    events = [{"at": "-50m", "do": "change_group", "group": "billing", "state": "stopped"}]
    (config := folder / "settings.yaml").write_text(json.dumps({"owners": {"logistics": {"groups": "shipping"}}}))
    path = scenario(folder, topics={"orders": ORDERS, "state": state}, events=events, at=0)
    with Server("serve", "--scenario", path, "--config", config) as server:
        yield server.wait_until_ready()


def test_the_first_page_names_the_partition_and_can_be_one_owners(server, page):
    page.goto(server.url)
    expect(row_of(page, "billing")).to_contain_text("partition 0")
    page.get_by_label("Owner", exact=True).select_option("logistics")
    expect(page.get_by_role("heading", level=1)).to_have_text("No group of logistics is about to lose records")
    expect(page.locator("tbody tr")).to_have_count(1)


def test_a_cut_is_previewed_and_a_bad_value_is_refused(server, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{server.url}/#/topic?name=orders")
    expect(page.get_by_role("region", name="Compaction and expiry")).to_contain_text("nothing holds back retention")
    card = page.get_by_role("region", name="Preview")
    for value, said in (("soon", "retention.ms must be"), ("30m", "billing has not read up to 1,2")):
        card.get_by_label("retention.ms").fill(value)
        button(card, "Preview").click()
        expect(card).to_contain_text(said, ignore_case=True)
    expect(card).to_contain_text("retention-reduced")
    assert fits_the_screen(page)
    assert server.metrics().value("topic_retention_seconds", topic="orders") == 3600


def test_a_reason_is_shown_and_its_fix_can_be_previewed(server, page):
    page.goto(f"{server.url}/#/topic?name=state")
    reason = page.locator("article").filter(has_text="active-segment")
    button(reason, "Preview it").click()
    expect(page.get_by_role("region", name="Preview")).to_contain_text("segment.ms: 604800000 (7d) -> ")
