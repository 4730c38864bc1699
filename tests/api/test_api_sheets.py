"""Reading spreadsheets and exporting products through the API."""

import csv
import io

from api_support import assert_problem, exchange, stock
from workbooks import records, workbook

from rig.serve import API_KEY

IMPORT = "/v1/sheets/sellers/import"


def export(crawler, query):
    status, headers, body = exchange(crawler, "GET", f"/v1/export?{query}", f"Bearer {API_KEY}")
    assert status == 200, body
    return body, headers["Next-Cursor"]


def test_a_file_is_read_without_changing_anything_and_what_is_left_out_is_named(world):
    rows = [
        ["조회수 보고서"],
        ["상품명", "상품번호", "조회수"],
        ["코트", world.items[0], 5],
        ["니트", 2],
        ["합계", None, 5],
    ]
    assert world.crawler.ok("POST", "/v1/sheets/weights", workbook(rows)) == {
        "items": [{"itemNo": world.items[0], "weight": 5}],
        "leftOut": [{"row": 4, "why": "noWeight"}, {"row": 5, "why": "total"}],
        "unusedColumns": ["상품명"],
    }
    assert world.crawler.get("/v1/sellers/shop/demand")["items"] == []


def test_a_bad_file_is_refused_with_its_faults_as_data(world):
    reply = world.crawler.call("POST", "/v1/sheets/sellers", b"sellerId,intervalDays\na,1\nb,31\n")
    assert_problem(reply, 422, "row 3", "intervalDays")
    fault = {"kind": "invalid", "field": "intervalDays", "rule": {"kind": "wholeNumber", "min": 1, "max": 30}}
    assert reply[1]["details"] == {"reason": "badFile", "faults": [{"row": 3, "fault": fault}], "more": 0}


def test_an_import_can_be_tried_first_and_repeated(crawler):
    crawler.start().register("known", name="Old")
    rows = crawler.ok("POST", "/v1/sheets/sellers", "판매자ID,판매자명\nnew,\nknown,새 이름".encode("cp949"))["items"]

    def results(**choices):
        return [(row["name"], row["result"]) for row in crawler.ok("POST", IMPORT, {"items": rows, **choices})["items"]]

    assert results(dryRun=True, update=True) == [("new", "added"), ("새 이름", "updated")]
    assert results() == [("new", "added"), ("Old", "registeredAlready")]
    assert results(update=True) == [("new", "unchanged"), ("새 이름", "updated")]


def test_an_export_is_a_workbook_of_what_the_search_finds(world):
    body, cursor = export(world.crawler, "sellerId=shop")
    assert ([row["itemNo"].value for row in records(body)], cursor) == (world.items, None)


def test_the_parts_of_a_long_export_join_up(crawler, market):
    items = market.add("shop", 12)
    for item in items:
        market.edit(item, name="긴" * 120_000)
    stock(crawler.start(), market, 0)
    first, cursor = export(crawler, "format=csv")
    rest, end = export(crawler, f"format=csv&cursor={cursor}")
    rows = csv.DictReader(io.StringIO((first + rest).decode("utf-8-sig"), newline=""))
    assert ([int(row["itemNo"]) for row in rows], end) == (items, None)
