"""From the time on a sell-out's event until Vendure's Shop API no longer shows the product.

The shop runs on PostgreSQL with the plugin's default settings: idle, and then while it imports a new seller.
"""

import random
import time
from datetime import datetime

from bench.report import progress, show_spread, spread, table
from rig.admin import SAMPLE_RULES
from rig.checks import require, wait_for
from rig.client import Json
from rig.market import Market
from rig.processes import scratch_folder
from rig.receiver import Receiver
from rig.serve import Crawler
from rig.shop.clients import Customer, Staff
from rig.shop.server import shop_of

POLL_SECONDS = 2


def add_seller(market: Market, crawler: Crawler, seller: str, products: int) -> list[int]:
    items = market.add_in_stock(seller, products, 1)
    crawler.register(seller)
    crawler.crawl(seller)
    return items


def time_sell_out(market: Market, crawler: Crawler, customer: Customer, item: int) -> float:
    # Otherwise each would come just after the poll that brought the one before.
    time.sleep(random.uniform(0, POLL_SECONDS))
    market.sell_out(item)
    crawler.check(item)
    wait_for("it to go off sale", lambda: customer.product(item) is None)
    off_sale = time.time()
    [event] = crawler.get("/v1/events?on=soldOut&limit=1")["items"]
    require(event["data"]["product"]["itemNo"] == item, f"the latest sell-out is not that of {item}")
    return off_sale - datetime.fromisoformat(event["timestamp"]).timestamp()


def measure(sell_outs: int, importing: int) -> Json:
    with (
        scratch_folder() as folder,
        Market() as market,
        Receiver() as receiver,
        Crawler(folder, market, receiver) as crawler,
    ):
        crawler.start().set_offer_rules(**SAMPLE_RULES)
        items = add_seller(market, crawler, "first", 2 * sell_outs)
        progress("starting Vendure")
        with shop_of(crawler, folder) as shop:
            customer = Customer(shop)
            wait_for("the catalogue to go on sale", lambda: customer.count_on_sale() == len(items))
            idle = [time_sell_out(market, crawler, customer, item) for item in items[:sell_outs]]
            add_seller(market, crawler, "second", importing)
            busy = [time_sell_out(market, crawler, customer, item) for item in items[sell_outs:]]
            imported = Staff(shop).count("products") - len(items)
    seconds = {"idle": spread(idle), "importing": spread(busy)}
    return {"sellOuts": sell_outs, "importing": importing, "importedByTheEnd": imported, "seconds": seconds}


def describe(result: Json) -> str:
    importing = "while importing {importing:,} products ({importedByTheEnd:,} done by the end)".format(**result)
    rows = [
        ["", "seconds"],
        ["idle", show_spread(result["seconds"]["idle"], 2)],
        [importing, show_spread(result["seconds"]["importing"], 2)],
    ]
    return f"sell-outs: {result['sellOuts']}; median (range)\n{table(rows)}"
