import csv
import json

import pytest
from playwright.sync_api import expect

from kafka_headroom.model.forecast.loss import LossCause
from kafka_headroom.store.store import SqliteStore
from lab.product import Server
from tests.server.pages.support import ORDERS, button, fits_the_screen, scenario
from tests.store.samples import loss

GROUP = "bill & <b>ing"
CONTACT = "https://chat.example.com/payments"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("group")
    store = SqliteStore(folder / "state")
    times = {"first_record_time": 86400.0, "last_record_time": 90000.0}
    rows = [loss(number, group=GROUP, partition=number, **times) for number in range(3)]
    store.save("lab", [*rows, loss(9, group=f"{GROUP}-2", owner="former", cause=LossCause.SIZE)], None)
    store.close()
    events = [{"at": "-50m", "do": "change_group", "group": GROUP, "state": "stopped"}]
    topics, groups = {"orders": {**ORDERS, "partitions": 25}}, {GROUP: {"topics": ["orders"]}}
    owners = {"payments": {"groups": GROUP, "contact": CONTACT}}
    (config := folder / "settings.yaml").write_text(json.dumps({"owners": owners}))
    path = scenario(folder, topics=topics, groups=groups, events=events, at=0)
    with Server("serve", "--scenario", path, "--config", config, "--state-dir", folder / "state") as server:
        yield server.wait_until_ready()


@pytest.mark.parametrize(
    ("view", "place"), [("groups", "h1"), ("groups", ".pairs"), ("topic?name=orders", ".lane"), ("losses", ".losses")]
)
def test_a_groups_name_leads_to_its_page(server, page, view, place):
    page.goto(f"{server.url}/#/{view}")
    page.locator(place).get_by_role("link", name=GROUP, exact=True).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(GROUP)


def test_the_page_has_the_advice_of_the_api_and_fits_a_phone(server, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{server.url}/#/group?name=bill+%26+%3Cb%3Eing")
    advice = server.json("/api/v1/group?name=bill+%26+%3Cb%3Eing")["advice"]
    expect(page.locator("article h3")).to_have_text(["1. Buy time on orders", "2. Start the consumers of orders"])
    expect(page.locator(".command code")).to_have_text(advice[0]["command"])
    expect(page.get_by_role("link", name=CONTACT)).to_have_attribute("href", CONTACT)
    assert fits_the_screen(page)
    button(page, "Next").click()
    expect(page.locator(".partitions tbody tr")).to_have_count(5)
    page.goto(f"{server.url}/#/group?name=bill")
    expect(page.locator(".empty")).to_contain_text(f"did you mean '{GROUP}'?")


def test_the_ledger_shows_one_incident_and_downloads_what_is_filtered(server, page):
    page.goto(f"{server.url}/#/losses")
    totals = page.locator(".losses .offsets b")
    expect(totals).to_have_text(["3,000", "9,000"])
    page.get_by_label("Group", exact=True).select_option(GROUP)
    expect(totals).to_have_text(["9,000"])
    expect(page.locator(".losses .times")).to_have_text("from 1970-01-02T00:00:00Zto 1970-01-02T01:00:00Z")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [(row["group"], row["owner"], row["partition"]) for row in rows] == [(GROUP, "payments", n) for n in "210"]
    page.get_by_label("Grew within").select_option("30d")
    button(page, "Show all").click()
    page.get_by_label("Owner", exact=True).select_option("former")
    expect(totals).to_have_text(["3,000"])


def test_a_runbook_is_served_with_working_links(server, page):
    page.goto(f"{server.url}/runbooks/KafkaRecordsLost.md")
    page.get_by_role("link", name="KafkaLagNearRetention").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("KafkaLagNearRetention")
    expect(page.locator(":target")).to_be_in_viewport()
