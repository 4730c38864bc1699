"""`crawlctl products search`, and exports that take its filters or give a row for each size."""

import csv
import io
import json

import pytest
from cli_support import json_of, stock, text_of

from rig.market import Market
from rig.receiver import Receiver
from rig.serve import Crawler

COAT, SOLD, SIZELESS, REMOVED, FOREIGN = range(117_000_001, 117_000_006)
SIZE_COLUMNS = ["optionNo", "color", "size", "stock"]
FILTERS = {
    "": [COAT, SOLD, SIZELESS, FOREIGN],
    "--brand prada": [SIZELESS],
    "--sold-out true": [SOLD],
    "--sold-out false --max-price 200000": [COAT],
    "--min-price 300000 --max-price 400000": [SIZELESS],
    "--removed": [REMOVED],
}


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    with Market() as market, Receiver() as hook, Crawler(tmp_path_factory.mktemp("staff"), market, hook) as crawler:
        for place, item in enumerate(market.add("shop", 4) + market.add("other", 1), 1):
            name = "울 코트" if item in (COAT, FOREIGN) else "울 니트"
            market.edit(item, price=100_000 * place, originalPrice=600_000, name=name)
        market.sell_out(SOLD)
        market.edit(SIZELESS, stock={})
        stock(crawler.start(), market, 0)
        stock(crawler, market, 0, "other")
        market.remove(REMOVED)
        crawler.crawl("shop")
        yield crawler


def found(crawler, *arguments):
    return [product["itemNo"] for product in json_of(crawler, "products", "search", *arguments)]


def exported(crawler, *arguments):
    text = text_of(crawler, "products", "export", *arguments).removeprefix("\ufeff")
    return list(csv.DictReader(io.StringIO(text)))


def items_of(rows):
    return [int(row["itemNo"]) for row in rows]


@pytest.mark.parametrize("filters", FILTERS)
def test_a_search_and_an_export_take_the_same_filters(staff, filters):
    assert found(staff, *filters.split()) == items_of(exported(staff, *filters.split())) == FILTERS[filters]


def test_words_and_a_seller_narrow_both(staff):
    assert found(staff, "코트", "울") == items_of(exported(staff, "--query", "코트 울")) == [COAT, FOREIGN]
    assert found(staff, "코트", "--seller", "shop") == items_of(exported(staff, "shop", "--query", "코트")) == [COAT]


def test_the_table_names_the_seller_and_says_when_there_is_more_or_nothing(staff):
    assert text_of(staff, "products", "search", FOREIGN).splitlines()[1].split()[:2] == [str(FOREIGN), "other"]
    result = staff.run("products", "search", "울", "--limit", 2)
    assert (len(result.stdout.splitlines()), "--limit" in result.stderr) == (3, True)
    assert "No such products" in text_of(staff, "products", "search", "없는말")


def test_by_size_gives_a_row_for_each_size_and_one_for_a_product_with_none(staff):
    rows, products = exported(staff, "shop", "--by-size"), exported(staff, "shop")
    assert items_of(rows) == [COAT] * 3 + [SOLD] * 3 + [SIZELESS]
    shared = {column: cell for column, cell in products[0].items() if column != "options"}
    of_offer = [column for column in shared if column.startswith("offer")]
    assert list(rows[0]) == [*(column for column in shared if column not in of_offer), *SIZE_COLUMNS, *of_offer]
    for row, option in zip(rows[:3], staff.get(f"/v1/products/{COAT}")["options"], strict=True):
        assert row == shared | {column: str(option[column] or "") for column in SIZE_COLUMNS}
    assert [rows[-1][column] for column in SIZE_COLUMNS] == ["", "", "", products[-1]["totalStock"]]


def test_by_size_as_json_lines_keeps_types_and_filters(staff):
    lines = text_of(staff, "products", "export", "--by-size", "--format", "jsonl", "--sold-out", "true").splitlines()
    product = staff.get(f"/v1/products/{SOLD}")
    sizes = [{column: option[column] for column in SIZE_COLUMNS} for option in product.pop("options")]
    assert list(map(json.loads, lines)) == [product | size for size in sizes]
