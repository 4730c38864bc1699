"""Retiring and deleting sellers."""

import pytest
from api_support import assert_problem, drain, listed, problems, search, stock

from rig.checks import wait_for

SELLER = "/v1/sellers/shop"


def register_with_schedule(crawler, **fields):
    return crawler.finish(crawler.register("shop", schedule=True, **fields)["latestRun"]["executionId"])


def retire(crawler):
    crawler.ok("POST", f"{SELLER}/retire")
    wait_for("its products to go", lambda: crawler.get(SELLER)["totalProductCount"] == 0)


@pytest.fixture
def items(crawler, market):
    items = market.add("shop", 7)
    register_with_schedule(crawler.start())
    return items


def test_retiring_removes_every_product_and_stops_everything(crawler, market, receiver, items):
    kept = stock(crawler, market, 1, "other")
    market.slash_prices(items[:6])
    crawler.crawl("shop")
    crawler.pause_crawling()
    run, before = crawler.start_run("shop"), len(market.log())
    assert crawler.call("POST", f"{SELLER}/retire", {"expected": 7}) == (202, {"count": 7, "done": True})
    crawler.pause_crawling(False)
    drain(crawler)
    removals = [event["data"] for event in receiver.events() if event["type"] == "PRODUCT_REMOVED"]
    assert sorted((data["product"]["itemNo"], data["reason"]) for data in removals) == [(n, "retired") for n in items]
    seller = crawler.get(SELLER)
    assert (seller["status"], seller["schedule"]["status"]) == ("INACTIVE", "INACTIVE")
    assert (seller["totalProductCount"], seller["heldPrices"], problems(crawler)) == (0, 0, {})
    assert (crawler.finish(run)["cancelled"], len(market.log())) == (True, before)
    assert (search(crawler), search(crawler, removed="true")) == (kept, items)
    assert crawler.call("POST", f"{SELLER}/retire") == (202, {"count": 0, "done": True})


def test_a_seller_with_another_count_than_expected_is_left_alone(crawler, items):
    before = crawler.get(SELLER)
    for expected in (0, 6, 8):
        assert_problem(crawler.call("POST", f"{SELLER}/retire", {"expected": expected}), 409, "7")
    assert crawler.get(SELLER) == before


def test_retiring_in_mid_crawl_leaves_nothing_on_sale(crawler, market, receiver):
    market.add("shop", 100)
    crawler.start(CRAWLER_POOL_PER_SECOND="40").register("shop")
    path = f"/v1/runs/{crawler.start_run('shop')}"
    receiver.wait_for(3)
    retire(crawler)
    wait_for("every task to end", lambda: crawler.get(path)["completedTasks"] == 201)
    drain(crawler)
    latest = {event["data"]["product"]["itemNo"]: event["type"] for event in receiver.events()}
    assert (set(latest.values()), search(crawler)) == ({"PRODUCT_REMOVED"}, [])
    assert 3 <= len(latest) < 100


def test_a_seller_with_products_or_an_active_schedule_is_not_deleted(crawler, market):
    register_with_schedule(crawler.start())
    assert_problem(crawler.call("DELETE", SELLER), 409, "schedule")
    crawler.ok("PATCH", f"{SELLER}/schedule", {"status": "INACTIVE"})
    market.add("shop", 1)
    crawler.crawl("shop")
    assert_problem(crawler.call("DELETE", SELLER), 409, "product")
    assert crawler.get(SELLER)["totalProductCount"] == 1


def test_a_mistyped_seller_is_deleted_with_its_problem_and_its_open_run(crawler, market):
    stock(crawler.start(), market, 0)
    assert list(problems(crawler)) == ["EMPTY_SELLER"]
    crawler.pause_crawling()
    run = crawler.start_run("shop")
    assert crawler.ok("DELETE", SELLER)["sellerId"] == "shop"
    crawler.pause_crawling(False)
    assert (crawler.finish(run)["cancelled"], listed(crawler, "/v1/sellers"), problems(crawler)) == (True, [], {})
    for method, path in [("GET", SELLER), ("DELETE", SELLER), ("POST", f"{SELLER}/retire"), ("POST", f"{SELLER}/runs")]:
        assert_problem(crawler.call(method, path), 404, "shop")


def test_history_stays_and_a_seller_that_comes_back_continues_it(crawler, receiver, items):
    product_id = crawler.get(f"/v1/products/{items[0]}")["productId"]
    retire(crawler)
    crawler.ok("DELETE", SELLER)
    assert len(listed(crawler, "/v1/events", sellerId="shop")) == 14
    assert crawler.check(items[0])["reason"] == "REMOVED"

    assert register_with_schedule(crawler, intervalDays=3)["status"] == "COMPLETED"
    drain(crawler)
    seller = crawler.get(SELLER)
    assert (seller["status"], seller["schedule"]["status"], seller["totalProductCount"]) == ("ACTIVE", "ACTIVE", 7)
    history = [event["data"] for event in receiver.events() if event["data"]["product"]["productId"] == product_id]
    assert [(data["version"], data["reason"]) for data in history] == [(1, "new"), (2, "retired"), (3, "returned")]
    assert (search(crawler), problems(crawler)) == (items, {})
