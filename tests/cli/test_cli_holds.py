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
    assert guard("update", "--price-drop-percent", 20) == (20, 9)
    both = crawler.run("sellers", "update", "shop", "--no-price-guard", "--allowed-drops", 1)
    assert_fails(both, 2, "cannot be used with")
    too_steep = crawler.run("sellers", "update", "shop", "--price-drop-percent", 100)
    assert (too_steep.returncode != 0, "99" in too_steep.stderr, guard("show")) == (True, True, (20, 9))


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


def printed_command(crawler, *arguments):
    """The arguments of the command under a list."""
    command = text_of(crawler, *arguments).splitlines()[-1].removeprefix("To confirm these: crawlctl ").split()
    assert command[:-1] == [*arguments, "--confirm", "--as-of"]
    return command


def test_the_printed_command_confirms_only_the_prices_above_it(crawler, market, items):
    market.slash_prices(items[:2])
    crawler.crawl("shop")
    command = printed_command(crawler, *HELD)
    market.edit(items[0], price=100)
    market.slash_prices(items[2:3])
    crawler.crawl("shop")
    assert text_of(crawler, *command) == "Prices announced: 1.\n"
    assert [held["itemNo"] for held in json_of(crawler, *HELD)] == [items[0], items[2]]
    assert_fails(crawler.run(*command[:-1], "yesterday"), 2, "--as-of")


def test_the_printed_command_confirms_only_the_removals_above_it(crawler, market, items):
    for item in items[:6]:
        market.remove(item)
    crawler.crawl("shop")
    command = printed_command(crawler, "sellers", "removals", "shop")
    market.remove(items[6])
    crawler.crawl("shop")
    assert text_of(crawler, *command) == "Products removed: 6.\n"
    assert [held["itemNo"] for held in json_of(crawler, "sellers", "removals", "shop")] == [items[6]]
