"""Asking the marketplace about one product now."""

from playwright.sync_api import expect


def check(console, item, **values):
    console.fill({"Item number or link": item, **values}, console.main)
    console.press("Check")


def test_each_answer_is_shown_for_what_it_is(console, crawler, market, items):
    truth = market.items()
    market.edit(items[0], price=truth[items[0]]["price"] + 700)
    market.edit(items[1], stock=dict.fromkeys(truth[items[1]]["stock"], 0))
    market.remove(items[2])
    [fall] = market.slash_prices([items[3]])
    console.sign_in("checks")
    answer = console.card("Answer")
    for item, expected in [
        (items[0], f"In stock Price₩{truth[items[0]]['price'] + 700:,}"),
        (crawler.get(f"/v1/products/{items[1]}")["url"], "AnswerSold out"),
        (items[2], "AnswerGone"),
        (items[3], f"Price held The marketplace shows ₩{fall['to']:,}"),
    ]:
        check(console, item)
        expect(answer).to_contain_text(expected)

    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    check(console, items[4])
    for text in ("AnswerUnknown", "paused", "Stored price", truth[items[4]]["name"]):
        expect(answer).to_contain_text(text)
    check(console, items[0], **{"Oldest answer, in seconds": 600})
    expect(answer).to_contain_text("AnswerIn stock")
    expect(console.rows(console.card("Earlier answers"))).to_have_count(5)


def test_a_check_that_cannot_be_made_names_the_field(console, items):
    console.tolerate(404)
    console.sign_in("checks")
    complaint = console.main.get_by_role("alert")
    check(console, 42)
    expect(complaint).to_contain_text("Item number or link is not that of a product")
    check(console, items[0], **{"Longest wait, in seconds": 26})
    expect(complaint).to_have_text("Longest wait, in seconds must be a whole number from 1 to 25.")


def test_a_product_that_a_check_finds_gone_is_not_shown_as_on_sale(console, market, items):
    market.remove(items[0])
    console.sign_in(f"products/{items[0]}")
    console.press("Check now")
    expect(console.card("Check")).to_contain_text("Gone")
    expect(console.main).not_to_contain_text("On sale")
