"""`crawlctl sellers import` on sellers that are registered already."""

import pytest
from cli_support import assert_fails, json_of

HEADER = "sellerId,name,intervalDays,mode,dailyRequests,sweepMinutes,schedule"
STORED = {"name": "Old", "intervalDays": 7, "listing": "search", "mode": "adaptive", "dailyRequests": 900}


@pytest.fixture
def file(crawler, tmp_path):
    crawler.start().register("shop", **STORED)
    return tmp_path / "sellers.csv"


def imported(crawler, file, rows, *flags):
    file.write_text("\n".join([HEADER, *rows]), encoding="utf-8")
    return json_of(crawler, "sellers", "import", file, *flags)


def test_without_update_the_stored_values_are_shown_and_kept(crawler, file):
    before = crawler.get("/v1/sellers/shop")
    [row] = imported(crawler, file, ["shop,New,3,full,,10,true"])
    shown = {"sweepMinutes": 30, "schedule": False, "result": "registered already; not changed"}
    assert (row, crawler.get("/v1/sellers/shop")) == ({"sellerId": "shop"} | STORED | shown, before)


def test_update_applies_the_cells_that_are_filled_in_once(crawler, file):
    rows, before = ["shop,새 이름,,,,10,", "fresh,Fresh,2,,,45,"], crawler.get("/v1/sellers")
    planned = imported(crawler, file, rows, "--update", "--dry-run")
    assert [row.pop("result") for row in planned] == ["would be updated", "would be added"]
    assert crawler.get("/v1/sellers") == before
    done = imported(crawler, file, rows, "--update")
    assert ([row.pop("result") for row in done], done) == (["updated", "added"], planned)
    fresh, shop = json_of(crawler, "sellers")
    assert shop.items() >= (STORED | {"name": "새 이름", "sweepMinutes": 10, "schedule": None}).items()
    assert (fresh["intervalDays"], fresh["sweepMinutes"]) == (2, 45)
    assert [row["result"] for row in imported(crawler, file, rows, "--update")] == ["unchanged"] * 2
    assert json_of(crawler, "sellers") == [fresh, shop]


def test_the_schedule_column_creates_stops_and_restarts_it_and_a_blank_leaves_it(crawler, file):
    for cell, status in [
        ("true", "ACTIVE"),
        ("", "ACTIVE"),
        ("false", "INACTIVE"),
        ("", "INACTIVE"),
        ("yes", "ACTIVE"),
    ]:
        imported(crawler, file, [f"shop,Old,,,,,{cell}"], "--update")
        assert crawler.get("/v1/sellers/shop/schedule")["status"] == status


def test_one_bad_row_updates_nobody(crawler, file):
    file.write_text(f"{HEADER}\nshop,New\nfresh,Fresh,,,,4\n")
    assert_fails(crawler.run("sellers", "import", file, "--update"), 1, "row 3", "sweepMinutes")
    assert [seller["name"] for seller in json_of(crawler, "sellers")] == ["Old"]
