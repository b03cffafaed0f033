import pytest
from playwright.sync_api import expect, sync_playwright

from lab.programs import program

PATIENCE_MS = 60_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright holds this thread's event loop for as long as it runs."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=[*QUIET, "--disable-gpu"])


@pytest.fixture
def errors():
    """What the console showed. A test that expects some takes them out."""
    return []


@pytest.fixture
def page(browser, errors):
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert errors == []
