"""A form that was opened before another admin's change does not undo that change."""

from playwright.sync_api import expect

SELLER = "/v1/sellers/atelier"
SHOP = "/v1/destinations/shop"
# Playwright does not show the body of a `Request` object.
KEEP_PATCH = """() => {
    const send = fetch;
    window.fetch = (request, options) => {
        if (request.method === "PATCH") window.sentPatch = request.clone().json();
        return send(request, options);
    };
}"""


def edit(console, path, meanwhile, values, within=None):
    """Saves `values` in a form that was opened before the patch `meanwhile`. Returns what the form sent."""
    console.page.reload()
    console.press("Edit", within)
    console.crawler.ok("PATCH", path, meanwhile)
    console.fill(values)
    console.page.evaluate(KEEP_PATCH)
    console.press("Save")
    expect(console.toast).to_contain_text("Saved")
    return console.page.evaluate("sentPatch")


def test_a_sellers_form_sends_only_what_was_changed_in_it(console, crawler):
    def guard():
        return crawler.get(SELLER)["priceGuard"]

    crawler.start().register("atelier")
    console.sign_in("sellers/atelier")
    theirs = {"listing": "search", "priceGuard": {"dropPercent": 30, "allowedPerListing": 2}}
    assert edit(console, SELLER, theirs, {"Name": "아뜰리에"}) == {"name": "아뜰리에"}
    assert crawler.get(SELLER).items() >= (theirs | {"name": "아뜰리에"}).items()

    sent = edit(console, SELLER, {"priceGuard": {"dropPercent": 20}}, {"Steep falls allowed": 7})
    assert (sent, guard()) == ({"priceGuard": {"allowedPerListing": 7}}, {"dropPercent": 20, "allowedPerListing": 7})

    assert edit(console, SELLER, {"name": "밀라노"}, {"Hold steep prices": False}) == {"priceGuard": None}
    assert (crawler.get(SELLER)["name"], guard()) == ("밀라노", None)

    edit(console, SELLER, {"priceGuard": {"dropPercent": 10}}, {"Hold steep prices": True})
    assert guard() == {"dropPercent": 10, "allowedPerListing": 7}


def test_a_destinations_form_sends_only_what_was_changed_in_it(console, crawler, new_receiver):
    def filter_after(theirs, values):
        edit(console, SHOP, {"filter": theirs}, values, card)
        return crawler.get(SHOP)["filter"]

    shop, moved = new_receiver(), new_receiver()
    crawler.start().add_destination("shop", shop.url)
    console.sign_in("destinations")
    card = console.card("shop")
    drops = {"on": ["priceDrop"], "minDropPercent": 10}
    assert edit(console, SHOP, {"filter": drops}, {"URL": moved.url}, card) == {"url": moved.url}
    assert crawler.get(SHOP)["filter"] == drops

    theirs = drops | {"sellers": ["atelier"]}
    assert filter_after(theirs, {"Smallest drop, in percent": 25}) == theirs | {"minDropPercent": 25}

    theirs = {"sellers": ["milano"], "on": ["removed", "priceDrop"], "minDropPercent": 40}
    assert filter_after(theirs, {"Sold out": True}) == theirs | {"on": ["removed", "priceDrop", "soldOut"]}

    theirs = {"on": ["created", "priceDrop", "soldOut"], "minDropPercent": 5}
    assert filter_after(theirs, {"Price drops": False}) == {"on": ["created", "soldOut"]}

    edit(console, SHOP, {"url": shop.url}, {"Events": "Every product event"}, card)
    assert (crawler.get(SHOP)["url"], crawler.get(SHOP)["filter"]) == (shop.url, {})

    assert edit(console, SHOP, {"filter": drops}, {}, card) == {}
    assert crawler.get(SHOP)["filter"] == drops
