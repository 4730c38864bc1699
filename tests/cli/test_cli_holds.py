"""The price guard's flags, and confirming what is held."""

import pytest
from cli_support import assert_fails, json_of, text_of, words

HELD = ("sellers", "held-prices", "shop")


@pytest.fixture
def items(crawler, market):
    items = market.add("shop", 8)
    crawler.start().register("shop")
    crawler.crawl("shop")
    return items


def test_the_price_guard_is_set_changed_and_turned_off(crawler):
    def guard(verb, *flags):
        found = json_of(crawler, "sellers", verb, "shop", *flags)["priceGuard"]
        return found and (found["dropPercent"], found["allowedPerListing"])

    crawler.start()
    assert guard("add", "--price-drop-percent", 30, "--allowed-drops", 0) == (30, 0)
    assert guard("update", "--name", "Shop") == (30, 0)
    assert guard("update", "--allowed-drops", 9) == (30, 9)
    assert guard("update", "--price-drop-percent", 70) == (70, 9)
    assert guard("update", "--no-price-guard") is None
    assert guard("update", "--price-drop-percent", 20) == (20, 5)
    both = crawler.run("sellers", "update", "shop", "--no-price-guard", "--allowed-drops", 1)
    assert_fails(both, 2, "cannot be used with")
    too_steep = crawler.run("sellers", "update", "shop", "--price-drop-percent", 100)
    assert (too_steep.returncode != 0, "99" in too_steep.stderr, guard("show")) == (True, True, (20, 5))


def test_held_prices_are_shown_and_confirmed(crawler, market, items):
    falls = market.slash_prices(items[:7])
    crawler.crawl("shop")
    assert_fails(crawler.run("status", "--check"), 3, "crawlctl sellers held-prices shop")
    [problem] = json_of(crawler, "status")["problems"]
    assert words(problem["advice"]) in words(text_of(crawler, "status"))
    assert json_of(crawler, *HELD) == falls
    for fall, row in zip(falls, text_of(crawler, *HELD).splitlines()[1:8], strict=True):
        assert {str(fall["itemNo"]), f"{fall['from']:,}", f"{fall['to']:,}"} <= set(row.split())

    assert_fails(crawler.run(*HELD, "--confirm", "--expected", 6), 1, "7")
    assert json_of(crawler, *HELD, "--confirm", "--item", items[0], "--item", items[1]) == {"count": 2, "done": True}
    assert json_of(crawler, *HELD) == falls[2:]
    assert "5" in text_of(crawler, *HELD, "--confirm", "--expected", 5)
    assert json_of(crawler, *HELD) == []
    text_of(crawler, "status", "--check")


def test_removals_are_confirmed_only_in_the_number_expected(crawler, market, items):
    for item in items[:7]:
        market.remove(item)
    crawler.crawl("shop")
    confirm = ("sellers", "removals", "shop", "--confirm", "--expected")
    assert_fails(crawler.run(*confirm, 6), 1, "7")
    assert text_of(crawler, *confirm, 7) == "Products removed: 7.\n"
