from types import SimpleNamespace

import pytest
from cli_support import HOSTILE_NAME, drain

from rig.market import Market
from rig.receiver import Receiver
from rig.serve import Crawler


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A crawled system for tests that change nothing.

    `shop` has a schedule, two runs and 6 products; the first changed price. `odd` has a product with a hostile name.
    """
    folder = tmp_path_factory.mktemp("shop")
    with Market() as market, Receiver() as receiver, Crawler(folder, market, receiver) as crawler:
        items, [odd] = market.add("shop", 6), market.add("odd", 1)
        market.edit(items[0], price=1_545_600)
        market.edit(items[1], name="Plain coat")
        crawler.start().register("odd", name="Odd \u202eshop")
        crawler.crawl("odd")
        market.edit(odd, name=HOSTILE_NAME, description=HOSTILE_NAME)
        crawler.crawl("odd")
        crawler.finish(crawler.register("shop", name="마이샵 본점", schedule=True)["latestRun"]["executionId"])
        market.edit(items[0], price=899_000)
        run = crawler.crawl("shop")
        drain(crawler)
        event = crawler.get(f"/v1/products/{items[0]}/events")["items"][0]
        ids = {"run": run["executionId"], "item": items[0], "event": event["id"], "odd": odd}
        yield SimpleNamespace(crawler=crawler, market=market, items=items, ids=ids)
