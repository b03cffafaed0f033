"""Breaking the demo in Chromium, as a visitor does."""

import re

import pytest
from playwright.sync_api import expect

from kafka_headroom.server.http import HttpServer, Response
from lab.product import Server
from lab.waiting import eventually
from tests.server.pages.support import JSON, ORDERS, button, fits_the_screen, post, row_of, scenario

HOSTILE = ['<img src=x onerror="alert(1)">', "__proto__", "a&b=c#d/../%00 'e'", "x" * 240, "abc\u202efed\x1b[0m"]
SHOWN = [*HOSTILE[:-1], "abc\\u{202e}fed\\u{1b}[0m"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    users = {"config": {"cleanup.policy": "compact", "segment.ms": 60_000, "min.cleanable.dirty.ratio": 0.01}}
    topics = {"orders": ORDERS, "users": users, "_schemas": {"config": {"cleanup.policy": "delete"}}}
    with Server("demo", scenario(tmp_path_factory.mktemp("demo"), brokers=3, topics=topics, speed=300)) as server:
        yield server.wait_until_ready()


@pytest.fixture
def demo(server):
    yield server
    assert post(server, "start-again") == (200, None)
    server.wait_for_polls(2)


def test_a_stopped_group_goes_from_ok_to_lost_and_its_loss_is_found(demo, page):
    page.goto(demo.url)
    risk = row_of(page, "shipping").locator(".risk")
    expect(risk).to_have_text("ok")
    button(page, "Stop shipping and watch").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("orders")
    expect(risk).to_have_text(re.compile("warning|critical"))
    expect(risk).to_have_text("lost")
    expect(row_of(page, "billing").locator(".risk")).to_have_text("ok")

    page.get_by_label("Speed").select_option("0")
    expect(page.locator("#toast")).to_have_text("Paused.")
    demo.wait_for_polls(2)
    (loss,) = demo.json("/api/v1/losses")["losses"]
    size = f"{loss['end_offset'] - loss['start_offset']:,}"
    expect(page.locator(".lane.lost")).to_contain_text(f"shipping {size} gone")
    behind, start, edge, ahead = (
        page.locator(part).first.bounding_box()["x"]
        for part in (".lost .commit", ".bar .segment", ".edge", ".ok .commit")
    )
    assert behind < start <= edge < ahead

    page.get_by_role("link", name=f"{size} lost").click()
    expect(row_of(page, "shipping")).to_contain_text(re.compile(f"proven.*orders.*{size}.*Older than retention.ms"))

    button(page, "Start again").click()
    expect(page.get_by_text("No loss has been recorded")).to_be_visible()


def test_a_slowed_group_falls_behind_and_a_restart_saves_it(demo, page):
    page.goto(demo.url)
    button(page, "Slow billing").click()
    expect(row_of(page, "billing")).to_contain_text("falling behind")
    expect(row_of(page, "billing").locator(".loss .countdown")).to_be_visible()
    button(page, "Restart billing").click()
    expect(row_of(page, "billing")).to_contain_text("keeping up")


def test_a_reset_to_the_end_is_shown_with_the_command_that_rewinds_it(demo, page):
    page.goto(demo.url)
    button(page, "Stop billing").click()
    page.get_by_label("Speed").select_option("1800")
    expect(row_of(page, "billing").locator(".risk")).to_have_text("lost")
    page.get_by_label("Speed").select_option("10")
    button(page, "Restart billing").click()
    page.get_by_role("link", name=re.compile("^Losses")).click()
    expect(page.get_by_text("Jumped over by a reset")).to_be_visible()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert "--group billing --topic orders:0 --reset-offsets" in page.evaluate("navigator.clipboard.readText()")


def test_records_roll_and_are_compacted_only_while_the_cleaner_runs(demo, page):
    page.goto(f"{demo.url}/#/topic?name=users")
    cleaner, records = page.get_by_role("switch", name="Cleaner"), page.locator(".records li")
    cleaner.click()
    expect(cleaner).not_to_be_checked()

    def write(key, kind, count):
        page.get_by_label("Key").fill(key)
        button(page, f"Write a {kind}").click()
        expect(records).to_have_count(count)

    write("ann", "record", 1)
    write("ann", "tombstone", 2)
    demo.wait_for_polls(2)  # longer than segment.ms
    write("bob", "record", 3)
    demo.wait_for_polls(2)
    expect(page.locator(".bar .segment.closed").first).to_be_visible()
    expect(records).to_have_text(["0 ann: paid", "1 ann: tombstone", "2 bob: paid"])

    cleaner.click()
    expect(records).to_have_text(["1 ann: tombstone", "2 bob: paid"])
    expect(page.locator(".bar .gap")).to_have_text("1 removed")

    write("", "record", 2)
    expect(page.locator("#toast")).to_contain_text(re.compile("Refused: .*key"))


def test_settings_change_and_what_is_typed_outlasts_polls_and_refusals(demo, page):
    page.goto(f"{demo.url}/#/topic?name=orders")
    retention = page.get_by_role("form", name="Settings").get_by_label("retention.ms", exact=True)
    retention.fill("soon")
    demo.wait_for_polls(2)
    expect(retention).to_be_focused()
    retention.press("Enter")
    expect(page.locator("#toast")).to_contain_text(re.compile("Refused: .*retention.ms"))
    expect(retention).to_have_value("soon")

    retention.fill("1h 30m")
    button(page, "Change settings").click()
    expect(retention).to_have_value("5400000")
    expect(row_of(page, "billing")).to_contain_text("of 1h 30m retention")
    retention.fill("")
    retention.press("Enter")
    expect(page.locator(".heading")).to_contain_text("Keeps 7d")


def test_a_finding_goes_once_its_fix_is_applied(demo, page):
    page.goto(f"{demo.url}/#/findings")
    finding = page.get_by_role("article").filter(has_text="state-topic-unsafe")
    expect(finding.locator(".fix")).to_contain_text("cleanup.policy=compact")
    button(finding, "Apply the fix").click()
    expect(finding).to_have_count(0)


def test_without_brokers_everything_is_stale_and_nothing_is_called_fine(demo, page):
    page.goto(demo.url)
    expect(row_of(page, "billing")).to_contain_text("never")
    brokers = [page.get_by_role("switch", name=f"Broker {number}") for number in (1, 2, 3)]
    for broker in brokers:
        broker.click()
        expect(broker).not_to_be_checked()
    expect(page.get_by_role("alert")).to_have_text("The cluster does not answer")
    expect(row_of(page, "billing")).to_contain_text("stale")
    expect(row_of(page, "billing").locator(".lag")).to_have_text("unknown")
    expect(page.locator("main")).not_to_contain_text(re.compile("never|No group is about to lose"))
    row_of(page, "billing").get_by_role("link", name="orders").click()
    expect(page.get_by_text("Its logs are unknown")).to_be_visible()
    for broker in brokers:
        broker.click()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".bar .segment.active")).to_be_visible()


def test_the_keyboard_reaches_everything_and_keeps_its_place_when_rows_move(demo, page):
    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {target}")

    page.goto(demo.url)
    stop = button(page, "Stop shipping")
    tab_to(stop)
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("shipping.*stopped"))
    expect(stop).to_be_focused()

    page.keyboard.press("/")
    page.keyboard.type("BILL ord")
    expect(page.locator("tbody .group .name")).to_have_text(["billing"])
    tab_to(row_of(page, "billing").get_by_role("link", name="orders"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("orders")
    expect(page.locator("main")).to_be_focused()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("BILL ord")


def test_dark_follows_the_system_until_the_visitor_chooses(server, page):
    dark, light = "rgb(14, 17, 22)", "rgb(245, 246, 248)"
    page.emulate_media(color_scheme="dark")
    page.goto(server.url)
    expect(page.locator("body")).to_have_css("background-color", dark)
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_hostile_names_stay_text_on_every_page_at_phone_width(tmp_path, page):
    groups = {name: {"topics": ["orders"]} for name in HOSTILE}
    events = [{"at": 0, "do": "write", "topic": "orders", "records": [{"key": HOSTILE[0], "value": HOSTILE[3]}]}]
    page.set_viewport_size({"width": 360, "height": 740})
    with Server("demo", scenario(tmp_path, groups=groups, events=events, description=HOSTILE[0], speed=10)) as demo:
        page.goto(f"{demo.url}/#/topic?name=orders")
        expect(page.locator(".records")).to_contain_text(HOSTILE[0])
        assert fits_the_screen(page)
        for name in SHOWN:
            button(page, f"Stop {name}").click()
            expect(button(page, f"Stop {name}")).to_be_disabled()
        post(demo, "speed", speed=3600)
        expect(page.locator("tr.lost")).to_have_count(len(HOSTILE))
        for view, names in [("topic?name=orders", ".lane"), ("groups", ".pairs .group"), ("losses", ".losses .group")]:
            page.goto(f"{demo.url}/#/{view}")
            expect(page.locator(f"{names} .name")).to_have_count(len(HOSTILE))
            assert set(page.locator(f"{names} .name").all_text_contents()) == set(SHOWN)
            assert (page.locator("main img").count(), fits_the_screen(page)) == (0, True)
        for view in ("Topics", "Findings"):
            page.get_by_role("link", name=re.compile(f"^{view}")).click()
            expect(page.get_by_role("heading", level=1)).to_have_text(view)
            assert fits_the_screen(page)
        page.goto("about:blank")


def test_pages_and_controls_work_behind_a_path_prefix(demo, page):
    asked = []

    def forward(request):
        asked.append(request.path)
        query = "&".join(f"{key}={value}" for key, value in request.query.items())
        path = f"{request.path.removeprefix('/tools/kafka')}?{query}"
        status, headers, body = demo.request(path, request.method, request.body or None, dict(request.headers))
        return Response(status, body, headers["Content-Type"], {"Content-Encoding": headers["Content-Encoding"]})

    proxy = HttpServer("127.0.0.1:0", forward)
    proxy.start()
    try:
        page.goto(f"{proxy.url}/tools/kafka/")
        button(page, "Stop billing").click()
        expect(button(page, "Stop billing")).to_be_disabled()
        page.goto("about:blank")
    finally:
        proxy.stop()
    assert [path for path in asked if not path.startswith("/tools/kafka/")] == []


def test_another_site_cannot_use_a_control(server, page, errors):
    other = HttpServer("127.0.0.1:0", lambda _: Response(body=b"<p>Another site", content_type="text/html"))
    other.start()
    try:
        page.goto(other.url)
        send = "([url, options]) => fetch(url, {method: 'POST', body: '{\"speed\": 7}', ...options}).catch(() => {})"
        for options in ({"mode": "no-cors"}, {"headers": JSON}):
            page.evaluate(send, [f"{server.url}/ui/demo/speed", options])
    finally:
        other.stop()
    assert server.json("/ui/data/groups")["demo"]["speed"] == 300
    eventually(lambda: page.title() or any("preflight" in error for error in errors))
    page.close()
    errors.clear()


def test_a_lesson_is_on_its_topics_page_and_its_fix_is_seen_to_work(page):
    with Server("demo", "not-compacting") as server:
        page.goto(server.url)
        page.locator(".lessons").get_by_role("link", name="slow-cleaner").click()
        lesson = page.get_by_role("region", name="Lesson of slow-cleaner")
        reasons = page.get_by_role("region", name="Compaction and expiry")
        expect(lesson).to_contain_text("the cleaner of broker 3 runs at 50 KiB/s")
        expect(reasons).to_contain_text("cleaner-stalled")
        button(lesson, "Lift the throttle on broker 3").click()
        expect(reasons).not_to_contain_text("cleaner-stalled")
        page.goto("about:blank")


def test_sizes_take_units_and_a_setting_without_effect_says_so(demo, page):
    assert post(
        demo, "alter-topic", topic="orders", settings={"retention.bytes": "1 GiB", "min.insync.replicas": "1"}
    ) == (200, None)
    page.goto(f"{demo.url}/#/topic?name=orders")
    form = page.get_by_role("form", name="Settings")
    expect(form.get_by_label("retention.bytes", exact=True)).to_have_value(str(2**30))
    expect(form.locator("label").filter(has_text="min.insync.replicas")).to_contain_text("not simulated")
