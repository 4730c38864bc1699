"""What an admin changes through the API."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from api_support import assert_problem, drain, listed, problems, stock

from rig.checks import wait_for


@pytest.fixture
def paused(crawler):
    """Its runs stay open."""
    crawler.start().ok("PATCH", "/v1/status", {"crawlPaused": True})
    return crawler


def test_registering_takes_the_defaults_and_starts_nothing(crawler):
    status, seller = crawler.start().call("POST", "/v1/sellers", {"sellerId": "My.Shop_1-a", "name": " 마이샵 "})
    expected = {"sellerId": "My.Shop_1-a", "name": "마이샵", "status": "ACTIVE", "totalProductCount": 0}
    expected |= {"intervalDays": 1, "listing": "minishop", "mode": "full", "schedule": None, "latestRun": None}
    assert status == 201
    assert seller.items() >= expected.items()
    assert crawler.get("/v1/sellers/My.Shop_1-a") == seller
    assert crawler.get("/v1/sellers/My.Shop_1-a/runs") == {"items": [], "nextCursor": None}


def test_a_numeric_seller_id_is_its_digits(crawler):
    assert crawler.start().register(12345, name="Digits")["sellerId"] == "12345"
    assert crawler.get("/v1/sellers/12345")["name"] == "Digits"
    assert_problem(crawler.call("POST", "/v1/sellers", {"sellerId": "12345", "name": "Twin"}), 409, "12345")


def test_a_patch_changes_only_what_it_names(crawler):
    fields = {"name": "Shop", "intervalDays": 30, "listing": "search", "mode": "adaptive", "dailyRequests": 900}
    assert crawler.start().register("shop", **fields).items() >= fields.items()
    for change in ({"name": "새 이름"}, {"intervalDays": 2}, {"listing": "minishop"}, {"dailyRequests": None}, {}):
        fields |= change
        assert crawler.ok("PATCH", "/v1/sellers/shop", change).items() >= fields.items()


def test_a_schedule_starts_a_run_and_follows_the_interval(paused):
    paused.register("shop")
    status, schedule = paused.call("POST", "/v1/sellers/shop/schedule")
    assert (status, schedule["status"], schedule["ruleName"]) == (201, "ACTIVE", "mustit-crawler-shop")
    assert schedule["scheduleExpression"] == "rate(1 day)"
    assert [run["scheduleId"] for run in listed(paused, "/v1/sellers/shop/runs")] == [schedule["scheduleId"]]
    paused.ok("PATCH", "/v1/sellers/shop", {"intervalDays": 3})
    assert paused.get("/v1/sellers/shop/schedule")["scheduleExpression"] == "rate(3 days)"
    assert_problem(paused.call("PATCH", "/v1/sellers/shop/schedule", {"status": "ACTIVE"}), 409, "ACTIVE")


def test_the_longest_seller_id_fits_a_rule_name(paused):
    assert len(paused.register("x" * 49, schedule=True)["schedule"]["ruleName"]) == 64


def test_a_seller_is_deactivated_after_its_schedule_and_activated_before_it(paused):
    seller, schedule = "/v1/sellers/shop", "/v1/sellers/shop/schedule"
    paused.register("shop", schedule=True)
    assert_problem(paused.call("PATCH", seller, {"status": "INACTIVE"}), 409, "schedule")
    assert paused.ok("PATCH", schedule, {"status": "INACTIVE"})["status"] == "INACTIVE"
    run = paused.ok("PATCH", seller, {"status": "INACTIVE"})["latestRun"]
    assert (run["status"], run["errorMessage"]) == ("FAILED", "cancelled: its seller was deactivated")
    assert_problem(paused.call("PATCH", schedule, {"status": "ACTIVE"}), 409, "INACTIVE")
    paused.ok("PATCH", seller, {"status": "ACTIVE"})
    assert paused.ok("PATCH", schedule, {"status": "ACTIVE"})["status"] == "ACTIVE"
    assert [run["completedAt"] is None for run in listed(paused, f"{seller}/runs")] == [True, False]


def test_requests_at_once_make_one_seller_and_one_run(paused):
    with ThreadPoolExecutor(8) as pool:
        body = {"sellerId": "shop", "name": "Shop"}
        sellers = list(pool.map(lambda _: paused.call("POST", "/v1/sellers", body), range(8)))
        runs = list(pool.map(lambda _: paused.call("POST", "/v1/sellers/shop/runs"), range(8)))
    assert sorted(status for status, _ in sellers) == [201] + [409] * 7
    assert sorted(status for status, _ in runs) == [200] * 7 + [202]
    assert len({run["executionId"] for _, run in runs}) == 1


def test_a_cancelled_run_sends_no_request_and_is_no_problem(paused, market):
    paused.register("shop")
    run = paused.ok("POST", "/v1/sellers/shop/runs")
    assert (run["progressRate"], run["successRate"], run["completedAt"]) == (0, 0, None)
    assert paused.get("/v1/status")["backlog"] == {"openRuns": 1, "tasks": 1, "expectedEnd": None}
    status, run = paused.call("POST", f"/v1/runs/{run['executionId']}/cancel")
    assert (status, run["status"], run["errorMessage"]) == (200, "FAILED", "cancelled by an admin")
    paused.ok("PATCH", "/v1/status", {"crawlPaused": False})
    stock(paused, market, 1, "other")
    assert {request["seller"] for request in market.log() if "seller" in request} == {"other"}
    assert problems(paused) == {}


def test_a_failed_task_can_be_retried_while_its_run_is_open(crawler, market):
    items = market.add("shop", 600)
    # Too large to be read. One of the two is near the front, whichever end the crawl starts from.
    for item in (items[0], items[-1]):
        market.edit(item, description="x" * 11 * 2**20)
    crawler.start(CRAWLER_POOL_PER_SECOND="50").register("shop")
    run = "/v1/runs/" + crawler.ok("POST", "/v1/sellers/shop/runs")["executionId"]
    wait_for("a task to fail", lambda: crawler.get(run)["failedTasks"])
    task = listed(crawler, f"{run}/tasks", status="FAILED")[0]
    assert task["type"] == "PRODUCT_DETAIL"
    assert "10 MB" in task["lastError"]
    assert_problem(crawler.call("GET", f"/v1/products/{task['itemNo']}"), 404, "not been read in full")
    market.edit(task["itemNo"], description="mended")
    status, retried = crawler.call("POST", f"/v1/tasks/{task['taskId']}/retry")
    assert (status, retried["status"]) == (202, "WAITING")
    wait_for("the product", lambda: crawler.call("GET", f"/v1/products/{task['itemNo']}")[0] == 200)
    assert crawler.get("/v1/status")["backlog"]["expectedEnd"]


def test_a_refresh_reads_one_product(crawler, market):
    item = stock(crawler.start(), market, 3)[0]
    market.edit(item, stock=dict.fromkeys(market.items()[item]["stock"], 0))
    before = len(market.log())
    status, run = crawler.call("POST", f"/v1/products/{item}/refresh")
    assert (status, crawler.finish(run["executionId"])["status"]) == (202, "COMPLETED")
    read = [(request["route"], request.get("item")) for request in market.log()[before:] if request["route"] != "home"]
    assert sorted(read) == [("detail", item), ("options", item)]
    assert crawler.get(f"/v1/products/{item}")["soldOut"] is True


def test_confirming_held_removals_announces_them(crawler, market, receiver):
    kept, *gone = stock(crawler.start(), market, 8)
    for item in gone:
        market.remove(item)
    crawler.crawl("shop")
    assert crawler.call("POST", "/v1/sellers/shop/removals/confirm") == (202, {"count": 7, "done": True})
    # Each was unlisted first.
    removals = [event for event in receiver.wait_for(8 + 7 + 7) if event["type"] == "PRODUCT_REMOVED"]
    assert sorted(event["data"]["product"]["itemNo"] for event in removals) == gone
    assert [product["itemNo"] for product in listed(crawler, "/v1/sellers/shop/products")] == [kept]
    assert (listed(crawler, "/v1/sellers/shop/removals"), problems(crawler)) == ([], {})


def test_a_replay_sends_the_chosen_events_again_unchanged(crawler, market, receiver):
    stock(crawler.start(), market, 2, "early")
    stock(crawler, market, 3, "late")
    drain(crawler)
    events = sorted(receiver.events(), key=lambda event: event["data"]["product"]["itemNo"])
    between = crawler.get("/v1/sellers/late")["latestRun"]["startedAt"]
    for path, body, expected in [
        (f"/v1/events/{events[0]['id']}/replay", {}, events[:1]),
        ("/v1/events/replay", {"sellerId": "early"}, events[:2]),
        ("/v1/events/replay", {"from": between}, events[2:]),
        ("/v1/events/replay", {"status": "COMPLETED", "to": between}, events[:2]),
    ]:
        receiver.accepted.clear()
        assert crawler.call("POST", path, body)[0] == 202
        drain(crawler)
        assert sorted(receiver.accepted, key=lambda event: event["data"]["product"]["itemNo"]) == expected


def test_a_resync_announces_everything_above_the_given_version(crawler, market, receiver):
    kept, gone = stock(crawler.start(), market, 2)
    market.remove(gone)
    crawler.crawl("shop")
    drain(crawler)
    assert crawler.call("POST", "/v1/sellers/shop/resync", {"minVersion": 500}) == (202, {"count": 2, "done": True})
    again = {event["data"]["product"]["itemNo"]: event for event in receiver.wait_for(5)[3:]}
    assert {item: event["data"]["version"] for item, event in again.items()} == {kept: 501, gone: 501}
    assert [again[item]["type"] == "PRODUCT_REMOVED" for item in (kept, gone)] == [False, True]


def test_agents_that_were_never_used_keep_their_times(crawler):
    agents = listed(crawler.start(), "/v1/agents")
    crawler.kill()
    assert listed(crawler.start(), "/v1/agents") == agents


def test_blocked_agents_are_not_used(crawler, market):
    crawler.start()
    for agent in range(1, 51):
        assert crawler.ok("PATCH", f"/v1/agents/{agent}", {"status": "BLOCKED"})["status"] == "BLOCKED"
    assert list(problems(crawler)) == ["NO_AGENTS"]
    assert_problem(crawler.call("PATCH", "/v1/agents/7", {"status": "BLOCKED"}), 409, "BLOCKED")
    agent = crawler.ok("PATCH", "/v1/agents/7", {"status": "ACTIVE"})
    stats = crawler.get("/v1/agents/stats")
    assert (stats["availableAgents"], stats["blockedAgents"], stats["availableRate"]) == (1, 49, 2)
    stock(crawler, market, 2)
    assert {request["agent"] for request in market.log()} == {agent["userAgent"]}
