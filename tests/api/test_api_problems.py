"""What looks healthy and is not: stale values, failing products and runs that were cut short."""

from datetime import UTC, datetime

from api_support import has_passed_since, listed, problems, stock

from rig.checks import wait_for

SELLER = "/v1/sellers/shop"


def details(crawler):
    return {kind: problem["details"] for kind, problem in problems(crawler).items()}


def refresh(crawler, item):
    return crawler.finish(crawler.ok("POST", f"/v1/products/{item}/refresh")["executionId"])


def test_one_stale_value_is_a_problem_until_it_is_read_again(crawler, market):
    stale, other, *_ = stock(crawler.start(), market, 30)
    market.edit(stale, price=0)
    run = crawler.crawl("shop")["executionId"]
    assert details(crawler) == {
        "UNREADABLE_DATA": {"reason": "staleValues", "count": 1, "itemNos": [stale], "executionId": run}
    }
    assert refresh(crawler, other)["status"] == "COMPLETED"
    assert list(problems(crawler)) == ["UNREADABLE_DATA"]
    market.edit(stale, price=900_000)
    crawler.crawl("shop")
    assert problems(crawler) == {}


def test_a_product_that_keeps_failing_is_named_until_it_is_read(crawler, market, proxy):
    broken, *_ = stock(crawler.start(), market, 5)
    proxy.fail(broken, 500)
    for _ in range(3):
        assert crawler.crawl("shop")["status"] == "COMPLETED"
    assert str(broken) in problems(crawler)["FAILING_PRODUCTS"]["message"]
    assert details(crawler)["FAILING_PRODUCTS"] == {"reason": "failingProducts", "count": 1, "itemNos": [broken]}
    proxy.behave()
    assert refresh(crawler, broken)["status"] == "COMPLETED"
    assert problems(crawler) == {}


def test_details_hold_the_figures_of_sellers_and_agents(crawler, market):
    items = stock(crawler.start(), market, 5)
    market.slash_prices(items[:2])
    crawler.crawl("shop")
    assert details(crawler) == {"HELD_PRICES": {"reason": "heldPrices", "count": 2}}
    stock(crawler, market, 0, "empty")
    crawler.ok("PATCH", SELLER, {"status": "INACTIVE"})
    agents = listed(crawler, "/v1/agents")
    for agent in agents:
        crawler.ok("PATCH", f"/v1/agents/{agent['userAgentId']}", {"status": "BLOCKED"})
    assert details(crawler) == {
        "HELD_PRICES": {"reason": "heldPrices", "count": 2},
        "EMPTY_SELLER": {"reason": "emptySeller"},
        "UNWATCHED_PRODUCTS": {"reason": "unwatchedProducts", "count": 5, "why": "sellerInactive"},
        "NO_AGENTS": {"reason": "noAgents", "suspended": 0, "blocked": len(agents)},
    }
    assert crawler.get(f"/v1/runs/{crawler.start_run('empty')}")["waiting"]["reason"] == "AGENTS"


def test_a_short_outage_is_a_warning_with_its_start_and_cause(crawler, market):
    market.set_outage(503)
    start = datetime.now(UTC)
    crawler.start(CRAWLER_PAUSE_SECONDS="600", CRAWLER_TASK_BACKOFF_SECONDS="600")
    # It takes ten different tasks that fail to make an outage.
    for seller in (f"shop{number}" for number in range(10)):
        crawler.register(seller)
        crawler.start_run(seller)
    problem = wait_for("the problem", lambda: problems(crawler).get("MARKETPLACE_DOWN"))
    found = problem["details"]
    assert (problem["severity"], found["reason"]) == ("WARNING", "marketplaceDown")
    assert set(found) == {"reason", "since", "cause"}
    assert "503" in found["cause"]
    assert has_passed_since(start, datetime.fromisoformat(found["since"]))


def test_counts_are_exact_during_a_run_and_after_it_is_cancelled(crawler, market, receiver):
    market.add("shop", 200)
    crawler.start(CRAWLER_POOL_PER_SECOND="40").register("shop")
    path = f"/v1/runs/{crawler.start_run('shop')}"
    receiver.wait_for(3)

    def counts_agree():
        seller, products = crawler.get(SELLER), len(listed(crawler, f"{SELLER}/products"))
        return (seller["totalProductCount"], seller["unreadProductCount"]) == (products, 200 - products)

    # Requests that are under way may still complete a product between the two reads.
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    wait_for("the counts of an open run", counts_agree)
    assert (crawler.get(path)["cancelled"], crawler.get(path)["completedAt"]) == (False, None)
    assert crawler.ok("POST", f"{path}/cancel")["cancelled"] is True
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": False})
    wait_for("every task to end", lambda: crawler.get(path)["completedTasks"] == 401)
    assert counts_agree()
    assert 3 <= crawler.get(SELLER)["totalProductCount"] < 200

    run, tasks = crawler.get(path), listed(crawler, f"{path}/tasks")
    assert {(task["status"], task["cancelled"]) for task in tasks} == {("COMPLETED", False), ("FAILED", True)}
    assert (run["status"], run["failedTasks"]) == ("FAILED", 0)
    assert run["cancelledTasks"] == sum(task["cancelled"] for task in tasks)
    assert crawler.get(SELLER)["latestRun"] == run


def test_a_failed_run_is_not_a_cancelled_one(crawler, market):
    market.set_outage(500)
    crawler.start().register("shop")
    run = crawler.crawl("shop")
    assert (run["status"], run["cancelled"], run["failedTasks"], run["cancelledTasks"]) == ("FAILED", False, 1, 0)
    assert [task["cancelled"] for task in listed(crawler, f"/v1/runs/{run['executionId']}/tasks")] == [False]


def test_a_new_seller_finds_the_listing_that_works_and_remembers_it(crawler, market):
    market.set_quirks(minishopPath="/moved")
    stock(crawler.start(), market, 3)
    seller = crawler.get(SELLER)
    assert (seller["listing"], seller["totalProductCount"], problems(crawler)) == ("search", 3, {})
    assert any("search" in warning for warning in seller["latestRun"]["warnings"])
    crawler.kill()
    before = len(market.log())
    assert crawler.start().crawl("shop")["status"] == "COMPLETED"
    assert "unknown" not in {request["route"] for request in market.log()[before:]}
