"""Held prices, the price guard, and confirmations of a hold that has changed."""

import pytest
from playwright.sync_api import expect

SELLER = "/v1/sellers/atelier"


@pytest.fixture
def falls(crawler, market, items):
    falls = market.slash_prices(items[:7])
    crawler.crawl("atelier")
    return falls


def test_held_prices_are_confirmed_one_and_then_all(console, crawler, receiver, items, falls):
    console.sign_in()
    [problem] = crawler.get("/v1/status")["problems"]
    for text in ("Held prices", problem["severity"].capitalize(), problem["advice"], problem["action"]):
        expect(console.card("Needs attention")).to_contain_text(text)
    expect(console.card("Sellers")).to_contain_text("7 prices held")
    console.main.get_by_role("link", name="Review prices").click()
    held = console.card("Held prices")
    expect(held.locator("[data-label=From]")).to_have_text([f"₩{fall['from']:,}" for fall in falls])
    expect(held.locator("[data-label=To]")).to_have_text([f"₩{fall['to']:,}" for fall in falls])

    console.press(f"Confirm the price of {items[2]}")
    console.press(f"Confirm ₩{falls[2]['to']:,}")
    expect(console.rows(held)).to_have_count(6)
    assert receiver.wait_for(13)[12]["data"]["product"]["itemNo"] == items[2]

    console.press("Confirm all prices")
    console.press("Confirm 6 prices")
    expect(console.toast).to_contain_text("Confirmed 6 prices")
    expect(held).to_have_count(0)
    assert sorted(event["data"]["product"]["itemNo"] for event in receiver.wait_for(19)[12:]) == items[:7]


@pytest.mark.parametrize(
    ("count", "card", "opener", "answer"),
    [
        ("heldPrices", "Held prices", "Confirm all prices", "Confirm {} prices"),
        ("heldRemovals", "Held removals", "Confirm removals", "Remove {} products"),
    ],
    ids=["prices", "removals"],
)
def test_a_hold_that_grew_behind_the_dialog_is_not_confirmed(
    console, crawler, market, items, count, card, opener, answer
):
    def hold(more):
        if count == "heldPrices":
            market.slash_prices(more)
        else:
            for item in more:
                market.remove(item)
        crawler.crawl("atelier")

    console.tolerate(409)
    hold(items[:7])
    console.sign_in("sellers/atelier")
    console.press(opener)
    hold(items[7:9])
    # The page behind the dialog knows the new number, which the dialog must not send.
    expect(console.page.locator(f"[aria-label='{card}'] tbody tr")).to_have_count(9)
    console.press(answer.format(7))
    expect(console.toast).to_contain_text("Nothing was confirmed: the number held is now 9, not 7")
    expect(console.dialog).to_have_count(0)
    assert crawler.get(SELLER)[count] == 9

    console.press(opener)
    expect(console.button("Go back")).to_be_focused()
    console.press(answer.format(9))
    expect(console.card(card)).to_have_count(0)
    assert crawler.get(SELLER)[count] == 0


def still_held(crawler, route="held-prices"):
    return [held["itemNo"] for held in crawler.get(f"{SELLER}/{route}")["items"]]


@pytest.mark.parametrize("is_alone", [False, True], ids=["all", "one"])
def test_a_price_that_changed_behind_the_dialog_stays_held(console, crawler, market, items, falls, is_alone):
    console.sign_in("sellers/atelier")
    console.press(f"Confirm the price of {items[0]}" if is_alone else "Confirm all prices")
    market.edit(items[0], price=100)
    crawler.crawl("atelier")
    expect(console.page.locator("[data-label=To]").first).to_have_text("₩100")
    console.press(f"Confirm ₩{falls[0]['to']:,}" if is_alone else "Confirm 7 prices")
    confirmed, shown = (0, 1) if is_alone else (6, 7)
    expect(console.toast).to_contain_text(f"Confirmed {confirmed} prices. Of the {shown} shown, 1 changed")
    assert still_held(crawler) == (items[:7] if is_alone else items[:1])


def test_a_removal_that_took_anothers_place_behind_the_dialog_stays_held(console, crawler, market, items):
    for item in items[:8]:
        market.edit(item, listed=False)
    crawler.crawl("atelier")
    console.sign_in("holds")
    console.press("Confirm removals")
    market.edit(items[0], listed=True)
    market.remove(items[8])
    crawler.crawl("atelier")
    expect(console.page.locator("[data-label='Item number']").last).to_have_text(str(items[8]))
    console.press("Remove 8 products")
    expect(console.toast).to_contain_text("Removed 7 products. Of the 8 shown, 1 changed")
    assert still_held(crawler, "removals") == [items[8]]


def test_a_price_that_changed_on_an_earlier_page_stays_held_even_after_a_reload(console, crawler, market, items):
    market.slash_prices(items)
    crawler.crawl("atelier")
    console.sign_in("holds")
    console.press("Next")
    expect(console.rows()).to_have_count(2)
    market.edit(items[0], price=100)
    crawler.crawl("atelier")
    console.page.reload()
    expect(console.rows()).to_have_count(2)
    console.press("Confirm all prices")
    console.press("Confirm 12 prices")
    expect(console.toast).to_contain_text("Confirmed 11 prices. Of the 12 shown, 1 changed")
    assert still_held(crawler) == items[:1]


def test_a_held_rise_is_shown_as_off_sale_and_a_first_price_as_not_announced(console, crawler, market, items):
    console.tolerate(404)
    [new] = market.add("atelier", 1)
    market.edit(new, price=89_000, originalPrice=1_490_000)
    market.edit(items[0], price=999_999_999)
    crawler.crawl("atelier")
    console.sign_in(f"products/{items[0]}")
    expect(console.main).to_contain_text("Its price rose steeply, so your shop was told to take it off sale")
    expect(console.main).to_contain_text("The marketplace shows ₩999,999,999. It stays off sale until")
    expect(console.main).not_to_contain_text("Your shop keeps")
    console.press("Check now")
    expect(console.main).to_contain_text("Its price has risen steeply, and nobody has confirmed that")

    console.go("Holds")
    expect(console.cells("From").last).to_have_text("₩1,490,000")
    expect(console.main).to_contain_text("A new or returning product is not announced")
    console.rows().last.get_by_role("link").click()
    expect(console.main).to_contain_text("A new product whose first price is held has no page")


def test_a_seller_that_is_away_or_unwatched_is_a_problem_with_a_way_on(console, crawler, market, items):
    market.set_quirks(sellerStatus="IDLE")
    crawler.crawl("atelier")
    console.sign_in(f"products/{items[0]}")
    console.press("Check now")
    expect(console.main).to_contain_text("The marketplace does not show its seller as active")
    console.go("Overview")
    attention = console.card("Needs attention")
    expect(attention).to_contain_text("Seller away")
    expect(console.button("Crawl now", attention)).to_be_visible()
    crawler.ok("PATCH", SELLER, {"status": "INACTIVE"})
    expect(attention).to_contain_text("Unwatched products")
    attention.get_by_role("link", name="Open the seller").click()
    expect(console.button("Retire")).to_be_visible()


def test_every_sellers_holds_are_on_one_page(console, crawler, market, falls):
    gone = market.add("milano", 8)
    crawler.register("milano")
    crawler.crawl("milano")
    for item in gone[:7]:
        market.remove(item)
    crawler.crawl("milano")
    console.sign_in()
    expect(console.page.get_by_role("link", name="Holds")).to_contain_text("2 to attend to")
    console.go("Holds")
    expect(console.rows(console.card("Held prices of atelier"))).to_have_count(7)
    expect(console.rows(console.card("Held removals of milano"))).to_have_count(7)
    for label in ("Confirm removals", "Remove 7 products", "Confirm all prices", "Confirm 7 prices"):
        console.press(label)
    expect(console.main).to_contain_text("Nothing is held")


def test_a_hold_that_ended_behind_the_dialog_says_so(console, crawler, market, falls):
    console.tolerate(409)
    console.sign_in("sellers/atelier")
    console.press("Confirm all prices")
    for fall in falls:
        market.edit(fall["itemNo"], price=fall["from"])
    crawler.crawl("atelier")
    console.press("Confirm 7 prices")
    expect(console.toast).to_contain_text("nothing to confirm")
    expect(console.dialog).to_have_count(0)


def test_the_price_guard_is_set_kept_and_turned_off(console, crawler):
    crawler.start()
    console.sign_in("sellers")
    console.press("Add seller")
    for label, value in [("Seller ID", "atelier"), ("Name", "아뜰리에"), ("Steep fall, in percent", "30")]:
        console.dialog.get_by_label(label).fill(value)
    console.press("Add seller", console.dialog)
    console.main.get_by_role("link", name="아뜰리에").click()
    assert crawler.get(SELLER)["priceGuard"] == {"dropPercent": 30, "allowedPerListing": 0}

    # Someone else's change survives a form in which the guard was not touched.
    console.press("Edit")
    theirs = {"dropPercent": 40, "allowedPerListing": 3}
    crawler.ok("PATCH", SELLER, {"priceGuard": theirs})
    console.dialog.get_by_label("Name").fill("아뜰리에 부산")
    console.press("Save")
    expect(console.title()).to_have_text("아뜰리에 부산")
    console.press("Edit")
    expect(console.dialog.get_by_label("Steep falls allowed")).to_have_value("3")
    console.dialog.get_by_label("Hold steep prices").uncheck()
    console.press("Save")
    expect(console.main).to_contain_text("no price guard")
    assert crawler.get(SELLER)["priceGuard"] is None
