"""Crawls with the Scrapy spider."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from bench.catalogue import SELLER, StockedMarket, offer_of
from bench.cost import CRAWLS, Cost, cost_of
from rig.checks import require
from rig.paths import ROOT
from rig.processes import Child, scratch_folder


def crawl_with_scrapy(market: StockedMarket, database: Path) -> Cost:
    command = [sys.executable, "-P", "-m", "bench.spider", market.url, SELLER, str(database)]
    with Child("Scrapy", command, {"PYTHONPATH": str(ROOT)}, piped=True) as spider:

        def crawl() -> None:
            spider.write_line()
            spider.read_line()

        spider.read_line()
        cost = cost_of(crawl, spider, market)
    with closing(sqlite3.connect(database)) as state:
        rows = state.execute("SELECT item_no, fields FROM products")
        market.require_all("Scrapy", {item: offer_of(json.loads(fields)) for item, fields in rows})
        [changes] = state.execute("SELECT count(*) FROM changes").fetchone()
    require(changes == market.products, f"Scrapy noted {changes} changes for {market.products} products")
    return cost


def with_scrapy(products: int) -> dict[str, Cost]:
    with StockedMarket(products) as market, scratch_folder() as folder:
        return {crawl: crawl_with_scrapy(market, folder / "state.sqlite") for crawl in CRAWLS}
