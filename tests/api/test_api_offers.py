"""Offer rules, their preview, overrides, and named readers of the feed."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from api_support import assert_problem, drain, exchange, feed_of, listed, stock

from rig.checks import wait_for
from rig.serve import API_KEY

RULES = {"feePercent": 3.5, "roundTo": 1000, "endIn": 900, "margins": [{"percent": 10, "minProfit": 70_000}]}


@pytest.fixture
def items(crawler, market):
    """They cost 1,000,000 and 621,000 won."""
    items = market.add("shop", 2)
    for item, price in zip(items, (1_000_000, 621_000), strict=True):
        market.set_price(item, price)
    stock(crawler.start(), market, 0)
    return items


def offer(crawler, item):
    return crawler.get(f"/v1/products/{item}")["offer"]


def test_rules_are_kept_as_given_and_their_offers_are_in_products_checks_and_events(crawler, receiver, items):
    assert_problem(crawler.call("GET", "/v1/offer-rules"), 404, "offer rules")
    assert (offer(crawler, items[0]), receiver.wait_for(2)[0]["data"]["product"]["offer"]) == (None, None)

    assert crawler.call("PUT", "/v1/offer-rules", RULES) == (202, {"count": 2, "done": True})
    assert crawler.get("/v1/offer-rules") == RULES
    shown = offer(crawler, items[0])
    assert (shown["cost"], shown["price"], shown["profit"], shown["withheld"]) == (1_000_000, 1_139_900, 100_003, None)
    assert crawler.check(items[0])["offer"] == shown
    assert {"field": "offer", "from": None, "to": shown} in [
        event["data"]["changes"][0] for event in receiver.wait_for(4)[2:]
    ]
    assert len(listed(crawler, "/v1/events", on="offer")) == 2

    assert crawler.call("DELETE", "/v1/offer-rules") == (202, {"count": 2, "done": True})
    assert (offer(crawler, items[0]), crawler.get("/v1/status")["selling"]["hasRules"]) == (None, False)


def test_a_preview_counts_the_moves_and_changes_nothing(crawler, items):
    crawler.set_offer_rules(**RULES)
    other = {"margins": [{"percent": 0}], "exclude": [{"maxCost": 700_000}]}
    preview = crawler.ok("POST", "/v1/offer-rules/preview", other)
    assert (preview["products"], preview["fall"], preview["withheld"], preview["nextCursor"]) == (2, 1, 1, None)
    assert [(one["itemNo"], one["from"], one["to"]) for one in preview["largestMoves"]] == [
        (items[0], 1_139_900, 1_000_000)
    ]
    assert crawler.ok("POST", f"/v1/offer-rules/preview?cursor={items[0]}", other)["products"] == 1
    assert (crawler.get("/v1/offer-rules"), offer(crawler, items[0])["price"]) == (RULES, 1_139_900)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"feePercent": 100}, "feePercent"),
        ({"feePercent": "3.5"}, "feePercent"),
        ({"roundTo": -1}, "roundTo"),
        ({"margins": [{"percent": 10}, {"percent": 1.234}]}, "margins[1].percent"),
        ({"margins": [{"percnt": 10}]}, "margins[0].percnt"),
        ({"margins": [[None, 10]]}, "margins"),
        ({"margins": [{"percent": 1, "when": [["shop"]]}]}, "margins[0].when"),
        ({"exclude": [{"sellers": ["a b"]}]}, "exclude[0].sellers[0]"),
    ],
    ids=str,
)
def test_bad_rules_are_refused_whole_with_the_field_named(world, change, field):
    for method, path in [("PUT", "/v1/offer-rules"), ("POST", "/v1/offer-rules/preview")]:
        reply = world.crawler.call(method, path, RULES | change)
        assert_problem(reply, 422, field)
        assert reply[1]["details"]["field"] == field
    assert world.crawler.call("GET", "/v1/offer-rules")[0] == 404


def test_an_override_stays_until_null_ends_it(crawler, items):
    crawler.set_offer_rules(**RULES)
    path = f"/v1/products/{items[0]}/offer"
    crawler.ok("PATCH", path, {"price": 1_290_000, "name": " 겨울 코트 "})
    product = crawler.ok("PATCH", path, {"hidden": True})
    assert product["overrides"] == {"hidden": True, "price": 1_290_000, "name": "겨울 코트"}
    assert (product["offer"]["name"], product["offer"]["price"], product["offer"]["withheld"]) == (
        "겨울 코트",
        1_290_000,
        "hidden",
    )
    assert_problem(crawler.call("PATCH", path, {"hidden": False, "name": ""}), 422, "name")
    assert_problem(crawler.call("PATCH", path, {"price": 0}), 422, "price")

    shown = crawler.ok("PATCH", path, {"hidden": None, "price": None})["offer"]
    assert (shown["name"], shown["price"], shown["withheld"]) == ("겨울 코트", 1_139_900, None)


def test_rules_that_a_kill_interrupts_reach_every_product_once(crawler, market, receiver):
    market.set_quirks(fullSize=False)
    items = stock(crawler.start(), market, 400)
    drain(crawler)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(crawler.call, "PUT", "/v1/offer-rules", RULES)
        wait_for("the first offer", lambda: offer(crawler, items[0]), every=0.001)
        crawler.kill()
    crawler.start()
    events = receiver.wait_for(2 * len(items))
    assert sorted(event["data"]["version"] for event in events) == [1] * len(items) + [2] * len(items)


def test_a_chat_shows_the_shops_price_and_why_an_offer_is_withheld(crawler, market, items, new_receiver):
    crawler.set_offer_rules(**RULES)
    feed_of(crawler, 4)
    chat = new_receiver(200)
    crawler.add_destination("chat", chat.url, type="slack", language="ko", filter={"on": ["offer"]})
    market.set_price(items[0], 1_100_000)
    crawler.crawl("shop")
    crawler.ok("PATCH", f"/v1/products/{items[1]}/offer", {"hidden": True})
    expected = ["쇼핑몰 판매가 1,139,900원 → 1,253,900원", "쇼핑몰 판매 보류 (숨김)"]
    wait_for("the messages", lambda: all(words in str(chat.accepted) for words in expected))


def test_a_reader_that_gives_a_name_is_listed_until_it_is_deleted(crawler, items):
    feed_of(crawler, 2)
    cursor = crawler.get("/v1/feed?reader=storefront&limit=1")["cursor"]
    [reader] = listed(crawler, "/v1/readers")
    assert (reader["name"], reader["silent"], reader["unreadSince"] is None) == ("storefront", False, False)
    crawler.get(f"/v1/feed?reader=storefront&after={cursor}")
    assert listed(crawler, "/v1/readers")[0]["unreadSince"] is None
    assert_problem(crawler.call("GET", "/v1/feed?reader=a%20b"), 422, "reader")

    assert exchange(crawler, "DELETE", "/v1/readers/storefront", f"Bearer {API_KEY}")[0] == 204
    assert_problem(crawler.call("DELETE", "/v1/readers/storefront"), 404, "storefront")
