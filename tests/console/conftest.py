import os
import shutil

import pytest
from console_driver import Console
from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


# Playwright occupies the thread's event loop while it runs, so it ends with each module.
@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root; without it Playwright passes --no-sandbox.
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS, chromium_sandbox=os.geteuid() != 0)
        yield browser
        browser.close()


@pytest.fixture
def locale():
    return "en-US"


@pytest.fixture
def console(browser, crawler, locale):
    """Fails any test in which the page logs an error or asks another origin for anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, timezone_id="Asia/Seoul", locale=locale)
    context.set_default_timeout(PATIENCE_MS)
    console = Console(context.new_page(), crawler)
    yield console
    context.close()
    assert console.errors == []
    assert [url for url in console.requests if not url.removeprefix("blob:").startswith(f"{crawler.url}/")] == []


@pytest.fixture
def items(market, crawler, receiver):
    """The item numbers of the seller `atelier`, crawled and delivered."""
    items = market.add("atelier", 12)
    crawler.start().register("atelier", name="아뜰리에 서울")
    crawler.crawl("atelier")
    receiver.wait_for(len(items))
    return items
