"""Whatever keeps a check from an answer gives `UNKNOWN`, with its reason and the stored values."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from api_support import seconds_until, stock, wait_until_older


@pytest.fixture
def stored(proxy, crawler, market):
    """A product as it was crawled. It has since become dearer and sold out, which no answer here may claim to know."""
    item = stock(crawler.start(CRAWLER_PAUSE_SECONDS="600"), market, 2)[0]
    market.sell_out(item)
    market.edit(item, price=2_000_000)
    return crawler.get(f"/v1/products/{item}")


def assert_unknown(crawler, stored, reason, named="", **terms):
    answer = crawler.check(stored["itemNo"], **terms)
    assert (answer["availability"], answer["reason"], answer["marketPrice"]) == ("UNKNOWN", reason, None), answer
    assert answer["message"] and named in answer["message"]
    assert answer["price"] == stored["price"]
    return answer


def test_while_an_admin_has_paused_crawling(crawler, market, stored):
    crawler.pause_crawling()
    before = len(market.log())
    checked_at = min(stored["priceCheckedAt"], stored["stockCheckedAt"], key=datetime.fromisoformat)
    wait_until_older(checked_at, 1)
    youngest = int(-seconds_until(checked_at))
    answer = assert_unknown(crawler, stored, "PAUSED")
    assert (answer["options"], answer["totalStock"]) == (stored["options"], stored["totalStock"])
    assert answer["checkedAt"] == checked_at
    assert (youngest <= answer["ageSeconds"] <= -seconds_until(checked_at), len(market.log())) == (True, before)
    crawler.pause_crawling(False)
    assert crawler.check(stored["itemNo"])["availability"] == "SOLD_OUT"


def test_after_the_marketplace_has_said_stop(crawler, market, stored):
    market.set_outage(429)
    assert crawler.check(stored["itemNo"])["availability"] == "UNKNOWN"
    market.set_outage(None)
    before = len(market.log())
    assert_unknown(crawler, stored, "MARKETPLACE_PAUSE", "429")
    assert len(market.log()) == before


def test_when_the_marketplace_fails(crawler, market, stored):
    market.set_outage(500)
    assert assert_unknown(crawler, stored, "MARKETPLACE_ERROR", "500")["options"] == stored["options"]


def test_when_only_the_options_fail(proxy, crawler, stored):
    def alter(target, reply):
        if target.endswith("/options"):
            reply.status, reply.body = 500, b""

    proxy.alter = alter
    assert_unknown(crawler, stored, "MARKETPLACE_ERROR")


def test_when_the_price_cannot_be_read(proxy, crawler, stored):
    proxy.replace('"discountPrice"', '"couponPrice"')
    assert_unknown(crawler, stored, "UNREADABLE")


def test_when_the_stock_cannot_be_read(proxy, crawler, market, stored):
    market.edit(stored["itemNo"], stock={option["optionNo"]: 50 for option in stored["options"]})
    proxy.replace('"stock"', '"quantity"')
    assert assert_unknown(crawler, stored, "UNREADABLE")["options"] == stored["options"]


def test_when_the_marketplace_is_too_slow(proxy, crawler, stored):
    with ThreadPoolExecutor() as shop, proxy.holding() as arrived:
        # It began first, so it would end first if both had the same time.
        patient = shop.submit(crawler.check, stored["itemNo"] + 1, timeoutSeconds=25)
        assert arrived.wait(60)
        began = time.monotonic()
        assert_unknown(crawler, stored, "TIMEOUT", timeoutSeconds=1)
        assert time.monotonic() - began > 0.9
    assert patient.result()["availability"] == "IN_STOCK"
    assert crawler.check(stored["itemNo"])["availability"] == "SOLD_OUT"


def test_when_its_seller_is_inactive(crawler, market, stored):
    crawler.ok("PATCH", "/v1/sellers/shop", {"status": "INACTIVE"})
    before = len(market.log())
    assert_unknown(crawler, stored, "SELLER_INACTIVE")
    assert len(market.log()) == before


def test_when_the_hours_requests_are_spent(crawler, market, stored):
    crawler.kill()
    crawler.start(CRAWLER_AGENT_PER_HOUR="2")
    other = stored["itemNo"] + 1
    assert any(crawler.check(other, timeoutSeconds=2)["availability"] == "UNKNOWN" for _ in range(50))
    before = len(market.log())
    assert_unknown(crawler, stored, "NO_BUDGET", timeoutSeconds=1)
    assert len(market.log()) == before


def test_when_robots_txt_forbids_it(crawler, market):
    market.set_quirks(robots="User-agent: *\nDisallow: /\n")
    [item] = stock(crawler.start(CRAWLER_OBEY_ROBOTS="false"), market, 1)
    crawler.kill()
    crawler.start(CRAWLER_OBEY_ROBOTS="true")
    before = len(market.log())
    assert_unknown(crawler, crawler.get(f"/v1/products/{item}"), "DISALLOWED", "robots.txt")
    assert market.reads(before) == []


def test_a_check_that_dies_with_serve_does_not_cost_the_next_its_answer(proxy, crawler, stored):
    with ThreadPoolExecutor() as pool, proxy.holding() as arrived:
        dying = pool.submit(crawler.check, stored["itemNo"], timeoutSeconds=25)
        assert arrived.wait(60)
        crawler.kill()
        assert isinstance(dying.exception(), OSError)
    # A claim that lasted as long as the first check might have would outlast this one.
    assert crawler.start().check(stored["itemNo"], timeoutSeconds=10)["availability"] == "SOLD_OUT"
