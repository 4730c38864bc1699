"""A bad value is refused with the form's own label and a plain limit."""

from playwright.sync_api import expect

WHOLE = "must be a whole number from"


def test_each_bad_value_of_a_seller_is_named_by_its_label(console, items):
    console.sign_in("sellers/atelier")
    for label, values, rule in [
        ("Requests a day", ["0", "-5", "1.5", "99999999999", "1e30"], f"{WHOLE} 1 to 100,000,000."),
        ("Interval in days", ["31", ""], f"{WHOLE} 1 to 30."),
        ("Sweep, in minutes", ["4", "1441"], f"{WHOLE} 5 to 1,440."),
        ("Steep fall, in percent", ["100"], f"{WHOLE} 1 to 99."),
        ("Name", ["", "   ", "가" * 201], "must be 1 to 200 characters."),
    ]:
        for value in values:
            console.press("Edit")
            console.fill({label: value})
            console.press("Save")
            expect(console.complaint).to_have_text(f"{label} {rule}")
            expect(console.dialog.get_by_label(label, exact=True)).to_be_focused()
            console.press("Go back")

    console.press("Resync")
    console.fill({"Versions above": "1e20"})
    console.press("Resync", console.dialog)
    expect(console.complaint).to_contain_text(f"Versions above {WHOLE} 0 to")


def test_the_servers_refusals_are_put_in_the_forms_words(console, items):
    console.tolerate(422)
    console.sign_in("sellers/atelier")
    console.press("Edit")
    console.fill({"Mode": "Adaptive", "Requests a day": 1})
    console.press("Save")
    expect(console.complaint).to_contain_text("Requests a day is too small to keep 12 products fresh")
    expect(console.dialog.get_by_label("Requests a day")).to_have_attribute("aria-invalid", "true")

    _, refusal = console.crawler.call("PATCH", "/v1/sellers/atelier", {"priceGuard": {"dropPercent": 100}})
    console.page.route("**/v1/sellers/atelier", lambda route: route.fulfill(status=422, json=refusal))
    console.press("Save")
    expect(console.complaint).to_have_text(f"Steep fall, in percent {WHOLE} 1 to 99.")


def test_an_id_that_is_too_long_is_refused_rather_than_cut(console, crawler):
    crawler.start()
    console.sign_in("sellers")
    console.press("Add seller")
    console.page.keyboard.insert_text("a" * 50)
    console.fill({"Name": "긴 이름"})
    console.press("Add seller", console.dialog)
    expect(console.complaint).to_contain_text("Seller ID must be 1 to 49 Latin letters")
