"""Reservations and the purchase list."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from api_support import assert_problem, listed, pages, problems, seconds_until, stock

from rig.checks import wait_for


@pytest.fixture
def items(crawler, market):
    return stock(crawler.start(), market, 2)


def act(crawler, basket, action, **body):
    return crawler.call("POST", f"/v1/reservations/{basket}/{action}", body)


def test_of_200_racing_clients_only_as_many_get_a_unit_as_there_are(crawler, market, items):
    line = market.leave_units(items[0], 5)
    with ThreadPoolExecutor(200) as pool:
        answers = pool.map(lambda number: crawler.reserve(f"cart-{number}", line, timeoutSeconds=25), range(200))
    assert Counter(answer["status"] for answer in answers) == {"HELD": 5, "REFUSED": 195}
    assert (
        len(listed(crawler, "/v1/reservations", status="HELD"))
        == crawler.get(f"/v1/products/{items[0]}")["reserved"]
        == 5
    )


def test_a_hold_outlasts_a_kill(crawler, market, items):
    line = market.leave_units(items[0], 1)
    held = crawler.reserve("first", line, holdMinutes=30)
    assert 29 * 60 < seconds_until(held["expiresAt"]) <= 30 * 60
    crawler.kill()
    assert crawler.start().get("/v1/reservations/first") == held
    [refused] = crawler.reserve("second", line)["lines"]
    assert (refused["reason"], refused["available"]) == ("SHORT", 0)


def test_an_order_goes_from_payment_through_the_purchase_list(crawler, market, items):
    market.set_price(items[0], 500_000)
    crawler.crawl("shop")
    crawler.set_offer_rules(feePercent=10, margins=[{"percent": 20}])
    lines = [market.leave_units(items[0], 2) | {"quantity": 2, "unitPrice": 700_000}, market.leave_units(items[1], 1)]
    crawler.reserve("order", *lines)
    assert_problem(act(crawler, "order", "purchase"), 409, "HELD")
    assert [act(crawler, "order", "pay")[1]["status"] for _ in range(2)] == ["PAID", "PAID"]

    [[first], [second]] = pages(crawler, "/v1/purchases", limit=1)
    assert (first["sellerId"], first["quantity"], first["cost"], first["profit"]) == ("shop", 2, 500_000, 130_000)
    assert first["url"].endswith(str(items[0])) and first["option"].startswith("IT ")
    assert second["unitPrice"] == crawler.get(f"/v1/products/{items[1]}")["offer"]["price"]

    market.remove(items[1])
    crawler.crawl("shop")
    assert problems(crawler)["ORDER_AT_RISK"]["details"] == {"reason": "orderAtRisk", "count": 1, "itemNos": [items[1]]}
    assert_problem(act(crawler, "order", "purchase", itemNos=[5]), 422, "itemNos")
    assert act(crawler, "order", "purchase", itemNos=[items[0]])[1]["status"] == "PAID"
    wait_for("the read after the purchase", lambda: crawler.get(f"/v1/products/{items[0]}")["reserved"] == 0)
    assert act(crawler, "order", "purchase")[1]["status"] == "PURCHASED"
    assert (listed(crawler, "/v1/purchases"), problems(crawler)) == ([], {})
    assert_problem(act(crawler, "order", "cancel"), 409, "PURCHASED")


def test_in_doubt_nothing_is_reserved(crawler, market, items):
    crawler.pause_crawling()
    answer = crawler.reserve("cart", market.leave_units(items[0], 1))
    assert (answer["status"], answer["lines"][0]["reason"], answer["expiresAt"]) == ("UNKNOWN", "PAUSED", None)
    assert_problem(act(crawler, "cart", "pay"), 404, "cart")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"quantity": 0}, "lines[0].quantity"),
        ({"quantity": 1.5}, "lines[0].quantity"),
        ({"unitPrice": 0}, "lines[0].unitPrice"),
        ({"itemNo": 0}, "lines[0].itemNo"),
        ({"optionNo": None}, "lines[0].optionNo"),
        ({"customer": "Kim"}, "lines[0].customer"),
    ],
    ids=str,
)
def test_a_bad_line_is_named(world, change, field):
    line = {"itemNo": world.items[0], "optionNo": 1, "quantity": 1} | change
    assert_problem(world.crawler.call("PUT", "/v1/reservations/cart", {"lines": [line]}), 422, field)


def test_a_basket_past_a_limit_is_refused(world):
    line = {"itemNo": 1, "quantity": 1}
    for basket, body, named in [
        ("cart", {"lines": []}, "lines"),
        ("cart", {"lines": [line] * 11}, "at most 10"),
        ("cart", {"lines": [line], "holdMinutes": 0}, "holdMinutes"),
        ("cart", {"lines": [line], "timeoutSeconds": 26}, "timeoutSeconds"),
        ("c" * 65, {"lines": [line]}, "id"),
    ]:
        assert_problem(world.crawler.call("PUT", f"/v1/reservations/{basket}", body), 422, named)
