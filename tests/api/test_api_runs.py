"""Refreshes, runs that read only the listing, and what a failed run leaves behind."""

from concurrent.futures import ThreadPoolExecutor

from api_support import assert_problem, listed, problems, stock


def test_asking_many_times_for_one_refresh_makes_one(crawler, market):
    item, other = stock(crawler.start(), market, 2)
    before = len(market.log())
    crawler.pause_crawling()
    with ThreadPoolExecutor(8) as shoppers:
        replies = list(shoppers.map(lambda _: crawler.call("POST", f"/v1/products/{item}/refresh"), range(24)))
    [(status, run)] = {(status, run["executionId"]) for status, run in replies}
    assert (status, len(crawler.runs("shop"))) == (202, 2)
    others = crawler.start_refresh(other)
    assert others != run
    crawler.pause_crawling(False)
    assert [crawler.finish(one)["status"] for one in (run, others)] == ["COMPLETED"] * 2
    assert market.reads(before) == [(route, one) for route in ("detail", "options") for one in (item, other)]
    assert crawler.start_refresh(item) != run


def test_a_listing_run_brings_prices_and_reads_only_what_is_new_or_missing(crawler, market):
    dearer, sold, gone, *_ = stock(crawler.start(), market, 5)
    market.edit(dearer, price=2_000_000)
    market.sell_out(sold)
    market.remove(gone)
    [new] = market.add("shop", 1)
    before = len(market.log())
    run = crawler.crawl("shop", kind="listing")
    assert (run["kind"], run["status"], run["totalTasksCreated"], run["completedTasks"]) == (
        "LISTING",
        "COMPLETED",
        4,
        4,
    )
    assert market.reads(before) == [("detail", gone), ("detail", new), ("options", new)]
    products = {product["itemNo"]: product for product in listed(crawler, "/v1/sellers/shop/products")}
    assert list(products) == list(market.items())
    assert (products[dearer]["price"], products[sold]["soldOut"]) == (2_000_000, False)
    assert crawler.crawl("shop", kind="full")["kind"] == "FULL"
    assert crawler.get(f"/v1/products/{sold}")["soldOut"] is True


def test_an_unknown_kind_starts_nothing(crawler):
    crawler.start().register("shop")
    for kind in ("refresh", "LISTING", "", 1):
        assert_problem(crawler.call("POST", "/v1/sellers/shop/runs", {"kind": kind}), 422, "kind")
    assert crawler.runs("shop") == []


def test_a_failed_run_is_a_problem_until_one_succeeds_whatever_is_cancelled(crawler, market):
    stock(crawler.start(), market, 1)
    market.set_outage(500)
    assert crawler.crawl("shop")["status"] == "FAILED"
    failure = problems(crawler)["FAILED_RUN"]
    market.set_outage(None)
    crawler.pause_crawling()
    for _ in range(2):
        retry = crawler.start_run("shop")
        assert problems(crawler)["FAILED_RUN"] == failure
        crawler.ok("POST", f"/v1/runs/{retry}/cancel")
        assert problems(crawler)["FAILED_RUN"] == failure
    crawler.pause_crawling(False)
    assert crawler.crawl("shop")["status"] == "COMPLETED"
    assert problems(crawler) == {}
