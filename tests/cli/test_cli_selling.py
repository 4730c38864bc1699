"""`crawlctl offers`, `reservations`, `purchases` and `readers`."""

import csv
import io
import json

import pytest
from cli_support import assert_fails, json_of, stock, text_of, words

RULES = {"feePercent": 3.5, "roundTo": 1000, "endIn": 900, "removeFromNames": ["샘플샵"], "margins": [{"percent": 10}]}


@pytest.fixture
def item(crawler, market):
    [item] = market.add("shop", 1)
    market.set_price(item, 1_000_000)
    market.edit(item, name="[샘플샵] 울 코트")
    stock(crawler.start(), market, 0)
    return item


@pytest.fixture
def file(tmp_path):
    return tmp_path / "rules.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_rules_are_previewed_set_and_printed_from_a_file_as_an_editor_saves_it(crawler, item, file, encoding):
    file.write_text(json.dumps(RULES, indent=2, ensure_ascii=False), encoding=encoding, newline="\r\n")
    assert "Appear 1" in words(text_of(crawler, "offers", "preview", file))
    assert text_of(crawler, "offers", "set", file) == "Offers changed: 1.\n"
    assert json.loads(text_of(crawler, "offers")) == RULES
    assert "Offer name 울 코트 Offer price 1,139,900" in words(text_of(crawler, "products", "show", item))


def test_a_bad_file_of_rules_is_refused_with_the_cause(shop, file):
    for content, cause in [
        ("{'margins': []}", "line 1 column 2"),
        ('{"margins": [{"percent": -1}]}', "margins[0].percent"),
    ]:
        file.write_text(content)
        assert_fails(shop.crawler.run("offers", "set", file), 1, cause)


def test_an_override_is_set_and_ended_and_an_export_carries_the_offer(crawler, market, item):
    crawler.set_offer_rules(**RULES, maxStock=1)
    assert "withheld (belowCost)" in text_of(crawler, "offers", "override", item, "--price", 1_000_000)
    assert json_of(crawler, "offers", "override", item, "--no-price", "--name", "코트")["overrides"]["price"] is None
    rows = list(csv.DictReader(io.StringIO(text_of(crawler, "products", "export", "--by-size"))))
    assert [(row["offerName"], row["offerPrice"], row["offerStock"], row["offerWithheld"]) for row in rows] == [
        ("코트", "1139900", "1", "")
    ] * 3


def test_a_basket_is_held_paid_and_purchased_and_a_refusal_has_its_exit_code(crawler, market, item):
    line = f"{item}/{market.leave_units(item, 2)['optionNo']}"
    assert "order is HELD" in text_of(crawler, "reservations", "hold", "order", f"{line}x2@1200000")
    refused = crawler.run("reservations", "hold", "late", line)
    assert (refused.returncode, "SHORT" in refused.stdout) == (1, True)
    crawler.pause_crawling()
    assert_fails(crawler.run("reservations", "hold", "late", line), 3, "nothing was reserved")

    text_of(crawler, "reservations", "pay", "order")
    assert "2 1,000,000 200,000" in words(text_of(crawler, "purchases"))
    assert json_of(crawler, "reservations", "purchase", "order", "--item", item)["status"] == "PURCHASED"
    assert [one["id"] for one in json_of(crawler, "reservations", "list", "--status", "PURCHASED")] == ["order"]


def test_a_pull_under_a_name_is_listed_among_the_readers(crawler, item, tmp_path):
    text_of(crawler, "events", "pull", "--cursor-file", tmp_path / "cursor", "--reader", "mirror")
    assert [reader["name"] for reader in json_of(crawler, "readers")] == ["mirror"]
    assert (text_of(crawler, "readers", "delete", "mirror"), json_of(crawler, "readers")) == ("Deleted mirror.\n", [])
