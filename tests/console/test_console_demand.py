"""Demand weights, typed or from a spreadsheet."""

from playwright.sync_api import expect


def weights(crawler):
    return {row["itemNo"]: row["weight"] for row in crawler.get("/v1/sellers/atelier/demand")["items"]}


def upload(console, content):
    console.press("Upload weights")
    console.choose_file("demand.csv", content)
    console.press("Read the file")


def test_a_weight_is_set_and_changed_and_said_to_be_idle(console, crawler, market, items):
    console.sign_in("demand")
    expect(console.main).to_contain_text("Weights have no effect while atelier is in full mode")
    console.press("Set a weight")
    console.fill({"Item number": 42, "Weight": 2.5})
    console.press("Set weight")
    expect(console.complaint).to_have_text("Item number is not that of a known product.")
    console.fill({"Item number": items[1]})
    console.press("Set weight")
    expect(console.toast.locator(".warn")).to_contain_text("no effect while atelier is in full mode")
    expect(console.rows()).to_contain_text(market.items()[items[1]]["name"])
    expect(console.cells("Weight")).to_have_text(["2.5"])

    crawler.ok("PATCH", "/v1/sellers/atelier", {"mode": "adaptive"})
    crawler.ok("POST", "/v1/sellers/atelier/schedule")
    expect(console.main).not_to_contain_text("steer nothing")
    console.rows().get_by_role("link").click()
    console.press("Change the weight")
    console.fill({"Weight": 0})
    console.press("Set weight")
    expect(console.toast.locator(".good")).to_be_visible()
    assert weights(crawler) == {items[1]: 0}


def test_a_file_is_read_however_a_spreadsheet_saved_it(console, crawler, items):
    first, second = items[:2]
    console.sign_in("demand")
    for text, encoding, expected in [
        (f"itemNo,weight\n{first},2\n{second},0.5\n", "utf-8", [2, 0.5]),
        (f'\ufeffItem No,상품명,Views\r\n{first},"코트, 울","1,200"\r\n,,\r\n{second},니트,3\r\n', "utf-8", [1200, 3]),
        (f"상품명,item_no,orders\r\n똠방각하,{first},4\r\n니트,{second},5\r\n\x1a", "cp949", [4, 5]),
        (f"itemNo\tdemand\r\n{first}\t6\r\n{second}\t7\r\n", "utf-16", [6, 7]),
        (f"itemNo\tdemand\r{first}.0\t8\r{second:,}\t9", "utf-16-be", [8, 9]),
        (f'sep=;\nitemNo;weight\n="{first}";1,5\n{second};1.200\n', "utf-8", [1.5, 1200]),
        (f"# Views by product\n\nitemNo,views,weight\n{first},9,1e3\n{second},9, 11 \n", "utf-8", [1000, 11]),
    ]:
        upload(console, text.encode(encoding))
        console.press("Set 2 weights")
        expect(console.dialog).to_have_count(0)
        assert weights(crawler) == dict(zip(items, expected, strict=False)), text


def test_a_doubtful_file_is_refused_whole(console, crawler, items):
    good = f"itemNo,weight\n{items[0]},2\n"
    console.tolerate(422)
    console.sign_in("demand")
    for text, reason in [
        (f"{good}1.17E+08,3", "Row 3: itemNo 1.17E+08 has been rounded by the spreadsheet"),
        (f"{good}\n{items[1]},1,200", "Row 4: It has more cells than the header"),
        (f"{good}{items[0]},3", f"Row 3: {items[0]} is in row 2 too"),
        (f"{good}{items[1]},-1", "Row 3: weight must be a number from 0 to 1,000,000"),
        (f'{good}{items[1]},"3\n{items[2]},4', "quotation mark"),
        (f"itemNo;weight\n{items[0]};1.200", "1.200 could be"),
        (f"itemNo,views,orders\n{items[0]},2,3", "the columns views, orders"),
        (f"{items[0]},2", "No row names the columns"),
        ("PK\x03\x04", "workbook"),
    ]:
        upload(console, text.encode())
        expect(console.complaint).to_contain_text(reason)
        console.press("Go back")
    assert weights(crawler) == {}


def test_a_long_file_goes_in_parts_and_its_unknown_items_are_named(console, crawler, items):
    console.sign_in("demand")
    rows = [f"{item},7" for item in [*range(1, 1_201), items[0]]]
    upload(console, "\n".join(["itemNo,weight", *rows]).encode())
    console.press("Set 1,201 weights")
    expect(console.toast).to_contain_text("Set 1 weight. Skipped 1,200 unknown items: 1, 2, 3")
    assert weights(crawler) == {items[0]: 7}
