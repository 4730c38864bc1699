"""Without a mouse, on a phone, and in the dark."""

from console_driver import TOO_WIDE
from playwright.sync_api import expect

from rig.serve import API_KEY

FOCUS_IS_DRAWN = "getComputedStyle(document.activeElement).outlineStyle !== 'none'"


def tab_to(console, target):
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("target => target === document.activeElement"):
            assert console.page.evaluate(FOCUS_IS_DRAWN)
            return
        console.page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reached {target}")


def test_a_first_crawl_needs_only_the_keyboard(console, crawler, market):
    items = market.add("atelier", 3)
    crawler.start()
    page, keyboard = console.page, console.page.keyboard

    def activate(target):
        tab_to(console, target)
        keyboard.press("Enter")

    page.goto(crawler.url)
    expect(page.get_by_label("API key")).to_be_focused()
    keyboard.type(f"{API_KEY}\n")
    expect(console.title()).to_have_text("Overview")
    keyboard.press("Tab")
    expect(console.button("Skip to content")).to_be_focused()
    activate(page.get_by_role("link", name="Sellers"))
    activate(console.button("Add seller"))
    keyboard.press("Escape")
    expect(console.dialog).to_have_count(0)
    expect(console.button("Add seller")).to_be_focused()
    keyboard.press("Enter")
    keyboard.type("atelier")
    keyboard.press("Tab")
    keyboard.type("아뜰리에")
    tab_to(console, console.dialog.get_by_label("Schedule it"))
    keyboard.press("Space")
    activate(console.button("Add seller", console.dialog))

    expect(console.rows()).to_contain_text("Completed")
    activate(console.main.get_by_role("link", name="아뜰리에"))
    activate(console.main.get_by_role("link", name=market.items()[items[0]]["name"]))
    activate(console.button("Refresh"))
    expect(console.toast).to_contain_text("will be read next")
    expect(console.button("Refresh")).to_be_focused()


def test_a_search_a_check_and_a_new_key_need_only_the_keyboard(console, items):
    console.sign_in("products")
    page, keyboard = console.page, console.page.keyboard

    def activate(target, text="\n"):
        tab_to(console, target)
        keyboard.type(text)

    activate(page.get_by_role("searchbox"), "00003\n")
    expect(console.rows()).to_have_count(1)
    expect(page.get_by_role("searchbox")).to_be_focused()
    activate(console.rows().get_by_role("link").first)
    activate(console.button("Check now"))
    expect(console.card("Check")).to_contain_text("In stock")
    expect(console.button("Check now")).to_be_focused()

    activate(page.get_by_role("link", name="Keys"))
    activate(console.button("Add key"))
    keyboard.type("support\n")
    expect(console.dialog.get_by_label("Key", exact=True)).to_be_focused()
    activate(console.button("Close").and_(page.locator(":not([aria-busy])")))
    expect(console.dialog).to_have_count(0)
    expect(console.button("Add key")).to_be_focused()


def test_focus_and_half_typed_text_survive_a_refresh(console, crawler, items):
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    crawler.ok("POST", "/v1/sellers/atelier/runs")
    console.sign_in("sellers")
    link = console.main.get_by_role("link", name="아뜰리에 서울")
    tab_to(console, link)
    crawler.register("a-row-above")
    expect(console.rows()).to_have_count(2)
    expect(link).to_be_focused()

    for section, opener, label in [
        ("Products", None, "Brand"),
        ("Checks", None, "Item number"),
        ("Sellers", "Add seller", "Seller ID"),
    ]:
        console.go(section)
        if opener:
            console.press(opener)
        console.page.get_by_label(label).press_sequentially("117")
        console.wait_for_refresh()
        console.page.keyboard.type("000")
        expect(console.page.get_by_label(label)).to_have_value("117000")


def test_no_page_overflows_a_phone(console, crawler, market, receiver, items):
    receiver.answer = lambda _event: 500
    crawler.ok("PATCH", "/v1/sellers/atelier", {"priceGuard": None})
    market.edit(items[0], name="띄어쓰기없이아주긴상품명" * 8, price=128_000_000, description="x" * 5_000)
    crawler.crawl("atelier")
    for item in items[3:]:
        market.remove(item)
    run = crawler.crawl("atelier")
    sale = market.add("sale", 6)
    crawler.register("sale")
    crawler.crawl("sale")
    market.slash_prices(sale)
    crawler.crawl("sale")
    crawler.register("W" * 49)
    crawler.add_destination("W" * 64, f"{receiver.url}/{'x' * 300}")
    key = crawler.ok("POST", "/v1/keys", {"name": "W" * 40, "role": "admin"})["key"]
    crawler.ok("PUT", "/v1/demand", {"items": [{"itemNo": items[0], "weight": 1_000_000}]})
    crawler.set_offer_rules(margins=[{"when": {"sellers": ["atelier"]}, "percent": 15}, {"percent": 20}])
    crawler.order("W" * 64, market.leave_units(items[0], 2))
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    console.page.set_viewport_size({"width": 375, "height": 740})
    console.sign_in(key=key)
    for route, title in [
        ("", "Overview"),
        ("sellers/atelier", "아뜰리에 서울"),
        ("sellers/sale", "sale"),
        (f"sellers/{'W' * 49}", "WWW"),
        (f"runs/{run['executionId']}", "Full run"),
        ("changes", "Changes"),
        ("products", "Products"),
        (f"products/{items[0]}", "띄어쓰기"),
        ("holds", "Holds"),
        ("offers", "Offer rules"),
        ("purchases", "Purchases"),
        ("checks", "Checks"),
        ("demand", "Demand"),
        ("destinations", "Destinations"),
        ("keys", "Keys"),
        ("agents", "Agents"),
        ("deliveries", "Deliveries"),
        ("sellers", "Sellers"),
    ]:
        console.open(route, title)
        assert console.page.evaluate(TOO_WIDE) == [], route
    for section, opener in [
        ("Keys", "Add key"),
        ("Demand", "Upload weights"),
        ("Deliveries", "Replay events"),
        ("Destinations", "Add destination"),
        ("Sellers", "Add seller"),
    ]:
        console.go(section)
        console.press(opener)
        assert console.page.evaluate(TOO_WIDE) == [], opener
        console.press("Go back")
    expect(console.rows().first).to_have_css("word-break", "keep-all")


def test_the_colours_follow_the_system(console, crawler):
    crawler.start()
    console.sign_in()
    for scheme, is_dark in [("light", False), ("dark", True)]:
        console.page.emulate_media(color_scheme=scheme)
        red = console.page.evaluate(r"Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0])")
        assert (red < 128) == is_dark
