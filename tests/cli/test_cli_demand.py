"""`crawlctl products demand`, on weights as spreadsheets save them."""

import codecs
import json
import re

import pytest
from cli_support import assert_fails, json_of, stock, text_of, words
from workbooks import workbook

WEIGHTS = [{"itemNo": 117_000_001, "weight": 1_234}, {"itemNo": 117_000_002, "weight": 0.5}]
STYLES = {
    "plain": b"itemNo,weight\n117000001,1234\n117000002,0.5\n",
    "views": b"Item No,Views\r\n117000001,1234\r\n117000002,.5",
    "weight beside orders": b"itemNo,orders,weight\n117000001,9,1234\n117000002,9,0.5\n",
    "thousands": b'itemNo,orders\n"117,000,001","1,234"\n"117,000,002",0.5\n',
    "German": b"itemNo;demand\n117.000.001;1.234\n117.000.002;0,5\n",
    "French": "itemNo;weight\n117000001;1\u202f234,00\n117000002;0,50\n".encode(),
    "Korean Excel": "조회수 보고서\r\n상품명,itemNo,views\r\n코트,117000001,1234\r\n니트,117000002,0.5\r\n".encode(
        "cp949"
    ),
    "Unicode text": codecs.BOM_UTF16_LE + "itemNo\tviews\r\n117000001\t1,234\r\n117000002\t0.5\r\n".encode("utf-16-le"),
    "pandas floats": b",itemNo,weight\n0,117000001.0,1.234e+03\n1,117000002.0,5e-01\n",
    "Korean headers under a title": "12월 조회수\r\n상품번호,조회수\r\n117000001,1234\r\n117000002,0.5".encode("cp949"),
    "full-width digits": "상품번호,조회수\n\uff11\uff117000001,\uff11\uff12\uff13\uff14\n117000002,0.5".encode(),
    "a workbook": workbook([["상품번호", "조회수"], [117_000_001, 1_234], ["117000002", 0.5], ["합계", "=SUM(B2:B3)"]]),
}
BAD_FILES = {
    "either of two numbers": (b"itemNo;weight\n117000001;1.234\n", "row 2", "could be"),
    "a rounded item number": (b"itemNo,weight\n1.17E+08,5\n", "row 2", "rounded"),
    "two candidates": (b"itemNo,views,orders\n117000001,5,1\n", "views and orders"),
    "no weights": (b"itemNo,name\n117000001,coat\n", "weight"),
    "only a header": (b"itemNo,weight\n", "no record follows"),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "조회수.csv"


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_weights_and_a_dry_run_sets_none(shop, file, style):
    file.write_bytes(STYLES[style])
    assert json_of(shop.crawler, "products", "demand", file, "--dry-run") == WEIGHTS
    assert json_of(shop.crawler, "sellers", "demand", "shop") == []


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_file_in_doubt_is_refused_with_the_cause(shop, file, kind):
    content, *causes = BAD_FILES[kind]
    file.write_bytes(content)
    assert_fails(shop.crawler.run("products", "demand", file), 1, file.name, *causes)


def test_a_total_and_a_row_without_a_weight_are_left_out_and_named(shop, file):
    file.write_text('상품번호,조회수\n117000001,"1,550"\n117000002,\n합계,"1,550"\n', encoding="utf-8")
    result = shop.crawler.run("products", "demand", file, "--dry-run", "--json")
    assert json.loads(result.stdout) == [{"itemNo": 117_000_001, "weight": 1_550}]
    assert "row 3 (no weight), row 4 (a total)" in result.stderr


def test_each_bad_row_is_named_and_no_weight_is_set(shop, file):
    good = f"{shop.items[0]},5"
    bad = ["1,-1", "2,1000001", "3,many", "5,NaN", "6,50%", "coat,5", ",5", "7,1,234", good]
    file.write_text("\n".join(["itemNo,weight", good, *bad]))
    result = shop.crawler.run("products", "demand", file)
    assert_fails(result, 1, "no weight was set")
    assert re.findall(r"row (\d+):", result.stderr) == [str(number) for number in range(3, 3 + len(bad))]
    assert json_of(shop.crawler, "sellers", "demand", "shop") == []


def test_a_long_file_is_set_for_one_seller_or_for_all(crawler, market, file):
    [first], [last] = stock(crawler.start(), market, 1), stock(crawler, market, 1, "other")
    unknown = list(range(1, 1_201))
    file.write_text("\n".join(["itemNo,views", f"{first},2.5", *(f"{item},3" for item in unknown), f"{last},40"]))
    answer = json_of(crawler, "products", "demand", file, "--seller", "other")
    assert (answer["updated"], sorted(answer["unknown"])) == (1, [*unknown, first])
    assert json_of(crawler, "sellers", "demand", "shop") == []
    result = crawler.run("products", "demand", file)
    assert (result.returncode, "Weights set: 2" in result.stdout, "1200" in result.stderr) == (0, True, True)
    assert f"{first} 2.5" in words(text_of(crawler, "sellers", "demand", "shop"))
    assert json_of(crawler, "sellers", "demand", "other") == [{"itemNo": last, "weight": 40}]
