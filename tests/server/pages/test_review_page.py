import re

from playwright.sync_api import expect

from lab.product import Server
from tests.server.pages.support import fits_the_screen, row_of


def test_the_review_is_by_owner_and_follows_the_outage(tmp_path, page):
    (config := tmp_path / "settings.yaml").write_text("owners: {'<b>sales': {topics: 'order.*'}}")
    with Server("serve", "--scenario", "shop", "--config", config) as server:
        page.goto(server.wait_until_ready().url)
        page.get_by_role("link", name="Review").click()
        expect(page.locator("tr.owner")).to_have_text(["<b>sales", "No owner"])
        expect(row_of(page, "orders")).to_contain_text(re.compile(r"too-short.*analytics.*retention\.ms=\d+ 6d"))
        disks = page.locator("main .notice")
        expect(disks).to_contain_text("left of 20 GiB, and would have")

        outage = page.get_by_label("Outage")
        for downtime, where, words in (
            ("soon", "main", "not a duration"),
            ("90d", "main .notice.critical", "too little"),
        ):
            outage.fill(downtime)
            outage.press("Enter")
            expect(page.locator(where)).to_contain_text(words)
        page.get_by_label("Owner").first.select_option("<b>sales")
        expect(page.locator("td.group")).to_have_text(["order-status", "orders"])
        page.set_viewport_size({"width": 360, "height": 700})
        assert fits_the_screen(page)
        page.goto("about:blank")
