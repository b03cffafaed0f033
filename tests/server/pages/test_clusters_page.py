import json

from playwright.sync_api import expect

from lab.product import Server
from lab.waiting import eventually
from tests.server.pages.support import button, fits_the_screen, scenario

ODD = "<b>a & b"


def stopped_for(folder, minutes):
    folder.mkdir()
    events = [{"at": f"-{minutes}m", "do": "change_group", "group": "billing", "state": "stopped"}]
    return {"scenario": str(scenario(folder, events=events, at="0s"))}


def test_the_pages_open_on_all_clusters_nearest_deadline_first(tmp_path, page, closed_port):
    clusters = {
        "prod": stopped_for(tmp_path / "prod", 40),
        ODD: stopped_for(tmp_path / "odd", 44),
        "down": {"bootstrap": closed_port, "timeout": "1s"},
    }
    (config := tmp_path / "settings.yaml").write_text(json.dumps({"clusters": clusters}))
    with Server("serve", "--config", config) as server:
        eventually(server.polls)
        page.goto(server.url)
        expect(page.locator("td.cluster")).to_have_count(4)
        assert page.locator("td.cluster").all_inner_texts()[:2] == [ODD, "prod"]
        expect(page.locator("td.group > a")).to_have_text(["billing", "billing", "shipping", "shipping"])
        expect(page.locator("h1")).to_contain_text(f"billing can lose unread records on orders of {ODD} in 1")
        expect(page.locator(".notice.critical")).to_contain_text("The cluster down does not answer")
        expect(page.locator(".clusters a")).to_have_text(["prod1 warning", f"{ODD}1 warning", "downDown"])
        page.set_viewport_size({"width": 360, "height": 700})
        assert fits_the_screen(page)
        page.set_viewport_size({"width": 1200, "height": 800})

        page.locator("td.group > a").first.click()
        expect(page.get_by_label("Cluster", exact=True)).to_have_value(ODD)
        expect(page.locator("main")).to_contain_text("44m")
        page.get_by_role("link", name="Topics").click()
        expect(page.locator("table.topics")).to_contain_text("orders")
        expect(page.get_by_label("Cluster", exact=True)).to_have_value(ODD)
        with page.expect_response("**/ui/explain?*") as explained:
            page.get_by_role("link", name="orders").click()
        assert explained.value.ok
        preview = page.get_by_role("region", name="Preview")
        preview.get_by_label("retention.ms").fill("30m")
        button(preview, "Preview").click()
        expect(preview).to_contain_text("billing has not read up to")
        page.get_by_label("Cluster", exact=True).select_option("")
        expect(page.locator("h1")).to_have_text("Choose a cluster")

        page.goto(f"{server.url}/#/group?name=billing&cluster=gone")
        expect(page.locator(".notices")).to_contain_text("There is no cluster gone")
        page.locator(".clusters a").first.click()
        expect(page.locator("main")).to_contain_text("40m")
        page.get_by_role("link", name="kafka-headroom").click()
        expect(page.locator("td.cluster")).to_have_count(4)
        page.goto("about:blank")
