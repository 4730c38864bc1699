"""Adding, crawling, scheduling and exporting a seller."""

import csv
import io
import json
import re

from playwright.sync_api import expect

COLUMNS = (
    "itemNo,sellerId,name,brand,price,originalPrice,discountRate,currency,soldOut,listed,totalStock,options,"
    "categories,origin,condition,shippingType,shippingFee,url,images,version,priceCheckedAt,stockCheckedAt,"
    "brandCode,brandNameKr,sellingPrice,shippingFeeType,customsDuty"
)


def test_a_seller_is_added_and_its_crawl_is_watched_to_the_end(console, crawler, market):
    market.add("atelier", 30)
    crawler.start(CRAWLER_POOL_PER_SECOND="12")
    console.sign_in()
    console.main.get_by_role("link", name="Add the first one").click()
    console.press("Add seller")
    console.dialog.get_by_label("Seller ID").fill("atelier")
    console.dialog.get_by_label("Name").fill("아뜰리에 서울")
    console.press("Add seller", console.dialog)

    row = console.rows().filter(has_text="아뜰리에 서울")
    console.press("Crawl now", row)
    expect(row.get_by_role("progressbar")).to_be_visible()
    expect(row).to_contain_text(re.compile(r"[1-9]\d?% · \d+ of \d+ tasks"))
    expect(row).to_contain_text("Completed")
    expect(row.locator("[data-label=Products]")).to_have_text("30")
    expect(row.locator("[data-label='Data age']")).to_have_text(re.compile("Prices .*(ago|now)Stock .*(ago|now)"))
    requests = crawler.get("/v1/sellers/atelier")["requests"]
    expect(row.locator("[data-label='Requests today'] > div")).to_have_text([str(requests["today"]), "0 yesterday"])

    row.get_by_role("link").click()
    products = console.card("Products")
    expect(console.rows(products)).to_have_count(20)
    console.press("Next", products)
    expect(console.rows(products)).to_have_count(10)
    console.press("Previous", products)
    expect(console.rows(products)).to_have_count(20)


def test_a_refused_form_says_why_and_keeps_what_was_typed(console, items):
    console.tolerate(409, 422)
    console.sign_in("sellers")
    console.press("Add seller")
    console.dialog.get_by_label("Name").fill("또 하나")
    for seller, reason in [("..", "Seller ID must start with a letter"), ("atelier", "registered already")]:
        console.dialog.get_by_label("Seller ID").fill(seller)
        console.press("Add seller", console.dialog)
        expect(console.dialog.get_by_role("alert")).to_contain_text(reason)
    expect(console.dialog.get_by_label("Name")).to_have_value("또 하나")


def test_a_seller_is_edited_scheduled_and_its_run_cancelled(console, crawler, items):
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    console.sign_in("sellers/atelier")
    console.press("Edit")
    console.dialog.get_by_label("Name").fill("아뜰리에 부산")
    console.dialog.get_by_label("Interval in days").fill("3")
    console.dialog.get_by_label("Mode").select_option("Adaptive")
    console.dialog.get_by_label("Requests a day").fill("1200")
    console.press("Save")
    expect(console.title()).to_have_text("아뜰리에 부산")
    expect(console.figure("Requests today")).to_contain_text("of 1,200")

    console.press("Turn schedule on")
    expect(console.main).to_contain_text("scheduled every 3 days")
    console.press("Cancel run")
    console.press("Go back")
    expect(console.dialog).to_have_count(0)
    assert crawler.get("/v1/sellers/atelier")["latestRun"]["completedAt"] is None
    console.press("Cancel run")
    console.press("Cancel run", console.dialog)
    expect(console.rows(console.card("Runs")).first).to_contain_text("Cancelled")

    console.press("Turn schedule off")
    expect(console.main).to_contain_text("not scheduled")
    console.press("Edit")
    console.dialog.get_by_label("Status").select_option("Inactive")
    console.press("Save")
    expect(console.button("Crawl now")).to_have_count(0)
    assert crawler.get("/v1/sellers/atelier")["status"] == "INACTIVE"


def test_a_listing_only_run_reads_prices_and_no_stock(console, crawler, market, items):
    market.edit(items[0], price=market.items()[items[0]]["price"] + 100)
    before = len(market.log())
    console.sign_in("sellers/atelier")
    console.press("Read listing only")
    latest = console.rows(console.card("Runs")).first
    expect(latest).to_contain_text(re.compile("Listing, manual.*Completed"))
    expect(console.card("Products")).to_contain_text(f"₩{market.items()[items[0]]['price']:,}")
    assert len(market.log()) - before < len(items)


def test_a_seller_is_retired_and_then_deleted(console, crawler, market, receiver, items):
    console.tolerate(409)
    console.sign_in("sellers/atelier")
    console.press("Delete")
    expect(console.dialog).to_contain_text("Retire it first")
    console.press("Close")

    console.press("Retire")
    market.add("atelier", 1)
    crawler.crawl("atelier")
    console.press("Retire and remove 12 products")
    expect(console.complaint).to_contain_text("it now has 13 products, not 12")
    console.press("Retire and remove 13 products")
    expect(console.toast).to_contain_text("Removed 13 products")
    assert [event["data"]["reason"] for event in receiver.wait_for(26)[13:]] == ["retired"] * 13
    expect(console.button("Retire")).to_have_count(0)

    console.press("Delete")
    console.press("Delete seller")
    expect(console.main).to_contain_text("No sellers yet")
    console.go("Changes")
    expect(console.rows().first).to_contain_text("Removed because its seller was retired")


def test_a_seller_that_someone_else_deletes_is_not_shown_as_it_was(console, crawler):
    console.tolerate(404)
    crawler.start().register("mistyped")
    console.sign_in("sellers/mistyped")
    crawler.ok("DELETE", "/v1/sellers/mistyped")
    expect(console.title()).to_have_text("Not found")


def test_a_failed_run_is_explained_and_mended_from_the_overview(console, crawler, market):
    market.add("atelier", 3)
    crawler.start().register("atelier")
    market.set_outage(500)
    crawler.crawl("atelier")
    market.set_outage(None)
    console.sign_in("sellers/atelier")
    console.card("Runs").get_by_role("link", name="1 failed task").click()
    expect(console.rows(console.card("Failed tasks"))).to_contain_text("500")

    console.go("Overview")
    problems = console.card("Needs attention")
    expect(problems).to_contain_text("crawlctl crawl atelier --wait")
    console.press("Crawl now", problems)
    expect(console.main).to_contain_text("Nothing needs attention")


def test_a_run_shows_its_warnings(console, crawler, market, items):
    market.edit(items[0], price=0)
    run = crawler.crawl("atelier")
    console.sign_in("sellers/atelier")
    console.card("Runs").get_by_role("link", name="1 warning").click()
    expect(console.card("Warnings")).to_contain_text(run["warnings"][0])


def test_held_removals_wait_for_a_confirmation(console, crawler, market, receiver, items):
    for item in items[:9]:
        market.remove(item)
    crawler.crawl("atelier")
    console.sign_in()
    expect(console.card("Needs attention").locator("code")).to_have_text("crawlctl sellers removals atelier")
    console.main.get_by_role("link", name="Review removals").click()
    expect(console.rows(console.card("Held removals"))).to_have_count(9)

    console.press("Confirm removals")
    console.page.keyboard.press("Enter")
    expect(console.dialog).to_have_count(0)
    assert crawler.get("/v1/sellers/atelier")["heldRemovals"] == 9

    console.press("Confirm removals")
    console.press("Remove 9 products")
    expect(console.card("Held removals")).to_have_count(0)
    expect(console.rows(console.card("Products"))).to_have_count(3)
    # Each was unlisted first.
    removed = [event for event in receiver.wait_for(12 + 9 + 9) if event["type"] == "PRODUCT_REMOVED"]
    assert sorted(event["data"]["product"]["itemNo"] for event in removed) == items[:9]


def test_a_resync_announces_every_product_again(console, receiver, items):
    console.sign_in("sellers/atelier")
    console.press("Resync")
    console.dialog.get_by_label("Versions above").fill("40")
    console.press("Resync", console.dialog)
    expect(console.toast).to_contain_text("Announced 12 products")
    assert [event["data"]["version"] for event in receiver.wait_for(24)[12:]] == [41] * 12


def test_the_export_is_whole_safe_in_a_spreadsheet_and_the_same_as_the_command_lines(console, crawler, market):
    items = market.add("atelier", 210)
    market.edit(items[-1], stock={})
    formulas = ["=1+1", "+82 코트", "-30% 세일", "@SUM(A1)"]
    for item, name in zip(items, [*formulas, '니트, "울"; 100%'], strict=False):
        market.edit(item, name=name)
    crawler.start().register("atelier")
    crawler.crawl("atelier")
    console.sign_in("sellers/atelier")

    name, content = console.download("Export CSV")
    assert name == "atelier-products.csv"
    assert content.startswith(b"\xef\xbb\xbf")
    assert content.count(b"\r\n") == content.count(b"\n") == 211
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert ",".join(rows[0]) == f"{COLUMNS},offerName,offerCost,offerPrice,offerProfit,offerStock,offerWithheld"
    assert [int(row["itemNo"]) for row in rows] == items
    assert [row["name"] for row in rows[:5]] == [*(f"'{formula}" for formula in formulas), '니트, "울"; 100%']
    printed = crawler.run("products", "export", "atelier", "--format", "csv").stdout
    assert rows == list(csv.DictReader(io.StringIO(printed.removeprefix("\ufeff"))))

    # As API Gateway does when it is asked too often.
    console.tolerate(429)
    console.page.route("**/v1/export?*", lambda route: route.fulfill(status=429), times=1)
    name, content = console.download("Export JSONL")
    assert name == "atelier-products.jsonl"
    products = [json.loads(line) for line in content.splitlines()]
    assert [product["itemNo"] for product in products] == items
    assert products[0] == crawler.get(f"/v1/products/{items[0]}")
