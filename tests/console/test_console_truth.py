"""Screens stay whole under odd data and double presses, and say what is so."""

import pytest
from console_driver import TOO_WIDE
from playwright.sync_api import expect

from rig.checks import wait_for

MAX_ROW_HEIGHT = 320


@pytest.mark.parametrize("width", [375, 1280])
def test_odd_names_and_brands_break_no_list_and_each_row_opens(console, crawler, market, items, width):
    names = ["W" * 3000, "Z" + "\u0301\u0316" * 400, "\u200b\u3164\u2800"]
    for item, name in zip(items, names, strict=False):
        market.edit(item, name=name, brand="W" * 121)
    crawler.crawl("atelier")
    console.page.set_viewport_size({"width": width, "height": 800})
    console.sign_in()

    for route in ("changes", "products"):
        for item in items[: len(names)]:
            console.open(route, route.capitalize())
            link = console.main.locator(f"a[href='#/products/{item}']").first
            expect(link).to_be_visible()
            assert console.page.evaluate(TOO_WIDE) == []
            assert link.bounding_box()["width"] > 5
            assert link.evaluate("link => link.closest('td').offsetHeight") < MAX_ROW_HEIGHT
            link.click()
            expect(console.button("Check now")).to_be_visible()
            assert console.page.evaluate(TOO_WIDE) == []


def test_enter_twice_adds_one_destination_and_leaves_its_secret_on_show(console, crawler, new_receiver):
    crawler.start()
    console.sign_in("destinations")
    console.press("Add destination")
    console.fill({"Name": "shop", "URL": new_receiver().url})

    console.page.keyboard.press("Enter")
    secret = console.dialog.get_by_label("Signing secret")
    expect(secret).to_be_visible()
    console.page.keyboard.press("Enter")

    console.wait_for_refresh()
    assert secret.input_value().startswith("whsec_")


def test_enter_twice_pauses_once(console, crawler):
    crawler.start()
    console.sign_in()
    console.button("Pause crawling").focus()

    console.page.keyboard.press("Enter")
    console.page.keyboard.press("Enter")

    console.wait_for_refresh()
    assert crawler.get("/v1/status")["crawlPaused"]


def test_a_price_guard_that_is_switched_off_and_on_keeps_its_figures(console, crawler):
    crawler.start().register("atelier", priceGuard={"dropPercent": 30, "allowedPerListing": 2})
    guard = crawler.get("/v1/sellers/atelier")["priceGuard"]
    console.sign_in("sellers/atelier")

    for is_on in (False, True):
        console.press("Edit")
        console.fill({"Hold steep prices": is_on})
        console.press("Save")
        expect(console.dialog).to_have_count(0)
        assert crawler.get("/v1/sellers/atelier")["priceGuard"] == (guard if is_on else None)
        console.page.reload()


def test_an_added_destinations_failures_are_shown_without_choosing_it(console, crawler, market, items, new_receiver):
    crawler.add_destination("shop", new_receiver(400).url)
    market.edit(items[0], name="고친 이름")
    crawler.crawl("atelier")

    console.sign_in("deliveries")

    expect(console.main).to_contain_text("The last delivery to shop failed")
    expect(console.rows(console.card("Failed for shop"))).to_have_count(1)


def test_a_catalogue_is_counted_before_it_goes_to_chat(console, crawler, items, new_receiver):
    chat = new_receiver(200)
    console.sign_in("destinations")
    console.press("Add destination")
    console.fill({"Type": "Slack", "Name": "staff", "URL": chat.url, "Start with": "The whole catalogue, then events"})
    console.press("Add destination", console.dialog)

    expect(console.dialog).to_contain_text("Post 12 products to staff?")
    assert crawler.call("GET", "/v1/destinations/staff")[0] == 404
    console.press("Add, and post 12 products")
    wait_for("the first message", lambda: chat.posts)


def test_a_gone_product_that_returns_loses_its_badge_and_its_old_check(console, crawler, market, items):
    market.remove(items[0])
    console.sign_in(f"products/{items[0]}")
    console.press("Check now")
    expect(console.card("Check")).to_contain_text("Gone")

    market.restore(items[0])
    crawler.crawl("atelier")

    expect(console.main).to_contain_text("On sale")
    expect(console.main.locator(".badge", has_text="Gone")).to_have_count(0)


def test_price_drops_has_a_cheaper_return_and_a_tiny_fall_but_no_resync(console, crawler, market, items):
    returning, nudged = items[:2]
    prices = {item: truth["price"] for item, truth in market.items().items()}
    market.remove(returning)
    crawler.crawl("atelier")
    market.restore(returning)
    market.edit(returning, price=prices[returning] * 9 // 10)
    market.edit(nudged, price=prices[nudged] - 100)
    crawler.crawl("atelier")
    crawler.ok("POST", "/v1/sellers/atelier/resync")

    console.sign_in("changes")
    expect(console.rows().first).to_contain_text("Announced again")
    console.fill({"Kind of change": "Price drops"}, console.main)

    expect(console.rows()).to_have_count(2)
    expect(console.rows().filter(has_text="Returned")).to_contain_text(f"₩{prices[returning] * 9 // 10:,}")
    expect(console.main).not_to_contain_text("-0%")


def test_a_product_that_moves_shows_its_new_seller(console, crawler, market, items):
    market.add("milano", 1)
    crawler.register("milano")
    console.sign_in(f"products/{items[0]}")

    market.edit(items[0], seller="milano")
    crawler.crawl("atelier")
    crawler.crawl("milano")

    expect(console.main.locator("a[href='#/sellers/milano']").first).to_be_visible()


def test_one_event_and_a_paused_pool_are_put_in_plain_words(console, crawler, market, items):
    crawler.ok("PATCH", "/v1/status", {"deliveryPaused": True})
    market.edit(items[0], name="고친 이름")
    crawler.crawl("atelier")
    crawler.pause_crawling()
    run = crawler.start_run("atelier")
    console.sign_in()

    for route, title in [("", "Overview"), ("deliveries", "Deliveries"), ("agents", "Agents"), (f"runs/{run}", "run")]:
        console.open(route, title)
        for raw in ("1 events", "MINI_SHOP", "SEARCH", "DETAIL", "OPTION"):
            expect(console.main).not_to_contain_text(raw)
