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
def test_a_hold_that_grew_behind_the_dialog_is_asked_about_again(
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
    console.button(answer.format(7)).dblclick(delay=150)
    expect(console.dialog.get_by_role("alert")).to_contain_text("now 9, not 7")
    assert crawler.get(SELLER)[count] == 9

    hold(items[9:10])
    console.button(answer.format(9)).press("Enter")
    expect(console.dialog.get_by_role("alert")).to_contain_text("now 10, not 9")
    expect(console.button("Go back")).to_be_focused()
    console.press(answer.format(10))
    expect(console.dialog).to_have_count(0)
    assert crawler.get(SELLER)[count] == 0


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
    assert crawler.get(SELLER)["priceGuard"] == {"dropPercent": 30, "allowedPerListing": 5}

    # Someone else's change survives a form in which the guard was not touched.
    console.press("Edit")
    theirs = {"dropPercent": 40, "allowedPerListing": 0}
    crawler.ok("PATCH", SELLER, {"priceGuard": theirs})
    console.dialog.get_by_label("Name").fill("아뜰리에 부산")
    console.press("Save")
    expect(console.title()).to_have_text("아뜰리에 부산")
    console.press("Edit")
    expect(console.dialog.get_by_label("Steep falls allowed")).to_have_value("0")
    console.dialog.get_by_label("Hold steep price falls").uncheck()
    console.press("Save")
    expect(console.main).to_contain_text("no price guard")
    assert crawler.get(SELLER)["priceGuard"] is None
