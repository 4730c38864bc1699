"""`crawlctl products export`."""

import codecs
import csv
import io
import json
import re
import subprocess

from cli_support import CRAWLCTL, assert_fails, into_closed_pipe, json_of, on_terminal, text_of
from workbooks import records

from rig.proxy import fill_in_fields


def exported(crawler, seller, *flags):
    command = [CRAWLCTL, "products", "export", seller, *flags]
    return subprocess.run(command, env=crawler.env, capture_output=True, check=True, timeout=60).stdout


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_csv_opens_in_excel_with_korean_intact(shop):
    content, truth = exported(shop.crawler, "shop"), shop.market.items()
    assert content.startswith(codecs.BOM_UTF8)
    assert content.count(b"\r\n") == content.count(b"\n") == 7
    for row, item in zip(rows_of(content), map(truth.get, shop.items), strict=True):
        assert (row["itemNo"], row["name"], row["price"]) == (str(item["itemNo"]), item["name"], str(item["price"]))
        assert (row["categories"], row["totalStock"]) == ("여성 > 의류", str(sum(item["stock"].values())))


def test_the_fields_that_shops_map_by_come_last(crawler, market, proxy):
    proxy.alter = fill_in_fields
    [item] = market.add("shop", 1)
    market.edit(item, sellingPrice=990_000, stock={})
    crawler.start().register("shop")
    crawler.crawl("shop")
    [row] = rows_of(exported(crawler, "shop"))
    added = {"brandCode": "1204", "brandNameKr": "막스마라", "sellingPrice": "990000"}
    added |= {"shippingFeeType": "FREE", "customsDuty": "true"}
    assert list(row.items())[22:27] == list(added.items())
    # Without options, the stock is the detail's.
    assert (row["options"], row["totalStock"]) == ("", "0")


def test_no_cell_becomes_a_formula(crawler, market):
    formulas = ["=1+1", "+82 coat", "-30% 코트", "@SUM(A1)", "\uff1d1+1"]
    harmless = ['a,"b",=1', "a;=1+1", "two\n=lines", "1+1 행사"]
    for item, name in zip(market.add("shop", 9), formulas + harmless, strict=True):
        market.edit(item, name=name)
    crawler.start().register("shop")
    crawler.crawl("shop")
    content = exported(crawler, "shop")
    assert [row["name"] for row in rows_of(content)] == [f"'{name}" for name in formulas] + harmless
    assert b'"a;=1+1"' in content


def test_in_a_workbook_text_stays_text_and_numbers_are_numbers(crawler, market, proxy):
    [item] = market.add("shop", 1)
    market.edit(item, name="=1+1", price=545_600)
    sizes = iter([b"3-4", b"7/8", b"007"])

    def resize(target, reply):
        if target.endswith("/options"):
            reply.body = re.sub(rb"IT \d+", lambda _: next(sizes), reply.body)

    proxy.alter = resize
    crawler.start().register("shop")
    crawler.crawl("shop")
    rows = records(exported(crawler, "shop", "--format", "xlsx", "--by-size", "--language", "ko"))
    assert [(row["사이즈"].value, row["사이즈"].data_type) for row in rows] == [
        ("3-4", "s"),
        ("7/8", "s"),
        ("007", "s"),
    ]
    assert (rows[0]["상품명"].value, rows[0]["상품명"].data_type) == ("=1+1", "s")
    assert (rows[0]["머스트잇 판매가"].value, rows[0]["품절"].value) == (545_600, False)


def test_a_workbook_is_not_written_to_a_terminal(shop):
    code, shown = on_terminal(shop.crawler, "products", "export", "shop", "--format", "xlsx")
    assert (code, "PK" in shown, ">" in shown) == (1, False, True)


def test_jsonl_is_one_whole_product_a_line(shop):
    for seller in ("shop", "odd"):
        lines = text_of(shop.crawler, "products", "export", seller, "--format", "jsonl").removesuffix("\n").split("\n")
        assert list(map(json.loads, lines)) == shop.crawler.get(f"/v1/sellers/{seller}/products")["items"]


def test_an_export_and_a_list_go_past_one_page(crawler, market):
    items = market.add("shop", 230)
    market.set_quirks(fullSize=False)
    crawler.start(CRAWLER_WEBHOOK_URL="").register("shop")
    assert exported(crawler, "shop").count(b"\n") == 1
    crawler.crawl("shop")
    assert [int(row["itemNo"]) for row in rows_of(exported(crawler, "shop"))] == items
    assert [product["itemNo"] for product in json_of(crawler, "products", "list", "shop", "--limit", 210)] == items[
        :210
    ]


def test_a_reader_that_leaves_is_no_error(shop):
    for form in ("csv", "jsonl"):
        result = into_closed_pipe(shop.crawler, "products", "export", "shop", "--format", form)
        assert (result.returncode, result.stderr) == (0, "")


def test_an_unknown_seller_leaves_no_header_behind(shop):
    result = shop.crawler.run("products", "export", "nobody")
    assert_fails(result, 1, "nobody")
    assert result.stdout == ""
