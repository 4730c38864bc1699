"""`crawlctl sellers import`, on lists as spreadsheets save them."""

import codecs
import io
import json
import re
import zipfile

import pytest
from cli_support import assert_fails, json_of, text_of
from workbooks import old_workbook, workbook

ROWS = [["sellerId", "name", "intervalDays"], ["seoul_01", "서울 명품관", "1"], ["007", "똠방각하 & Co.", "7"]]
SELLERS = [("seoul_01", "서울 명품관", 1), ("007", "똠방각하 & Co.", 7)]


def saved(rows=ROWS, delimiter=",", end="\n", cell="{}"):
    return "".join(delimiter.join(map(cell.format, row)) + end for row in rows)


def unpacking_to(megabytes):
    content = io.BytesIO(workbook(ROWS))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(megabytes * 2**20))
    return content.getvalue()


STYLES = {
    "Sheets CSV": saved(end="\r\n").rstrip().encode(),
    "Sheets TSV": saved(delimiter="\t", end="\r\n").encode(),
    "Excel CSV UTF-8": saved(end="\r\n").encode("utf-8-sig"),
    "Korean Excel CSV": saved(end="\r\n").encode("cp949"),
    "European Excel CSV": saved(delimiter=";", end="\r\n").encode("utf-8-sig"),
    "Excel Unicode text": codecs.BOM_UTF16_LE + saved(delimiter="\t", end="\r\n").encode("utf-16-le"),
    "Excel for Mac": saved(end="\r").encode(),
    "Excel separator hint": f"sep=;\n{saved(delimiter=';')}".encode(),
    "Excel text formulas": saved(cell='="{}"').encode(),
    "Excel used range": saved([["", *row, "", ""] for row in [[""] * 3, *ROWS, [""] * 3, [""] * 3]]).encode(),
    "Numbers with a table name": f"표 1\n{saved(delimiter=';')}".encode(),
    "Numbers UTF-16": codecs.BOM_UTF16_BE + saved().encode("utf-16-be"),
    "UTF-16 without a mark": saved().encode("utf-16-le"),
    "title and blank rows": saved([["판매자 목록; 2026", "", ""], [], ROWS[0], [], ROWS[1], [" "], ROWS[2]]).encode(),
    "every cell quoted": saved(cell='"{}"').encode(),
    "padded cells": saved(cell=" {}\u00a0").encode(),
    "headers as people type them": saved([["Seller ID", " NAME", "interval_days"], *ROWS[1:]]).encode(),
    "columns in another order": saved([row[::-1] for row in ROWS]).encode(),
    "numbers with decimals": saved([ROWS[0], *([*row[:2], f"{row[2]}.00"] for row in ROWS[1:])]).encode(),
    "a repeated header": saved([ROWS[0], ROWS[1], ROWS[0], ROWS[2]]).encode(),
    "Korean headers": saved([["판매자 ID", "판매자명", "수집 주기(일)"], *ROWS[1:]]).encode("cp949"),
    "full-width digits": saved([ROWS[0], [*ROWS[1][:2], "\uff11"], [*ROWS[2][:2], "\uff17일"]]).encode(),
    "a total and a footnote": saved([*ROWS, ["합계", "", "8"], ["※ 12월 기준"]]).encode(),
    "a workbook": workbook([ROWS[0], *([*row[:2], int(row[2])] for row in ROWS[1:])]),
    "an old workbook": old_workbook(ROWS),
    "a workbook with a cover and a title": workbook([["안내"]], [["판매자 목록"], [], *([None, *row] for row in ROWS)]),
}
BAD_FILES = {
    "empty": (b"", "header"),
    "no header": (saved(ROWS[1:]).encode(), "header with the column sellerId"),
    "only a header": (b"sellerId,name\n", "no record follows"),
    "a column twice": (b"sellerId,name,Name\na,A,B\n", "name appears twice"),
    "an open quote": (b'sellerId,name\na,A\nb,"B\nc,C\n', "row 3: a quotation mark"),
    "a Western code page": ("sellerId,name\na,A\nb,Hermès\n".encode("cp1252"), "row 3: it is not UTF-8"),
    "a damaged workbook": (workbook(ROWS)[:-100], "workbook is damaged"),
    "an old workbook that spans millions of cells": (old_workbook(ROWS, (65_535, 255)), "more than 50 MB"),
    "two sheets of sellers": (workbook(ROWS, ROWS), "keep one"),
    "a workbook that unpacks to too much": (unpacking_to(51), "more than 50 MB"),
    "too large": (b"sellerId,name\n" + b"\n" * 6 * 2**20, "5 MB"),
    "many bad rows": (b"sellerId,name\n" + b"a b,A\n" * 50, "and 30 more rows"),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "판매자 목록.csv"


def essentials(sellers):
    return [(seller["sellerId"], seller["name"], seller["intervalDays"]) for seller in sellers]


def registered(crawler):
    return [seller["sellerId"] for seller in json_of(crawler, "sellers")]


@pytest.mark.parametrize("style", STYLES)
def test_every_style_reads_as_the_clean_file_does(shop, file, style):
    file.write_bytes(STYLES[style])
    assert essentials(json_of(shop.crawler, "sellers", "import", "--dry-run", file)) == SELLERS
    assert registered(shop.crawler) == ["odd", "shop"]


def test_without_a_name_the_id_serves_as_one(shop, file):
    file.write_text("판매자 아이디\nseoul_01\n", encoding="utf-8")
    assert essentials(json_of(shop.crawler, "sellers", "import", "--dry-run", file)) == [("seoul_01", "seoul_01", 1)]


def test_an_import_registers_every_field_and_can_be_run_again(crawler, file):
    lines = [
        "sellerId,name,intervalDays,listing,mode,dailyRequests,schedule,담당자",
        'big,"Kim, ""Lee"" & Park",3,Search,ADAPTIVE,"12,000",TRUE,김',
        "small,작은 가게,,,,,FALSE",
        "known,A new name",
    ]
    file.write_text("\n".join(lines), encoding="utf-8")
    crawler.start().register("known")
    result = crawler.run("sellers", "import", file, "--json")
    assert [row["result"] for row in json.loads(result.stdout)] == ["added", "added", "registered already; not changed"]
    assert (result.returncode, "not used: 담당자" in result.stderr) == (0, True)
    big, known, small = sellers = json_of(crawler, "sellers")
    assert essentials(sellers) == [("big", 'Kim, "Lee" & Park', 3), ("known", "known", 1), ("small", "작은 가게", 1)]
    assert (big["listing"], big["mode"], big["dailyRequests"]) == ("search", "adaptive", 12_000)
    assert (big["schedule"]["status"], known["schedule"], small["schedule"]) == ("ACTIVE", None, None)
    assert text_of(crawler, "sellers", "import", file).count("registered already") == 3


def test_each_bad_row_is_named_as_the_spreadsheet_numbers_it_and_nothing_is_imported(shop, file):
    rows = [
        ("Our sellers", None),
        ("", None),
        ("sellerId,name,intervalDays,listing,mode,dailyRequests,schedule,note", None),
        ('good,Good,,,,,,"a note\non two lines"', None),
        ("two words,A", "sellerId"),
        (",A", "sellerId"),
        ("1.23457E+11,A", "sellerId"),
        ("", None),
        ("a,", None),
        ("b,B,31", "intervalDays"),
        ("c,C,1.5", "intervalDays"),
        ("d,D,,shop", "listing"),
        ("e,E,,,fast", "mode"),
        ("f,F,,,adaptive,12.000", "dailyRequests"),
        ("g,G,,,,,maybe", "schedule"),
        ("good,Again", "in row 4 too"),
        ("h,H,,,,,,a note, with a comma", "more cells than the header"),
        ("fine,Fine", None),
    ]
    file.write_bytes("\r\n".join(row for row, _ in rows).encode())
    result = shop.crawler.run("sellers", "import", file)
    assert_fails(result, 1, "nothing was imported")
    named = {int(number): cause for number, cause in re.findall(r"row (\d+): (.*)", result.stderr)}
    expected = {number: cause for number, (_, cause) in enumerate(rows, 1) if cause}
    assert list(named) == list(expected)
    assert all(cause in named[number] for number, cause in expected.items()), result.stderr
    assert registered(shop.crawler) == ["odd", "shop"]


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(shop, file, kind):
    content, cause = BAD_FILES[kind]
    file.write_bytes(content)
    assert_fails(shop.crawler.run("sellers", "import", file), 1, file.name, cause)
    assert registered(shop.crawler) == ["odd", "shop"]


def test_a_missing_file_is_named(shop, file):
    assert_fails(shop.crawler.run("sellers", "import", file), 1, file.name, "No such file")
