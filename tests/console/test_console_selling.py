"""Offer rules, a product's offer, and the purchase list."""

from playwright.sync_api import expect

RULES = {"margins": [{"percent": 10}]}


def test_rules_are_previewed_and_change_nothing_until_they_are_applied(console, crawler, items):
    console.sign_in("offers")
    values = {"Margin, in percent": 12.5, "Fee, in percent": 3.5, "Round up to": 1000, "End in": 900}
    console.fill(values, console.main)
    console.press("Preview")

    expect(console.dialog).to_contain_text("of 12 products would be on sale")
    assert crawler.call("GET", "/v1/offer-rules")[0] == 404
    console.press("Apply the rules")

    expect(console.toast).to_contain_text("Changed 12 offers")
    rules = {"margins": [{"percent": 12.5}], "feePercent": 3.5, "roundTo": 1000, "endIn": 900}
    assert crawler.get("/v1/offer-rules") == rules


def test_bad_rules_are_refused_at_the_field(console, crawler):
    crawler.start().set_offer_rules(**RULES)
    console.tolerate(422)
    console.sign_in("offers")
    console.fill({"Round up to": 100, "End in": 900}, console.main)
    console.press("Preview")

    expect(console.main.get_by_role("alert")).to_contain_text("End in must be")
    expect(console.main.get_by_label("End in")).to_have_attribute("aria-invalid", "true")


def test_a_price_that_is_set_below_cost_withholds_the_offer_and_says_so(console, crawler, market, items):
    market.leave_units(items[0], 2)
    crawler.crawl("atelier")
    crawler.set_offer_rules(**RULES)
    console.sign_in(f"products/{items[0]}")
    offer = console.card("Offer")
    expect(offer).to_contain_text(f"₩{crawler.get(f'/v1/products/{items[0]}')['offer']['price']:,}")

    for price, state in [(1000, "Withheld"), ("", "On sale")]:
        console.press("Set by hand")
        console.fill({"Shop's price": price})
        console.press("Save")
        expect(offer).to_contain_text(state)


def test_a_paid_order_is_listed_is_at_risk_when_its_unit_goes_and_is_marked_purchased(console, crawler, market, items):
    crawler.set_offer_rules(**RULES)
    crawler.order("order-1", market.leave_units(items[0], 1))
    [purchase] = crawler.get("/v1/purchases")["items"]
    console.sign_in("purchases")
    row = console.rows(console.card("atelier"))
    for text in ("Order order-1", f"₩{purchase['cost']:,}", f"₩{purchase['profit']:,}"):
        expect(row).to_contain_text(text)
    expect(row.get_by_role("link", name="Buy")).to_have_attribute("href", purchase["url"])

    market.sell_out(items[0])
    crawler.check(items[0])
    expect(row.locator(".badge")).to_have_text("Too few left")

    console.press(f"Mark {items[0]} of order order-1 as purchased")
    console.press("Mark as purchased")
    expect(console.main).to_contain_text("There is nothing to buy")
    assert crawler.get("/v1/reservations/order-1")["status"] == "PURCHASED"
