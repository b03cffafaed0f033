"""The pages of `serve` in Chromium: a real broker, a large cluster, and what is down or unknown."""

import re
import time

from playwright.sync_api import expect

from lab.kafka import free_port
from lab.product import Server
from lab.traffic import unique
from tests.server.pages.support import JSON, ORDERS, button, row_of, scenario


def test_a_real_log_is_drawn_and_a_real_loss_is_found(kafka, traffic, page):
    topic, group, now = unique("pages"), unique("<b>pages"), time.time()
    traffic.create(topic, {"retention.ms": "3600000"})
    traffic.produce(topic, [now - 3000 + 30 * each for each in range(100)])
    traffic.commit(group, topic, {0: 10})
    with Server("serve", "-b", kafka.bootstrap, "--topics", topic, "--interval", "1s") as server:
        page.goto(f"{server.url}/#/topic?name={topic}")
        expect(page.locator(".ends")).to_have_text("start 0end 100")
        expect(page.locator(".lane")).to_have_text(f"{group} 90 unread")
        edge, start, commit = (
            page.locator(part).bounding_box()["x"] for part in (".edge", ".bar div", ".lane .commit")
        )
        assert edge < start < commit
        expect(page.locator(".settings")).to_contain_text("1h · set on the topic")

        traffic.delete_records(topic, 35)
        page.get_by_role("link", name="25 lost").click()
        expect(row_of(page, group)).to_contain_text(re.compile("proven.*10 to 34"))
        page.goto("about:blank")


def test_20000_pairs_are_searched_sorted_and_paged(tmp_path, page):
    topics = {f"topic-{number:03}": {"config": {"retention.ms": 86_400_000 + 1000 * number}} for number in range(200)}
    groups = {f"group-{number:02}": {"topics": list(topics)} for number in range(100)}
    with Server("serve", "--scenario", scenario(tmp_path, history="10s", topics=topics, groups=groups)) as server:
        server.wait_until_ready()
        page.goto(server.url)
        rows = page.locator("tbody tr")
        expect(page.locator(".pager")).to_contain_text("1\u201350 of 20,000")
        expect(rows).to_have_count(50)
        button(page, "Next").click()
        expect(page.locator(".pager")).to_contain_text("51\u2013100 of 20,000")

        button(page, "Group").click()
        expect(page.locator("th.group")).to_have_attribute("aria-sort", "ascending")
        button(page, "Group").click()
        expect(rows.first).to_contain_text("group-99")
        page.get_by_role("searchbox").press_sequentially("group-42 topic-13")
        expect(rows).to_have_count(10)
        button(page, "Headroom").click()
        expect(rows.locator(".topic")).to_have_text([f"topic-{number}" for number in range(130, 140)])

        page.get_by_role("button", name=re.compile("^0 ?lost")).click()
        button(page, "Show all").click()
        expect(page.locator(".toolbar")).to_contain_text("20,000 pairs")
        page.goto("about:blank")


def test_the_worst_of_hundreds_of_partitions_can_be_found(tmp_path, page):
    events = [
        {"at": "-1m", "do": "change_group", "group": "billing", "state": "stopped"},
        {"at": 0, "do": "commit", "group": "billing", "topic": "orders", "partition": 217, "offset": 5},
    ]
    path = scenario(tmp_path, history="30m", topics={"orders": {**ORDERS, "partitions": 300}}, events=events)
    with Server("serve", "--scenario", path) as server:
        page.goto(f"{server.url}/#/topic?name=orders")
        drawn = page.locator(".partition h3")
        expect(drawn).to_have_text([f"Partition {number}" for number in range(8)])
        button(page, "Furthest behind first").click()
        expect(drawn.first).to_have_text("Partition 217")
        page.locator(".squares i").nth(299).click()
        expect(drawn.last).to_have_text("Partition 299")
        page.goto("about:blank")


def test_countdowns_run_between_polls_and_a_dead_server_is_plain_to_see(tmp_path, page, errors):
    events = [
        {"at": "-50m", "do": "change_group", "group": "billing", "state": "stopped"},
        {"at": 0, "do": "set_faults", "refused_apis": ["DescribeLogDirs"]},
    ]
    arguments = ("--interval", "10m", "--listen", f"127.0.0.1:{free_port()}")
    with Server("serve", "--scenario", scenario(tmp_path, events=events), *arguments) as server:
        page.goto(server.url)
        expect(page.get_by_role("heading", level=1)).to_contain_text("billing can lose unread records on orders in")
        countdown = row_of(page, "billing").locator(".loss .countdown")
        expect(countdown).not_to_have_text(countdown.text_content())
        assert server.polls() == 1
        expect(page.locator(".notice")).to_contain_text(re.compile("Sizes.*refused"))

        expect(page.locator(".demo-bar, .controls, form")).to_have_count(0)
        posted = [server.request(path, "POST", b"{}", JSON)[0] for path in ("/ui/demo/start-again", "/ui/data/groups")]
        assert (posted, errors) == ([404, 405], [])

        server.stop()
        expect(page.get_by_role("alert")).to_have_text("kafka-headroom does not answer")
        expect(page.locator("main")).to_have_css("filter", "grayscale(1)")
        server.start()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.goto("about:blank")
    errors[:] = [error for error in errors if "net::ERR_" not in error]


def test_a_cluster_that_never_answered_is_not_shown_as_empty(page, closed_port):
    with Server("serve", "-b", closed_port, "--timeout", "1s") as server:
        page.goto(f"{server.url}/#/no-such-page?page=-1&sort=%00")
        expect(page.locator(".notice")).to_contain_text(re.compile(f"The cluster does not answer.*{closed_port}"))
        expect(page.locator("main")).to_contain_text("No consumer group can be seen")
        for view, words in [("Topics", "Topics are unknown"), ("Findings", "Nothing has been checked yet")]:
            page.get_by_role("link", name=view, exact=True).click()
            expect(page.locator("main")).to_contain_text(words)
        page.goto("about:blank")
