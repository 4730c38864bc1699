"""The key, and marketplace text that tries to be more than text."""

import pytest
from playwright.sync_api import Error, expect

from rig.client import call
from rig.paths import ROOT
from rig.serve import API_KEY

HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


def test_the_key_is_checked_and_kept_for_the_tab_only(console, crawler):
    console.tolerate(401)
    crawler.start()
    page = console.page
    page.goto(crawler.url)
    for wrong in ["not-the-key", "열쇠"]:
        page.get_by_label("API key").fill(wrong)
        console.press("Sign in")
        expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")
        assert page.evaluate("sessionStorage.length") == 0

    console.sign_in()
    page.reload()
    expect(console.title()).to_have_text("Overview")
    assert page.evaluate("[Object.values(sessionStorage), localStorage.length, document.cookie]") == [[API_KEY], 0, ""]
    assert not [url for url in console.requests if API_KEY in url]
    console.press("Sign out")
    expect(console.title()).to_have_text("Sign in")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_replaced_key_leads_back_to_the_sign_in(console, crawler):
    console.tolerate(401, "net::ERR_")
    crawler.start()
    console.sign_in()
    crawler.kill()
    crawler.start(CRAWLER_API_KEY="another-key-0123456789abcdef")
    expect(console.page.get_by_role("alert")).to_contain_text("no longer accepted")


def test_hostile_html_stays_text_on_every_page(console, crawler, market, items):
    description = f'{HOSTILE}<iframe src="{market.url}/frame"></iframe><img src="{market.url}/pixel">'
    market.edit(items[0], name=HOSTILE, description=description)
    crawler.ok("PATCH", "/v1/status", {"deliveryPaused": True})
    crawler.ok("PATCH", "/v1/sellers/atelier", {"name": HOSTILE})
    crawler.crawl("atelier")
    crawler.ok("PUT", "/v1/demand", {"items": [{"itemNo": items[0], "weight": 5}]})
    console.sign_in()
    for route, title in [
        ("", "Overview"),
        ("sellers", "Sellers"),
        ("sellers/atelier", HOSTILE),
        ("changes", "Changes"),
        ("deliveries", "Deliveries"),
        ("products", "Products"),
        ("demand", "Demand"),
        (f"products/{items[0]}", HOSTILE),
    ]:
        console.open(route, title)
        expect(console.main).to_contain_text(HOSTILE)
        expect(console.main.locator("img, script, iframe")).to_have_count(0)
    shown = console.card("Description").locator("pre")
    expect(shown).to_have_text(f'<img src="x"><img src="{market.url}/pixel">')

    # The console does not rely on the API's cleaning.
    uncleaned = crawler.get(f"/v1/products/{items[0]}") | {"description": description}
    console.page.route(f"**/v1/products/{items[0]}", lambda route: route.fulfill(json=uncleaned))
    console.page.reload()
    expect(shown).to_have_text(description)
    expect(console.main.locator("img, script, iframe")).to_have_count(0)
    assert console.page.evaluate("window.ran") is None


def test_the_content_security_policy_refuses_html_from_a_script(console, crawler):
    crawler.start()
    console.sign_in()
    # Chromium logs the refusal too, which must not count as the console's own error.
    with (
        console.page.expect_console_message(lambda message: "TrustedHTML" in message.text),
        pytest.raises(Error, match="TrustedHTML"),
    ):
        console.page.evaluate("html => { document.body.innerHTML = html }", HOSTILE)
    console.errors = [error for error in console.errors if "TrustedHTML" not in error]


def test_only_a_web_address_becomes_a_link(console, crawler, items):
    product = crawler.get(f"/v1/products/{items[0]}")
    console.sign_in(f"products/{items[0]}")
    link = console.main.get_by_role("link", name="Open on the marketplace")
    expect(link).to_have_attribute("href", product["url"])
    expect(link).to_have_attribute("rel", "noreferrer")

    # The simulator cannot be given an address, so the API's answer is replaced.
    hostile = product | {"url": "javascript:window.ran=1//https://"}
    console.page.route(f"**/v1/products/{items[0]}", lambda route: route.fulfill(json=hostile))
    console.page.reload()
    expect(console.title()).to_have_text(product["name"])
    expect(link).to_have_count(0)


def test_every_style_sheet_is_built_into_the_binary(crawler):
    _, styles = call("GET", f"{crawler.start().url}/console/app.css")
    sheets = [file.read_bytes() for file in (ROOT / "shared" / "api" / "console" / "styles").iterdir()]
    assert all(sheet in styles for sheet in sheets)
    assert len(styles) == sum(map(len, sheets))
