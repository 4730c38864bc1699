"""The shop's weights."""

import pytest
from api_support import assert_problem, listed, stock

DEMAND = "/v1/sellers/shop/demand"


@pytest.fixture
def items(crawler, market):
    return stock(crawler.start(), market, 4)


def body(weights):
    return {"items": [{"itemNo": item, "weight": weight} for item, weight in weights.items()]}


def weights_of(crawler, path=DEMAND):
    return {row["itemNo"]: row["weight"] for row in listed(crawler, path, limit=2)}


def test_weights_are_set_and_listed_and_the_others_keep_theirs(crawler, items):
    first, second, third, fourth = items
    weights = {first: 0, second: 2.5, third: 1_000_000}
    assert crawler.call("PUT", DEMAND, body(weights)) == (200, {"updated": 3, "unknown": []})
    assert weights_of(crawler) == weights
    assert [crawler.get(f"/v1/products/{item}")["demand"] for item in items] == [0, 2.5, 1_000_000, 1]
    crawler.ok("PUT", DEMAND, body({first: 1, fourth: 0.1}))
    assert weights_of(crawler) == {second: 2.5, third: 1_000_000, fourth: 0.1}


def test_a_weight_is_no_event_and_outlasts_changes_and_a_restart(crawler, market, items):
    crawler.ok("PUT", DEMAND, body({items[0]: 40}))
    assert crawler.get(f"/v1/products/{items[0]}")["version"] == 1
    market.sell_out(items[0])
    crawler.crawl("shop")
    crawler.kill()
    assert weights_of(crawler.start()) == {items[0]: 40}


def test_items_that_are_unknown_or_another_sellers_are_named_and_left_alone(crawler, market, items):
    [foreign] = stock(crawler, market, 1, "other")
    weights = body({items[0]: 5, foreign: 6, 7: 7})
    answer = crawler.ok("PUT", DEMAND, weights)
    assert (answer["updated"], sorted(answer["unknown"])) == (1, [7, foreign])
    assert weights_of(crawler, "/v1/sellers/other/demand") == {}
    assert crawler.ok("PUT", "/v1/demand", weights) == {"updated": 2, "unknown": [7]}
    assert (weights_of(crawler), weights_of(crawler, "/v1/sellers/other/demand")) == ({items[0]: 5}, {foreign: 6})
    assert_problem(crawler.call("PUT", "/v1/sellers/nobody/demand", weights), 404, "nobody")
    assert_problem(crawler.call("GET", "/v1/sellers/nobody/demand"), 404, "nobody")


def test_a_call_takes_a_thousand_and_no_more(crawler, items):
    weights = dict.fromkeys(range(items[0], items[0] + 1_000), 123_456.789)
    assert_problem(crawler.call("PUT", DEMAND, body(weights | {7: 7})), 422, "items")
    assert weights_of(crawler) == {}
    answer = crawler.ok("PUT", DEMAND, body(weights))
    assert (answer["updated"], len(answer["unknown"])) == (4, 996)


def test_one_bad_entry_sets_nothing(crawler, items):
    good = {"itemNo": items[0], "weight": 5}
    bad_entries = [
        *(({"itemNo": items[1], "weight": value}, "weight") for value in (-0.1, 1_000_000.5, "5", None, True)),
        *(({"itemNo": value, "weight": 5}, "itemNo") for value in (0, -1, 1.5, "coat", 10**30)),
        ({"itemNo": items[1], "weight": 5, "views": 5}, "views"),
        ({"weight": 5}, "itemNo"),
        (good, str(items[0])),
    ]
    for path in (DEMAND, "/v1/demand"):
        for entry, named in bad_entries:
            assert_problem(crawler.call("PUT", path, {"items": [good, entry]}), 422, named)
        assert_problem(crawler.call("PUT", path, {}), 422, "items")
        assert_problem(crawler.call("PUT", path, {"items": [good] * 10_000}), 413)
    assert weights_of(crawler) == {}
