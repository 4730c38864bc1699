"""Starts the simulated marketplace, the crawler and a Vendure shop on 127.0.0.1, puts a catalogue on sale and places
one order. It runs until Ctrl-C, and keeps nothing. See docs/selling.md."""

import argparse
import secrets
import sys
from pathlib import Path

from rig.admin import SAMPLE_RULES
from rig.checks import RigError, wait_for
from rig.market import Market
from rig.processes import exit_on_signals, scratch_folder
from rig.receiver import Receiver
from rig.serve import QUICK, Crawler
from rig.shop.clients import Customer
from rig.shop.server import Shop, shop_of

SELLER = "atelier"
PRODUCTS = 24


def place_an_order(shop: Shop, items: list[int]) -> None:
    customer = Customer(shop)
    wait_for("the catalogue to go on sale", lambda: customer.count_on_sale() == len(items))
    product = customer.product(items[0]) or {}
    variant = next(variant for variant in product["variants"] if variant["stockLevel"] != "OUT_OF_STOCK")
    order = customer.buy(variant)
    print(f"{len(items)} products are on sale. Order {order['code']} paid ₩{variant['priceWithTax']:,} for", end=" ")
    print(f"{product['name']}, which the console now lists under Purchases.\n")


def run(folder: Path) -> None:
    settings = QUICK | {"CRAWLER_API_KEY": secrets.token_hex(16)}
    with Market() as market, Receiver() as receiver, Crawler(folder, market, receiver, settings) as crawler:
        market.add(SELLER, PRODUCTS)
        crawler.start().register(SELLER)
        crawler.set_offer_rules(**SAMPLE_RULES)
        crawler.crawl(SELLER)
        products = crawler.get("/v1/products")["items"]
        print("Starting Vendure...", flush=True)
        with shop_of(crawler, folder) as shop:
            place_an_order(shop, [product["itemNo"] for product in products if not product["offer"]["withheld"]])
            print(f"Console      {crawler.url}/  key: {crawler.api_key()}")
            print(f"Shop API     {shop.url}/shop-api")
            print(f"Admin API    {shop.url}/admin-api  superadmin: {shop.password}")
            print(f"Marketplace  {market.url}\n\nPress Ctrl-C to stop.", flush=True)
            shop.child.process.wait()
            raise shop.child.failure("stopped")


def main() -> None:
    argparse.ArgumentParser(prog="scripts/shop", description=__doc__).parse_args()
    exit_on_signals()
    try:
        with scratch_folder() as folder:
            run(folder)
    except (RigError, OSError) as error:
        sys.exit(f"scripts/shop: {error}")


if __name__ == "__main__":
    main()
