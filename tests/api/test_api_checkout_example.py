"""`examples/checkout.py`, run against `serve` with a shop's key."""

import subprocess
import sys

import pytest
from api_support import stock

from rig.paths import ROOT


class Checkout:
    """An order for the first size of a crawled product, at a tenth above its cost."""

    def __init__(self, crawler, market):
        self.crawler, self.market = crawler, market
        [self.item] = stock(crawler, market, 1)
        market.set_price(self.item, 1_000_000)
        crawler.crawl("shop")
        self.price, self.option = 1_100_000, crawler.get(f"/v1/products/{self.item}")["options"][0]["optionNo"]
        self.key = crawler.ok("POST", "/v1/keys", {"name": "checkout", "role": "shop"})["key"]
        self.set_stock(ordered=2, others=2)

    def set_stock(self, ordered, others):
        sizes = dict.fromkeys(self.market.items()[self.item]["stock"], others)
        self.market.edit(self.item, stock=sizes | {str(self.option): ordered})

    def decide(self, *flags):
        order = [str(number) for number in (self.item, self.price, self.option) if number]
        command = [sys.executable, "-S", ROOT / "examples" / "checkout.py", *order, *flags]
        env = self.crawler.env | {"CRAWLER_API_KEY": self.key}
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()


@pytest.fixture
def checkout(crawler, market):
    return Checkout(crawler.start(), market)


def test_orders_are_accepted_while_their_size_has_units_that_no_other_holds(checkout):
    assert [checkout.decide("--order", order) for order in ("a", "a", "b")] == ["accept"] * 3
    assert checkout.decide("--order", "c") == "refuse: that size is not in stock"


def test_a_deleted_product_is_refused(checkout, market):
    market.remove(checkout.item)
    assert checkout.decide() == "refuse: it is no longer there"


def test_a_rise_is_accepted_until_it_has_eaten_the_margin(checkout, market):
    market.set_price(checkout.item, 1_050_000)
    assert checkout.decide() == "accept"

    market.set_price(checkout.item, 1_150_000)
    assert checkout.decide() == "refuse: that price no longer covers its cost"


def test_with_no_answer_no_payment_is_taken(checkout, crawler):
    crawler.run("pause").check_returncode()
    assert checkout.decide() == "try again later: PAUSED"

    crawler.run("keys", "delete", "checkout").check_returncode()
    assert checkout.decide().startswith("try again later: HTTP Error 401")

    crawler.kill()
    assert checkout.decide().startswith("try again later: ")
