"""Finding a change, and looking at one product."""

import re

from playwright.sync_api import expect

from rig.proxy import fill_in_fields


def test_a_price_change_is_found_and_followed_to_its_product(console, crawler, market, items):
    before = market.items()
    cheaper, scarcer = before[items[0]], before[items[1]]
    market.edit(items[0], price=899_000)
    market.edit(items[1], stock=dict.fromkeys(scarcer["stock"], 0))
    crawler.crawl("atelier")
    console.sign_in()
    console.go("Changes")
    expect(console.rows()).to_have_count(14)

    kind = console.main.get_by_label("Kind of change")
    kind.select_option("Stock and options")
    expect(console.rows()).to_have_count(1)
    expect(console.rows()).to_contain_text("Sold out no → yes")
    kind.select_option("Price")
    console.main.get_by_label("Seller").select_option("아뜰리에 서울")
    expect(console.rows()).to_contain_text(f"Price ₩{cheaper['price']:,} → ₩899,000")
    console.page.reload()
    expect(kind).to_have_value("price")

    console.rows().get_by_role("link", name=cheaper["name"]).click()
    expect(console.title()).to_have_text(cheaper["name"])
    chart = console.card("Price history").get_by_role("img")
    expect(chart).to_have_accessible_name(
        f"Price history: lowest ₩899,000, highest ₩{cheaper['price']:,}, latest ₩899,000"
    )
    expect(chart.locator("circle")).to_have_count(2)


def test_the_feed_filters_by_day_and_offers_older_and_newer_changes(console, crawler, market):
    items = market.add("atelier", 60)
    crawler.start().register("atelier")
    crawler.crawl("atelier")
    console.sign_in("changes")
    expect(console.rows()).to_have_count(50)
    console.press("Show older")
    expect(console.rows()).to_have_count(60)

    market.edit(items[0], price=899_000)
    crawler.crawl("atelier")
    console.press("Show newer changes")
    expect(console.rows().first).to_contain_text("₩899,000")

    console.main.get_by_label("To", exact=True).fill("2020-01-01")
    expect(console.main).to_contain_text("No changes found")
    console.main.get_by_label("From").fill("2021-01-01")
    expect(console.main).to_contain_text("The first day is after the last")
    console.go("Changes")
    expect(console.main.get_by_label("From")).to_have_value("")
    expect(console.rows()).to_have_count(50)


def test_a_product_is_found_by_number_and_refreshed(console, market, items):
    console.tolerate(404)
    console.sign_in("products/42")
    expect(console.title()).to_have_text("Product not found")
    console.main.get_by_role("link", name="Search the products").click()
    console.main.get_by_role("searchbox").fill(f" {items[3]} ")
    console.press("Search")
    console.rows().get_by_role("link", name=market.items()[items[3]]["name"]).click()
    expect(console.rows(console.card("Options"))).to_have_count(3)
    expect(console.main).to_contain_text("On sale")

    market.edit(items[3], stock=dict.fromkeys(market.items()[items[3]]["stock"], 0))
    console.press("Refresh")
    expect(console.rows(console.card("Options"))).to_have_text([re.compile("Sold out$")] * 3)
    expect(console.rows(console.card("History")).first).to_contain_text("Sold out no → yes")
    expect(console.main.get_by_role("group", name="Refresh")).to_contain_text("Refreshed at")


def test_the_fields_that_shops_map_and_price_by_are_shown(console, crawler, market, proxy):
    proxy.alter = fill_in_fields
    [item] = market.add("atelier", 1)
    crawler.start().register("atelier")
    for price in (990_000, 980_000):
        market.edit(item, sellingPrice=price)
        crawler.crawl("atelier")
    console.sign_in(f"products/{item}")
    expect(console.figure("Price")).to_contain_text("Before coupons ₩980,000")
    expect(console.rows(console.card("Options")).first).to_contain_text("KR 55")
    for fact in ("Korean brand name막스마라", "Brand code1204", "Shipping fee typeFREE", "Customs dutyYes"):
        expect(console.card("Details")).to_contain_text(fact)
    for fact in ("Category keyW16", f"Catalogue ID{item // 2}", "Delivery time평균 배송 1일 소요"):
        expect(console.card("Details")).to_contain_text(fact)
    console.go("Changes")
    console.main.get_by_label("Kind of change").select_option("Price")
    expect(console.rows()).to_have_count(1)
    expect(console.rows()).to_contain_text("Selling price ₩990,000 → ₩980,000")
