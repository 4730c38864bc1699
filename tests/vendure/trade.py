"""A marketplace, a crawler with offer rules, and a shop that sells from it."""

from dataclasses import dataclass
from itertools import count

from rig.checks import wait_for
from rig.market import Market
from rig.serve import Crawler
from rig.shop.clients import Customer, Staff
from rig.shop.server import Shop

RULES = {"margins": [{"percent": 15}], "feePercent": 3.5, "roundTo": 1000, "endIn": 900}
SELLER_NUMBERS = count(1)


def start_crawler(crawler):
    crawler.start().set_offer_rules(**RULES)
    return crawler


def stock_seller(market, crawler, products=1, units=3):
    """A new seller, with `units` of every size. Returns it and its items, not yet crawled."""
    seller = f"seller{next(SELLER_NUMBERS)}"
    items = market.add_in_stock(seller, products, units)
    crawler.register(seller)
    return seller, items


@dataclass
class Trade:
    market: Market
    crawler: Crawler
    shop: Shop

    def __post_init__(self):
        self.staff = Staff(self.shop)

    def customer(self, language="ko"):
        return Customer(self.shop, language)

    def put_on_sale(self, products=1, units=3):
        seller, items = stock_seller(self.market, self.crawler, products, units)
        self.crawler.crawl(seller)
        for item in items:
            self.on_sale(item)
        return seller, items

    def last_unit(self, **fields):
        """A product of which the seller has one unit in all. Returns its item and that variant."""
        seller, [item] = stock_seller(self.market, self.crawler, units=0)
        self.market.leave_units(item, 1)
        self.market.edit(item, **fields)
        self.crawler.crawl(seller)
        [variant] = [each for each in self.on_sale(item)["variants"] if each["stockLevel"] != "OUT_OF_STOCK"]
        return item, variant

    def on_sale(self, item, where=lambda _product: True):
        def product():
            found = self.customer().product(item)
            return found if found and where(found) else None

        return wait_for(f"item {item} to be on sale", product)

    def off_sale(self, item):
        wait_for(f"item {item} to be off sale", lambda: self.customer().product(item) is None)

    def refresh(self, item):
        self.crawler.finish(self.crawler.start_refresh(item))

    def catch_up(self):
        """Products that the shop has are written before new ones, so every earlier change is in when a new one is."""
        self.put_on_sale()

    def offer(self, item):
        return self.crawler.get(f"/v1/products/{item}")["offer"]

    def reservation(self, order, status):
        def found():
            code, reservation = self.crawler.call("GET", f"/v1/reservations/vendure-{order['code']}")
            return reservation if code == 200 and reservation["status"] == status else None

        return wait_for(f"the reservation to be {status}", found)
