"""The check at checkout, when it has an answer."""

import json
import socket
from datetime import UTC, datetime

import pytest
from api_support import assert_problem, drain, has_passed_since, listed, stock, wait_until_older

from rig.checks import wait_for
from rig.loopback import HOST
from rig.serve import API_KEY

BAD_TERMS = [
    *(("maxAgeSeconds", value) for value in (-1, 86_401, "5", True)),
    *(("timeoutSeconds", value) for value in (0, 0.1, 26, "5")),
    ("maxAge", 5),
]


@pytest.fixture
def item(crawler, market):
    return stock(crawler.start(), market, 2)[0]


def stock_of(answer):
    return {str(option["optionNo"]): option["stock"] for option in answer["options"]}


def assert_says(answer, expected):
    assert {field: answer[field] for field in expected} == expected


def both_reads(item):
    return [("detail", item), ("options", item)]


def test_it_answers_live_price_and_stock_from_two_requests_and_no_run(crawler, market, item):
    sizes = dict(zip(market.items()[item]["stock"], (0, 7, 2), strict=True))
    market.edit(item, price=991_300, sellingPrice=999_000, stock=sizes)
    before, asked = len(market.log()), datetime.now(UTC)
    answer = crawler.check(item)
    expected = {"itemNo": item, "availability": "IN_STOCK", "reason": None, "message": None, "totalStock": 9}
    expected |= {"price": 991_300, "marketPrice": 991_300, "sellingPrice": 999_000, "priceHeld": False}
    assert_says(answer, expected)
    assert stock_of(answer) == sizes
    assert has_passed_since(asked, datetime.fromisoformat(answer["checkedAt"]))
    assert (market.reads(before), len(crawler.runs("shop"))) == (both_reads(item), 1)


def test_a_sell_out_is_stored_and_announced_but_the_price_waits_for_the_listing(crawler, market, receiver, item):
    price = market.items()[item]["price"]
    market.sell_out(item)
    market.edit(item, price=price + 1_000)
    answer = crawler.check(item)
    assert (answer["availability"], answer["reason"], answer["price"]) == ("SOLD_OUT", None, price + 1_000)
    product = crawler.get(f"/v1/products/{item}")
    assert (product["soldOut"], product["price"]) == (True, price)
    crawler.check(item)
    drain(crawler)
    [update] = [event["data"] for event in receiver.events() if event["type"] == "PRODUCT_UPDATED"]
    assert {"field": "soldOut", "from": False, "to": True} in update["changes"]
    assert (update["product"]["itemNo"], update["product"]["price"], update["version"]) == (item, price, 2)


def test_max_age_takes_values_that_are_that_fresh_and_no_older(crawler, market, item):
    market.sell_out(item)
    before = len(market.log())
    stored = crawler.check(item, maxAgeSeconds=600)
    assert (stored["availability"], market.reads(before)) == ("IN_STOCK", [])
    wait_until_older(stored["checkedAt"], 1)
    assert crawler.check(item, maxAgeSeconds=1)["availability"] == "SOLD_OUT"
    assert market.reads(before) == both_reads(item)


def test_max_age_never_goes_back_on_a_newer_check(crawler, market, item):
    market.edit(item, price=991_300)
    first = crawler.check(item)
    before = len(market.log())
    again = crawler.check(item, maxAgeSeconds=600)
    assert (again["price"], again["checkedAt"], market.reads(before)) == (991_300, first["checkedAt"], [])
    market.remove(item)
    assert crawler.check(item)["availability"] == "GONE"
    assert crawler.check(item, maxAgeSeconds=600)["availability"] == "GONE"


def test_a_steep_fall_is_shown_but_not_sold_at(crawler, market, item):
    selling_price = market.items()[item]["sellingPrice"]
    [fall] = market.slash_prices([item])
    market.edit(item, sellingPrice=fall["to"])
    expected = {"priceHeld": True, "price": fall["from"], "sellingPrice": selling_price, "marketPrice": fall["to"]}
    assert_says(crawler.check(item), expected | {"availability": "IN_STOCK"})
    crawler.ok("PATCH", "/v1/sellers/shop", {"priceGuard": None})
    assert_says(crawler.check(item), {"priceHeld": False, "price": fall["to"]})


def test_a_held_price_is_sold_at_once_it_is_confirmed(crawler, market):
    fall, *_ = market.slash_prices(stock(crawler.start(), market, 6))
    crawler.crawl("shop")
    item = fall["itemNo"]
    assert crawler.get(f"/v1/products/{item}")["heldPrice"] == fall["to"]
    for terms in ({"maxAgeSeconds": 600}, {}):
        assert_says(crawler.check(item, **terms), {"priceHeld": True, "price": fall["from"], "marketPrice": fall["to"]})
    crawler.ok("POST", "/v1/sellers/shop/held-prices/confirm")
    assert_says(crawler.check(item), {"priceHeld": False, "price": fall["to"]})


def test_a_product_that_is_gone_is_removed_only_by_a_listing(crawler, market, item):
    market.remove(item)
    assert_says(crawler.check(item), {"availability": "GONE", "reason": "NOT_FOUND"})
    assert crawler.get(f"/v1/products/{item}")["removed"] is False
    crawler.crawl("shop")
    before = len(market.log())
    assert_says(crawler.check(item), {"availability": "GONE", "reason": "REMOVED"})
    assert market.reads(before) == []


def test_a_product_that_another_seller_now_has_is_gone(proxy, crawler, item):
    proxy.replace('"shop"', '"rival"')
    answer = crawler.check(item)
    assert (answer["availability"], answer["reason"], "rival" in answer["message"]) == ("GONE", "OTHER_SELLER", True)


def test_a_shop_that_hangs_up_holds_up_no_later_check(proxy, crawler, market, item):
    market.sell_out(item)
    body = json.dumps({"timeoutSeconds": 25})
    head = f"POST /v1/products/{item}/check HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {API_KEY}\r\n"
    with proxy.holding() as arrived, socket.create_connection((HOST, crawler.port), timeout=60) as shop:
        shop.sendall(f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        assert arrived.wait(60)
        shop.shutdown(socket.SHUT_WR)
        # `serve` has seen the shop go once it closes its own end, with no answer.
        assert shop.recv(1) == b""
    wait_for("what was read to be stored", lambda: crawler.get(f"/v1/products/{item}")["soldOut"])
    assert crawler.check(item)["availability"] == "SOLD_OUT"
    assert len(listed(crawler, f"/v1/products/{item}/events")) == 2


def test_bad_terms_and_unknown_items_are_refused_with_no_request(crawler, market, item):
    before = len(market.log())
    for field, value in BAD_TERMS:
        assert_problem(crawler.call("POST", f"/v1/products/{item}/check", {field: value}), 422, field)
    assert_problem(crawler.call("POST", "/v1/products/1/check"), 404, "product")
    assert market.reads(before) == []


def test_a_product_that_has_not_been_read_whole_is_not_found(proxy, crawler, market):
    broken, _ = market.add("shop", 2)
    proxy.fail(broken, 500)
    stock(crawler.start(), market, 0)
    proxy.behave()
    assert_problem(crawler.call("POST", f"/v1/products/{broken}/check"), 404, str(broken))
