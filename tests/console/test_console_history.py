"""What a change looks like: edits of long texts, returns, resyncs, and text that would break the layout."""

import re

import pytest
from playwright.sync_api import expect

PROSE = " ".join(f"문장{number} 입니다." for number in range(3_000))
LEFT_EDGES = (
    """(node) => [...node.querySelectorAll("del, .arrow, ins")].map((part) => part.getBoundingClientRect().left)"""
)


@pytest.fixture
def item(market, crawler):
    [item] = market.add("atelier", 1)
    crawler.start().register("atelier")
    return item


@pytest.fixture
def change(console, crawler, market, item):
    """Gives a field two values in turn, and returns the cell that shows the change."""

    def change(field, before, after):
        for value in (before, after):
            market.edit(item, **{field: value})
            crawler.crawl("atelier")
        console.sign_in("changes")
        return console.cells("Change").first

    return change


def test_every_edit_of_a_long_text_is_shown_and_both_texts_on_request(console, change):
    after = PROSE.replace("문장7 ", "정품 ").replace("문장1500 ", "병행수입 ").replace("문장2990 ", "중고 ")
    cell = change("description", PROSE, after)
    expect(cell.locator("del")).to_have_text(["문장7", "문장1500", "문장2990"])
    expect(cell.locator("ins")).to_have_text(["정품", "병행수입", "중고"])
    assert len(cell.inner_text()) < 400
    console.press("Show both texts")
    for side, text in [("Before", PROSE), ("After", after)]:
        assert console.dialog.get_by_role("region", name=side).locator("pre").text_content() == text


@pytest.mark.parametrize(
    ("before", "after", "added"),
    [
        ("x" * 900, "x" * 300 + "y" + "x" * 300 + "z" + "x" * 150 + "w" + "x" * 150, ["y", "z", "w"]),
        ("울 100% 코트", "울 100%  코트", ["␣"]),
        ("울 코트", "울\u200b 코트", ["[U+200B]"]),
        (f"{PROSE}😀", f"{PROSE}😁", ["😁"]),
        (f"{PROSE} 국내 정품 보증", f"{PROSE} 해외 병행 수입", ["해외 병행 수입"]),
    ],
    ids=["no spaces", "a space", "an invisible character", "half a surrogate pair", "a phrase"],
)
def test_an_edit_that_is_easy_to_miss_is_marked(change, before, after, added):
    expect(change("description", before, after).locator("ins")).to_have_text(added)


def test_a_huge_text_that_was_rewritten_stays_short_on_the_page(change):
    cell = change("description", PROSE * 4, " ".join(reversed(PROSE.split())) * 4)
    expect(cell.get_by_role("button")).to_have_text("Show both texts")
    assert len(cell.inner_text()) < 3_000


def test_a_return_shows_what_differs_and_leaves_a_gap_in_the_chart(console, crawler, market, proxy, item):
    crawler.crawl("atelier")
    was = market.items()[item]
    market.edit(item, listed=False)
    proxy.fail(item, 404)
    crawler.crawl("atelier")
    proxy.behave()
    option, stock = next(iter(was["stock"].items()))
    market.edit(item, listed=True, price=was["price"] - 10_000, stock=was["stock"] | {option: 9})
    crawler.crawl("atelier")

    console.sign_in("changes")
    expect(console.cells("Change").locator(".badge:first-child")).to_have_text(["Returned", "Removed", "New"])
    returned = console.cells("Change").first
    expect(returned).to_contain_text(f"Price ₩{was['price']:,} → ₩{was['price'] - 10_000:,}")
    expect(returned).to_contain_text(f"IT 38 {stock} → 9")
    console.fill({"Kind of change": "New products"}, console.main)
    expect(console.cells("Change")).to_have_text([re.compile("^New")])

    console.open(f"products/{item}", was["name"])
    expect(console.cells("Change").first).to_contain_text("Returned")
    chart = console.card("Price history").get_by_role("img")
    expect(chart).to_have_accessible_name(re.compile("removed 1 time$"))
    gap = chart.locator(".gap").bounding_box()
    middle = gap["x"] + gap["width"] / 2
    lines = [line.evaluate("line => line.getBoundingClientRect().toJSON()") for line in chart.locator(".price").all()]
    assert lines
    assert not [line for line in lines if line["left"] < middle < line["right"]]


def test_a_resync_is_not_shown_as_news(console, crawler, market, items):
    market.remove(items[0])
    crawler.crawl("atelier")
    crawler.ok("POST", "/v1/sellers/atelier/resync")
    console.sign_in("changes")
    expect(console.cells("Change").filter(has_text="Announced again")).to_have_count(12)
    for kind, count in [("Removed products", 1), ("New products", 12), ("Returned products", 0)]:
        console.fill({"Kind of change": kind}, console.main)
        expect(console.rows()).to_have_count(count)
    console.open(f"products/{items[0]}", "00001")
    expect(console.cells("Change")).to_contain_text(["Announced again as removed earlier", "Removed", "New"])
    expect(console.card("Price history").locator(".gap")).to_have_count(1)


@pytest.mark.parametrize("mark", ["\u202e", "\u2069\u202e", "\u2067", "עברית"], ids=ascii)
def test_a_name_cannot_swap_before_and_after(change, mark):
    cell = change("name", f"코트 {mark}א", f"{mark} 니트")
    expect(cell).to_contain_text("→")
    edges = cell.evaluate(LEFT_EDGES)
    assert edges == sorted(edges)
    assert not re.search("[\u202a-\u202e\u2066-\u2069]", cell.text_content())


@pytest.mark.parametrize("width", [1280, 375])
def test_long_names_and_colours_are_clamped_and_wrapped(console, crawler, market, proxy, item, width):
    name = "아주긴상품명" * 100
    market.edit(item, name=name)
    proxy.replace("IT 38", "W" * 96)
    crawler.crawl("atelier")
    console.page.set_viewport_size({"width": width, "height": 800})
    console.sign_in(f"products/{item}")
    assert console.title().bounding_box()["height"] < 110
    expect(console.card("Details")).to_contain_text(name)
    options = console.card("Options")
    expect(options).to_contain_text("W" * 96)
    stock, card = console.cells("Stock", options).first.bounding_box(), options.bounding_box()
    assert stock["x"] + stock["width"] <= card["x"] + card["width"]
    for section in ("Products", "Changes"):
        console.go(section)
        assert console.cells("Product").first.bounding_box()["height"] < 120
