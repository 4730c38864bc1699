"""What an open run says that it waits for, when it expects to end, and what may pass it."""

from collections import Counter

import pytest
from api_support import seconds_until, stock

from rig.checks import wait_for


def once_waiting(crawler, run_id, reason):
    """The run and the backlog, once both the run and the status give that reason."""

    def waiting():
        both = crawler.get(f"/v1/runs/{run_id}"), crawler.get("/v1/status")
        return all(one["waiting"] and one["waiting"]["reason"] == reason for one in both) and both

    run, status = wait_for(f"the run to wait for {reason}", waiting, 60)
    assert run["waiting"]["message"] == status["waiting"]["message"]
    assert run["waiting"]["advice"]
    return run, status["backlog"]


def test_a_paused_run_says_so_and_has_no_end(crawler, market):
    stock(crawler.start(), market, 1)
    crawler.pause_crawling()
    run, backlog = once_waiting(crawler, crawler.start_run("shop"), "PAUSED")
    assert (run["expectedEnd"], backlog["expectedEnd"], run["waiting"]["nextTryAt"]) == (None, None, None)
    assert crawler.get("/v1/sellers/shop")["latestRun"] == crawler.runs("shop")[0] == run
    crawler.pause_crawling(False)
    ended = crawler.finish(run["executionId"])
    assert (ended["waiting"], ended["expectedEnd"]) == (None, None)


@pytest.mark.parametrize(("status", "reason"), [(429, "MARKETPLACE"), (503, "RETRY")])
def test_a_run_shows_what_the_marketplace_answered_and_the_next_try(crawler, market, status, reason):
    market.set_outage(status)
    crawler.start(CRAWLER_PAUSE_SECONDS="600", CRAWLER_TASK_BACKOFF_SECONDS="600").register("shop")
    run, backlog = once_waiting(crawler, crawler.start_run("shop"), reason)
    assert str(status) in run["waiting"]["message"]
    assert 400 < seconds_until(run["waiting"]["nextTryAt"]) < 800
    assert (run["expectedEnd"], backlog["expectedEnd"]) == (None, None)


def test_the_expected_end_follows_the_pace(crawler, market):
    market.add("shop", 100)
    crawler.start(CRAWLER_POOL_PER_SECOND="2").register("shop")
    path = f"/v1/runs/{crawler.start_run('shop')}"
    wait_for("the listing", lambda: crawler.get(path)["totalTasksCreated"] == 201)
    run = crawler.get(path)
    assert (run["waiting"], 80 < seconds_until(run["expectedEnd"]) < 150) == (None, True)


def test_a_spent_budget_puts_off_the_end_and_leaves_the_reserve_to_the_shop(crawler, market):
    item, other = stock(crawler.start(CRAWLER_AGENT_PER_HOUR="4", CRAWLER_RESERVE_SHARE="0.5"), market, 2)
    market.add("large", 100)
    crawler.register("large")
    run, backlog = once_waiting(crawler, crawler.start_run("large"), "BUDGET")
    assert 3_000 < seconds_until(run["waiting"]["nextTryAt"]) <= 3_610
    assert all(seconds_until(one["expectedEnd"]) > 3_000 for one in (run, backlog))
    # Agents that are fetching tokens at that moment may go a little past it.
    assert 90 <= len(market.log()) <= 120

    market.sell_out(item)
    assert crawler.check(item)["availability"] == "SOLD_OUT"
    refresh = crawler.ok("POST", f"/v1/products/{other}/refresh")
    assert refresh["completedAt"] or seconds_until(refresh["expectedEnd"]) < 60
    assert crawler.finish(refresh["executionId"])["status"] == "COMPLETED"
    assert crawler.crawl("shop", kind="listing")["status"] == "COMPLETED"
    assert crawler.ended_run(run["executionId"]) is None
    assert max(Counter(request["agent"] for request in market.log()).values()) <= 4
