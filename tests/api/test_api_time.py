"""`serve` started again at another time: later, on an old copy of its data, or with its clock put back."""

import shutil
import time
from datetime import timedelta

from api_support import (
    assert_problem,
    destination,
    drain,
    feed,
    feed_of,
    item_of,
    problems,
    seconds_until,
    settle,
    stock,
)

from rig.checks import wait_for

EIGHT_DAYS = timedelta(days=8)


def restart(crawler, ahead=timedelta(), **settings):
    crawler.kill()
    crawler.start(ahead, **settings)


def change_price(crawler, market, item, by):
    price = market.items()[item]["price"] + by
    market.edit(item, price=price)
    assert crawler.crawl("shop")["status"] == "COMPLETED"
    return price


def kept(receiver, item):
    """What a shop has that keeps the highest version."""
    events = [event["data"] for event in receiver.events() if item_of(event) == item]
    return max(events, key=lambda data: data["version"])


def test_data_that_is_copied_back_goes_on_above_the_lost_versions_and_ends_old_cursors(
    crawler, market, receiver, tmp_path
):
    [item] = stock(crawler.start(), market, 1)
    settle(crawler, 1, "default")
    crawler.kill()
    copy = shutil.copytree(crawler.data, tmp_path / "copy")
    crawler.start()
    for _ in range(2):
        change_price(crawler, market, item, 1_000)
    _, cursor = feed_of(crawler, 3)
    receiver.wait_for(3)

    crawler.data = copy
    restart(crawler, timedelta(hours=1))
    # The log grows past the cursor, so that its number alone gives nothing away.
    for _ in range(3):
        price = change_price(crawler, market, item, 1_000)
    settle(crawler, 4, "default")
    versions = [event["data"]["version"] for event in receiver.events()]
    assert (versions[:3], versions[3] > time.time(), versions) == ([1, 2, 3], True, sorted(set(versions)))
    assert kept(receiver, item)["product"]["price"] == price

    assert_problem(crawler.call("GET", f"/v1/feed?after={cursor}"), 410, "restore")
    assert wait_for("the problem", lambda: problems(crawler).get("RESTORED"))["sellerId"] == "shop"
    assert feed(crawler)[0][-1]["data"]["product"]["price"] == price
    crawler.ok("POST", "/v1/sellers/shop/resync")
    wait_for("the problem to end", lambda: not problems(crawler))


def test_nothing_freezes_when_a_clock_that_ran_nine_hours_ahead_is_put_back(crawler, market, receiver):
    cheaper, sold, checked = stock(crawler.start(timedelta(hours=9)), market, 3)
    assert crawler.check(checked)["availability"] == "IN_STOCK"
    settle(crawler, 3, "default")
    assert seconds_until(crawler.get(f"/v1/products/{sold}")["stockCheckedAt"]) > 8 * 3600

    restart(crawler)
    market.sell_out(checked)
    assert crawler.check(checked, maxAgeSeconds=60)["availability"] == "SOLD_OUT"
    market.sell_out(sold)
    price = change_price(crawler, market, cheaper, -1_000)
    settle(crawler, 6, "default")
    assert kept(receiver, cheaper)["product"]["price"] == price
    assert [kept(receiver, item)["product"]["soldOut"] for item in (sold, checked)] == [True, True]
    assert seconds_until(crawler.get(f"/v1/products/{sold}")["stockCheckedAt"]) <= 0
    assert problems(crawler) == {}


def test_a_sell_out_that_expires_while_it_waits_arrives_afresh_and_is_a_problem(
    crawler, market, receiver, new_receiver
):
    mirror = new_receiver()
    crawler.start(CRAWLER_HISTORY_DAYS="7").add_destination("mirror", mirror.url)
    # It takes five refused products in a row for a receiver to count as down.
    items = stock(crawler, market, 6)
    settle(crawler, 6, "default", "mirror")
    for name in ("default", "mirror"):
        crawler.ok("PATCH", f"/v1/destinations/{name}", {"paused": True})
    mirror.answer = lambda _event: 503
    for item in items:
        market.sell_out(item)
    crawler.crawl("shop")
    wait_for("the sell-outs to wait", lambda: destination(crawler, "mirror")["lag"]["waiting"] == 6)
    crawler.ok("PATCH", "/v1/destinations/mirror", {"paused": False})
    wait_for("the mirror to be down", lambda: destination(crawler, "mirror")["health"]["status"] == "DOWN")

    def troubled():
        found = crawler.get("/v1/status")["problems"]
        return {problem["destination"] for problem in found if problem["kind"] == "FAILING_DELIVERIES"}

    restart(crawler, EIGHT_DAYS)
    wait_for("a problem for each", lambda: troubled() == {"default", "mirror"})
    mirror.answer = lambda _event: 204
    crawler.ok("POST", "/v1/destinations/mirror/test")
    crawler.ok("PATCH", "/v1/destinations/default", {"paused": False})
    for shop in (receiver, mirror):
        wait_for("the sell-outs", lambda shop=shop: all(kept(shop, item)["product"]["soldOut"] for item in items))
        assert {kept(shop, item)["reason"] for item in items} == {"resync"}
    drain(crawler)
    assert [destination(crawler, name)["lag"]["failed"] for name in ("default", "mirror")] == [6, 6]
    assert troubled() == {"default", "mirror"}


def test_a_hole_that_a_shorter_history_leaves_ends_a_cursor_and_a_new_reader_gets_past_it(crawler, market):
    [item] = stock(crawler.start(CRAWLER_HISTORY_DAYS="365"), market, 1)
    _, cursor = feed_of(crawler, 1)
    for count, days in [(2, "7"), (3, "365")]:
        restart(crawler, CRAWLER_HISTORY_DAYS=days)
        price = change_price(crawler, market, item, 1_000)
        settle(crawler, count, "default")

    restart(crawler, EIGHT_DAYS)
    assert_problem(crawler.call("GET", f"/v1/feed?after={cursor}"), 410, "older")
    for limit in (1, 1000):
        events, end = feed(crawler, limit=limit)
        assert [(event["data"]["version"], event["data"]["product"]["price"]) for event in events] == [(3, price)]
        assert feed(crawler, end) == ([], end)
