"""`crawlctl products check`, and how the command line names a size."""

import json

from cli_support import assert_fails, json_of, stock, text_of, words


def test_any_answer_exits_with_0(crawler, market):
    item, sold, gone = stock(crawler.start(), market, 3)
    market.edit(item, price=1_991_300)
    market.sell_out(sold)
    market.remove(gone)
    assert json_of(crawler, "products", "check", sold, "--max-age", 600)["availability"] == "IN_STOCK"
    assert json_of(crawler, "products", "check", sold)["availability"] == "SOLD_OUT"
    assert "GONE" in text_of(crawler, "products", "check", gone)
    shown = words(text_of(crawler, "products", "check", item))
    assert all(part in shown for part in ("IN_STOCK", "1,991,300", "IT 38", "IT 42"))


def test_unknown_exits_with_3_and_still_gives_the_stored_values(crawler, market):
    [item] = stock(crawler.start(), market, 1)
    crawler.pause_crawling()
    result = crawler.run("products", "check", item, "--json")
    assert_fails(result, 3, "stored values", "paused")
    expected = {"availability": "UNKNOWN", "reason": "PAUSED", "price": market.items()[item]["price"]}
    assert json.loads(result.stdout).items() >= expected.items()


def test_a_refusal_exits_with_1(shop):
    assert_fails(shop.crawler.run("products", "check", 7), 1, "7")
    assert_fails(shop.crawler.run("products", "check", shop.items[0], "--timeout", 26), 1, "timeout", "25")


def test_a_change_names_its_size(crawler, market):
    [item] = stock(crawler.start(), market, 1)
    changed, withdrawn, kept = market.items()[item]["stock"].items()
    added = int(kept[0]) + 1
    market.edit(item, stock=dict([(changed[0], 0), kept, (added, 1)]))
    crawler.check(item)
    for command in (("products", "history", item), ("events",)):
        shown = words(text_of(crawler, *command))
        assert all(part in shown for part in (f"IT 38 stock {changed[1]} → 0", "IT 40 withdrawn", "IT 44 added"))
        assert not any(number in shown for number in (changed[0], withdrawn[0], str(added)))
