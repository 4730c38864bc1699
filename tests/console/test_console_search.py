"""Searching, filtering and exporting products, and finding one's place again."""

import csv
import io
import json
import unicodedata

import pytest
from playwright.sync_api import expect


def search(console, words):
    console.main.get_by_role("searchbox").fill(words)
    console.press("Search")


def expect_found(console, items):
    expect(console.cells("Product")).to_have_count(len(items))
    expect(console.cells("Product")).to_contain_text([str(item) for item in items])


def test_products_are_found_by_words_model_number_and_link(console, crawler, market, items):
    market.edit(items[4], name="테디베어 코트 MM-1016&A")
    crawler.crawl("atelier")
    console.sign_in("products")
    expect_found(console, items)
    link = crawler.get(f"/v1/products/{items[7]}")["url"]
    for words, found in [
        ("코트 테디베어", [items[4]]),
        (f"{link}?utm=a&b#top", [items[7]]),
        ("mm-1016&a", [items[4]]),
        ("prada", [items[2], items[8]]),
        (unicodedata.normalize("NFD", "테디베어"), [items[4]]),
    ]:
        search(console, words)
        expect_found(console, found)
    search(console, "없는상품")
    expect(console.main).to_contain_text("No products found")
    console.main.get_by_role("link", name="clear the filters").click()
    expect_found(console, items)
    expect(console.main.get_by_role("searchbox")).to_have_value("")


def test_filters_narrow_the_list_and_survive_a_reload(console, crawler, market, items):
    others = market.add("milano", 2)
    crawler.register("milano")
    crawler.crawl("milano")
    market.edit(items[2], stock=dict.fromkeys(market.items()[items[2]]["stock"], 0))
    crawler.ok("PATCH", "/v1/sellers/atelier", {"priceGuard": None})
    market.edit(items[8], price=5_000_000)
    market.remove(items[0])
    crawler.crawl("atelier")
    console.sign_in("products")
    for values, found in [
        ({"Seller": "milano"}, others),
        ({"Seller": "All sellers", "Brand": "prada"}, [items[2], items[8]]),
        ({"Stock": "Sold out"}, [items[2]]),
        ({"Stock": "In stock", "Brand": "", "Lowest price": 4_000_000}, [items[8]]),
        ({"Highest price": 4_500_000}, []),
        ({"Stock": "Any", "Lowest price": "", "Highest price": "", "Catalogue": "Removed"}, [items[0]]),
    ]:
        for label, value in values.items():
            console.fill({label: value}, console.main)
            console.press("Search")
        expect_found(console, found)
    console.page.reload()
    expect(console.cells("State")).to_have_text(["Removed"])
    expect(console.main.get_by_label("Catalogue")).to_have_value("true")


def test_a_search_that_cannot_be_made_keeps_its_form(console, items):
    console.tolerate(400, 422)
    console.sign_in("products?minPrice=9&maxPrice=1")
    expect(console.main).to_contain_text("The lowest price is above the highest")
    console.fill({"Lowest price": -1}, console.main)
    console.press("Search")
    expect(console.toast).to_contain_text("Lowest price must be a whole number from 0 to")
    console.open("products?soldOut=perhaps", "Products")
    expect(console.main).to_contain_text("The search could not be made")
    search(console, "prada")
    expect(console.rows()).to_have_count(2)


def test_a_search_is_repeated_when_asked_and_not_with_every_refresh(console, crawler, market, items):
    console.sign_in("products?q=prada")
    expect(console.rows()).to_have_count(2)
    market.edit(items[0], name="PRADA 스타일")
    crawler.crawl("atelier")
    console.wait_for_refresh()
    assert len([url for url in console.requests if "/v1/products?" in url]) == 1
    console.press("Search")
    expect(console.rows()).to_have_count(3)


def test_an_export_takes_the_filters_and_matches_the_command_lines(console, crawler, market, items):
    market.edit(items[8], stock={})
    for _ in range(2):
        crawler.crawl("atelier")
    console.sign_in("products?brand=prada")

    def printed(*flags):
        return crawler.run("products", "export", "--brand", "prada", *flags).stdout.removeprefix("\ufeff")

    def table(text):
        return list(csv.reader(io.StringIO(text)))

    name, content = console.download("Export CSV")
    assert (name, len(table(content.decode("utf-8-sig")))) == ("products.csv", 3)
    assert table(content.decode("utf-8-sig")) == table(printed("--format", "csv"))

    console.main.get_by_label("One row for each size").check()
    name, content = console.download("Export CSV")
    expect(console.toast).to_contain_text("Saved products-by-size.csv")
    assert name == "products-by-size.csv"
    assert table(content.decode("utf-8-sig")) == table(printed("--format", "csv", "--by-size"))
    _, content = console.download("Export JSONL")
    lines = printed("--format", "jsonl", "--by-size").splitlines()
    assert [*map(json.loads, content.splitlines())] == [*map(json.loads, lines)]


@pytest.mark.parametrize(
    ("route", "more", "presses", "row"),
    [("products", "Next", 6, 8), ("sellers/atelier", "Next", 6, 8), ("changes", "Show older", 2, 120)],
)
def test_back_returns_to_the_same_place(console, crawler, market, route, more, presses, row):
    items = market.add("atelier", 135)
    crawler.start().register("atelier")
    crawler.crawl("atelier")
    page = console.page
    page.set_viewport_size({"width": 1280, "height": 500})
    console.sign_in(route)
    for count in range(presses):
        console.press(more)
        expect(console.main).to_contain_text(f"Page {count + 2}" if more == "Next" else "")
    link = console.cells("Product").nth(row).get_by_role("link").first
    link.scroll_into_view_if_needed()
    name, top = link.inner_text(), link.bounding_box()["y"]
    assert page.evaluate("scrollY") > 0
    link.click()
    expect(console.title()).to_have_text(name)
    assert page.evaluate("scrollY") == 0

    # Neither a newer event nor a new notice may push the rows down.
    market.edit(items[0], description="새 설명")
    crawler.ok("POST", f"/v1/products/{items[0]}/check")
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(link).to_have_text(name)
        expect(link).to_be_focused()
        assert link.bounding_box()["y"] == pytest.approx(top, abs=2)

    console.go("Agents")
    page.goto(f"{crawler.url}/#/{route}")
    expect(console.cells("Product").first).to_be_visible()
    expect(console.main.get_by_text(name)).to_have_count(0)
