"""`examples/checkout.py`, run against `serve` with a shop's key."""

import subprocess
import sys

import pytest
from api_support import stock

from rig.paths import ROOT


class Checkout:
    """An order for the first size of a crawled product, at the price that the shop has."""

    def __init__(self, crawler, market):
        self.crawler, self.market = crawler, market
        [self.item] = stock(crawler, market, 1)
        product = crawler.get(f"/v1/products/{self.item}")
        self.price, self.option = product["price"], product["options"][0]["optionNo"]
        self.key = crawler.ok("POST", "/v1/keys", {"name": "checkout", "role": "shop"})["key"]
        self.set_stock(ordered=2, others=2)

    def set_stock(self, ordered, others):
        sizes = dict.fromkeys(self.market.items()[self.item]["stock"], others)
        self.market.edit(self.item, stock=sizes | {str(self.option): ordered})

    def decide(self):
        order = [str(number) for number in (self.item, self.price, self.option) if number]
        command = [sys.executable, "-S", ROOT / "examples" / "checkout.py", *order]
        env = self.crawler.env | {"CRAWLER_API_KEY": self.key}
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()


@pytest.fixture
def checkout(crawler, market):
    return Checkout(crawler.start(), market)


def test_an_order_is_accepted_until_its_size_sells_out(checkout):
    assert checkout.decide() == "accept"

    checkout.set_stock(ordered=0, others=2)
    assert checkout.decide() == "refuse: that size is not in stock"

    checkout.set_stock(ordered=0, others=0)
    assert checkout.decide() == "refuse: it is sold out or gone"


def test_a_product_without_options_needs_no_size(checkout, market):
    [checkout.item] = market.add("shop", 1)
    market.edit(checkout.item, stock={}, price=checkout.price)
    checkout.crawler.crawl("shop")
    assert checkout.decide() == "refuse: that size is not in stock"

    checkout.option = None
    assert checkout.decide() == "accept"


def test_a_deleted_product_is_refused(checkout, market):
    market.remove(checkout.item)
    assert checkout.decide() == "refuse: it is sold out or gone"


def test_the_customer_is_asked_about_a_new_price_but_not_a_held_one(checkout, market):
    market.edit(checkout.item, price=checkout.price + 1000)
    assert checkout.decide() == f"ask the customer: the price is now {checkout.price + 1000}"

    market.edit(checkout.item, price=checkout.price // 10)
    assert checkout.decide() == "accept"


def test_with_no_answer_the_order_is_confirmed_later(checkout, crawler):
    crawler.run("pause").check_returncode()
    assert checkout.decide() == "confirm later: an admin has paused crawling"

    crawler.run("keys", "delete", "checkout").check_returncode()
    assert checkout.decide().startswith("confirm later: HTTP Error 401")

    crawler.kill()
    assert checkout.decide().startswith("confirm later: ")
