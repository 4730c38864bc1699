from types import SimpleNamespace

import pytest
from api_support import drain, settle, stock

from rig.market import Market
from rig.receiver import Receiver
from rig.serve import Crawler


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A crawled system for tests that change nothing.

    `shop` has 12 products and three runs; its first product changed price twice and its last was removed.
    `gone` has 7 held removals, each unlisted. `idle` has no products and an inactive schedule.
    `off` is inactive. The destination `mirror` has had every event.
    """
    folder = tmp_path_factory.mktemp("world")
    with Market() as market, Receiver() as receiver, Receiver() as mirror, Crawler(folder, market, receiver) as crawler:
        crawler.start(CRAWLER_LOG="debug").add_destination("mirror", mirror.url)
        *items, removed = stock(crawler, market, 13)
        market.remove(removed)
        for price in (599_000, 550_000):
            market.edit(items[0], price=price)
            run = crawler.crawl("shop")
        held = stock(crawler, market, 8, "gone")[1:]
        for item in held:
            market.remove(item)
        crawler.crawl("gone")
        crawler.finish(crawler.register("idle", schedule=True)["latestRun"]["executionId"])
        crawler.ok("PATCH", "/v1/sellers/idle/schedule", {"status": "INACTIVE"})
        crawler.register("off")
        crawler.ok("PATCH", "/v1/sellers/off", {"status": "INACTIVE"})
        drain(crawler)
        settle(crawler, 31, "mirror")
        ids = {
            "run": run["executionId"],
            "task": crawler.get(f"/v1/runs/{run['executionId']}/tasks")["items"][0]["taskId"],
            "event": receiver.events()[0]["id"],
            "item": items[0],
            "removed": removed,
        }
        yield SimpleNamespace(crawler=crawler, market=market, receiver=receiver, items=items, held=held, ids=ids)
