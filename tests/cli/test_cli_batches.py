"""`serve` killed in the middle of a batch of tasks."""

import threading
from collections import Counter

import pytest
from cli_support import assert_crawl_finishes, stock

PRODUCTS = 9
TASKS = 2 * PRODUCTS + 1


def kill_in_mid_batch(crawler, proxy):
    """Starts a run whose product tasks are one batch, and kills `serve` once it has had a few of their replies."""
    replies, reached, killed = [], threading.Event(), threading.Event()

    def alter(target, _reply):
        if target.endswith(("/options", "/detail/top")):
            replies.append(target)
            if len(replies) > 5:
                reached.set()
                killed.wait(30)

    proxy.alter = alter
    run = crawler.start_run("shop")
    assert reached.wait(30)
    crawler.kill()
    killed.set()
    proxy.behave()
    return run


@pytest.mark.parametrize("is_first_crawl", [True, False], ids=["first crawl", "unchanged crawl"])
def test_no_attempt_is_spent_and_counts_stay_exact(proxy, crawler, market, receiver, is_first_crawl):
    crawler.start(CRAWLER_LEASE_SECONDS="600")
    if is_first_crawl:
        market.add("shop", PRODUCTS)
        crawler.register("shop")
    else:
        stock(crawler, market, PRODUCTS)
    before = len(market.log())
    run = kill_in_mid_batch(crawler, proxy)
    assert 5 < len(market.reads(before)) < 2 * PRODUCTS
    assert_crawl_finishes(crawler.start(), market, receiver, run)

    tasks = crawler.get(f"/v1/runs/{run}/tasks")["items"]
    assert len({task["taskId"] for task in tasks}) == len(tasks) == TASKS
    assert {(task["status"], task["retryCount"], task["lastError"]) for task in tasks} == {("COMPLETED", 0, None)}
    reads = Counter(market.reads(before))
    assert (len(reads), max(reads.values())) == (2 * PRODUCTS, 2)
    days = crawler.get("/v1/stats/daily")["items"]
    assert sum(day["completedTasks"] for day in days) == TASKS * len(crawler.runs("shop"))
