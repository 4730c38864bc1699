"""The price guard, held prices, and confirmations that say how many they mean."""

import gzip

import pytest
from api_support import assert_problem, drain, listed, pages, problems, restore, stock

from rig.paths import ROOT

DEFAULT_GUARD = {"dropPercent": 50, "allowedPerListing": 0}
SELLER = "/v1/sellers/shop"
HELD = f"{SELLER}/held-prices"
CONFIRM = f"{HELD}/confirm"


def prices(crawler):
    return {product["itemNo"]: product["price"] for product in listed(crawler, f"{SELLER}/products")}


def held_items(crawler):
    return [held["itemNo"] for held in listed(crawler, HELD)]


def updates(crawler, receiver):
    drain(crawler)
    return [event["data"] for event in receiver.events() if event["type"] == "PRODUCT_UPDATED"]


@pytest.fixture
def items(crawler, market):
    return stock(crawler.start(), market, 10)


@pytest.fixture
def falls(crawler, market, items):
    """Seven held prices, as the API lists them."""
    falls = market.slash_prices(items[:7])
    crawler.crawl("shop")
    return falls


def test_the_guard_has_a_default_and_is_set_changed_and_turned_off(crawler):
    seller = crawler.start().register("plain")
    assert (seller["priceGuard"], seller["heldPrices"], seller["unreadProductCount"]) == (DEFAULT_GUARD, 0, 0)
    assert crawler.register("bare", priceGuard=None)["priceGuard"] is None
    guard = {"dropPercent": 1, "allowedPerListing": 0}
    assert crawler.register("shop", priceGuard=guard)["priceGuard"] == guard
    for guard in ({"dropPercent": 99, "allowedPerListing": 1_000_000}, None, DEFAULT_GUARD):
        assert crawler.ok("PATCH", SELLER, {"priceGuard": guard})["priceGuard"] == guard
        assert crawler.ok("PATCH", SELLER, {"name": "Renamed"})["priceGuard"] == guard


def test_held_prices_are_listed_counted_and_a_problem(crawler, receiver, falls):
    assert [len(page) for page in pages(crawler, HELD, limit=3) if page] == [3, 3, 1]
    assert listed(crawler, HELD, limit=3) == falls
    assert crawler.get(SELLER)["heldPrices"] == 7
    assert prices(crawler).items() >= {fall["itemNo"]: fall["from"] for fall in falls}.items()
    assert updates(crawler, receiver) == []
    [problem] = problems(crawler).values()
    assert (problem["kind"], problem["sellerId"]) == ("HELD_PRICES", "shop")
    assert problem["action"].startswith("crawlctl sellers held-prices shop")


def test_confirming_prices_announces_them_and_ends_the_problem(crawler, receiver, falls):
    assert crawler.call("POST", CONFIRM, {"expected": 7}) == (202, {"count": 7, "done": True})
    changes = {update["product"]["itemNo"]: update["changes"] for update in updates(crawler, receiver)}
    assert changes == {fall["itemNo"]: [{"field": "price", "from": fall["from"], "to": fall["to"]}] for fall in falls}
    assert (held_items(crawler), crawler.get(SELLER)["heldPrices"], problems(crawler)) == ([], 0, {})
    assert crawler.call("POST", CONFIRM) == (202, {"count": 0, "done": True})


def test_chosen_prices_are_confirmed_and_the_rest_stay_held(crawler, receiver, items, falls):
    assert crawler.call("POST", CONFIRM, {"expected": 7, "itemNos": items[:2]}) == (202, {"count": 2, "done": True})
    assert sorted(update["product"]["itemNo"] for update in updates(crawler, receiver)) == items[:2]
    assert (held_items(crawler), crawler.get(SELLER)["heldPrices"]) == (items[2:7], 5)
    assert list(problems(crawler)) == ["HELD_PRICES"]


def test_an_empty_choice_does_not_mean_all(crawler, items, falls):
    crawler.call("POST", CONFIRM, {"itemNos": []})
    assert held_items(crawler) == items[:7]


def test_prices_are_not_confirmed_once_more_are_held(crawler, market, receiver, items, falls):
    market.slash_prices(items[7:9])
    crawler.crawl("shop")
    for body in ({"expected": 7}, {"expected": 0}, {"expected": 7, "itemNos": items[:1]}):
        assert_problem(crawler.call("POST", CONFIRM, body), 409, "9")
    assert (held_items(crawler), updates(crawler, receiver)) == (items[:9], [])


def test_removals_are_not_confirmed_once_more_are_held(crawler, market, items):
    for gone in (items[:7], items[7:9]):
        for item in gone:
            market.remove(item)
        crawler.crawl("shop")
    confirm = f"{SELLER}/removals/confirm"
    assert_problem(crawler.call("POST", confirm, {"expected": 7}), 409, "9")
    assert list(prices(crawler)) == items
    assert crawler.call("POST", confirm, {"expected": 9}) == (202, {"count": 9, "done": True})
    assert (list(prices(crawler)), crawler.get(SELLER)["totalProductCount"]) == (items[9:], 1)


@pytest.mark.parametrize(
    "guard",
    [None, DEFAULT_GUARD | {"allowedPerListing": 7}, DEFAULT_GUARD | {"dropPercent": 95}],
    ids=["none", "allows more", "allows steeper"],
)
def test_a_looser_guard_lets_the_falls_pass(crawler, market, items, guard):
    crawler.ok("PATCH", SELLER, {"priceGuard": guard})
    falls = market.slash_prices(items[:7])
    crawler.crawl("shop")
    assert prices(crawler).items() >= {fall["itemNo"]: fall["to"] for fall in falls}.items()
    assert (held_items(crawler), problems(crawler)) == ([], {})


def test_as_of_confirms_only_the_prices_that_were_listed(crawler, market, receiver, items, falls):
    as_of = crawler.get(f"{HELD}?limit=3")["asOf"]
    market.edit(items[0], price=100)
    market.slash_prices(items[7:8])
    crawler.crawl("shop")
    assert_problem(crawler.call("POST", CONFIRM, {"asOf": "yesterday"}), 422, "asOf")
    assert crawler.call("POST", CONFIRM, {"asOf": as_of, "itemNos": items[:1]}) == (202, {"count": 0, "done": True})
    assert crawler.call("POST", CONFIRM, {"asOf": as_of}) == (202, {"count": 6, "done": True})
    sent = {update["product"]["itemNo"]: update["product"]["price"] for update in updates(crawler, receiver)}
    assert sent == {fall["itemNo"]: fall["to"] for fall in falls[1:]}
    assert held_items(crawler) == [items[0], items[7]]


def test_as_of_spares_a_removal_that_took_the_place_of_a_listed_one(crawler, market, items):
    removals = f"{SELLER}/removals"
    for item in items[:7]:
        market.edit(item, listed=False)
    crawler.crawl("shop")
    as_of = crawler.get(removals)["asOf"]
    market.edit(items[0], listed=True)
    market.remove(items[7])
    crawler.crawl("shop")
    assert crawler.ok("POST", f"{removals}/confirm", {"expected": 7, "asOf": as_of}) == {"count": 6, "done": True}
    assert list(prices(crawler)) == [items[0], *items[7:]]


def test_the_old_default_guard_of_format_2_becomes_the_new_one_and_another_stays(crawler, tmp_path):
    backup = tmp_path / "crawler.tar"
    backup.write_bytes(gzip.decompress((ROOT / "shared/local/tests/fixtures/format-2.tar.gz").read_bytes()))
    restore(crawler, backup, crawler.data)
    guards = {seller["sellerId"]: seller["priceGuard"] for seller in listed(crawler, "/v1/sellers")}
    assert guards == {"busy": DEFAULT_GUARD, "vanished": DEFAULT_GUARD, "shop": DEFAULT_GUARD | {"dropPercent": 97}}
    # Once it has been chosen, it is no longer the old default.
    chosen = {"dropPercent": 50, "allowedPerListing": 5}
    crawler.ok("PATCH", "/v1/sellers/busy", {"priceGuard": chosen})
    crawler.kill()
    assert crawler.start().get("/v1/sellers/busy")["priceGuard"] == chosen
