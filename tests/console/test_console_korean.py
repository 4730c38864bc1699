"""The main jobs in Korean, with the files that staff really use."""

import json
import re

import pytest
from playwright.sync_api import expect
from workbooks import records, workbook

from rig.paths import ROOT
from rig.serve import API_KEY

# Names and codes, which are the same in both languages.
UNTRANSLATED = re.compile(r"[^A-Za-z]*(ms|URL|Slack|Discord|HTTP|ID)?[^A-Za-z]*")


@pytest.fixture
def locale():
    return "ko-KR"


def sign_in(console, route):
    console.page.goto(f"{console.crawler.url}/#/{route}")
    console.page.get_by_label("API 키").fill(API_KEY)
    console.press("로그인")


def test_every_message_has_both_languages_with_the_same_values():
    folder = ROOT / "shared" / "api" / "console" / "language"
    english, korean = (json.loads((folder / name).read_text()) for name in ("en.json", "ko.json"))

    def values(message):
        # A plural's branch also starts with a brace, but comes after its selector.
        return set(re.findall(r"(?<!one )(?<!other )\{(\w+)[,}]", message))

    assert english.keys() == korean.keys()
    assert [key for key in english if values(english[key]) != values(korean[key])] == []
    words = {key: re.sub(r"\{[^{}]*\}", "", message) for key, message in korean.items()}
    assert [
        key for key, text in words.items() if not re.search("[가-힣]", text) and not UNTRANSLATED.fullmatch(text)
    ] == []


def test_the_switch_overrides_the_browser_and_is_remembered(console, crawler):
    crawler.start()
    sign_in(console, "sellers")
    expect(console.title()).to_have_text("판매자")
    expect(console.page.locator("html")).to_have_attribute("lang", "ko")

    console.press("English")
    expect(console.title()).to_have_text("Sellers")
    console.page.reload()
    expect(console.title()).to_have_text("Sellers")
    expect(console.page.locator("html")).to_have_attribute("lang", "en")


def test_a_seller_is_added_and_a_product_is_found_checked_and_exported(console, crawler, market):
    item, _ = market.add("atelier", 2)
    market.edit(item, name="톰 브라운 니트 3-4")
    market.leave_units(item, 2)
    crawler.start()
    sign_in(console, "sellers")
    console.press("판매자 추가")
    console.fill({"판매자 ID": "atelier", "이름": "아뜰리에", "수집 일정을 켜고 지금 첫 수집 시작": True})
    console.press("판매자 추가", console.dialog)
    expect(console.dialog).to_have_count(0)
    crawler.finish(crawler.runs("atelier")[0]["executionId"])

    console.go("상품")
    console.page.get_by_role("searchbox").fill("톰브라운니트")
    console.press("검색")
    expect(console.rows()).to_have_count(1)
    expect(console.rows()).to_contain_text("판매중")
    name, content = console.download("엑셀 다운로드")
    [row] = records(content)
    assert (name, row["상품명"].value, row["머스트잇 판매가"].value) == (
        "products.xlsx",
        "톰 브라운 니트 3-4",
        market.items()[item]["price"],
    )

    console.rows().get_by_role("link").first.click()
    market.sell_out(item)
    console.press("지금 확인")
    expect(console.card("실시간 확인")).to_contain_text("품절")


def test_a_problem_is_told_in_korean_and_its_hold_is_confirmed(console, crawler, market, items):
    market.slash_prices(items[:2])
    crawler.crawl("atelier")
    sign_in(console, "")
    problem = console.card("확인 필요").get_by_role("listitem")
    expect(problem).to_contain_text("보류")
    expect(problem).not_to_contain_text(re.compile(r"\b(the|of|is|are)\b"))

    console.go("보류")
    console.press("가격 모두 승인")
    console.press("가격 2건 승인")
    expect(console.main).to_contain_text("보류 중인 항목이 없습니다")


def test_sellers_come_from_a_workbook_and_weights_from_a_file_as_excel_saves_it(console, crawler, items):
    console.tolerate(422)
    sign_in(console, "sellers")
    console.press("판매자 일괄 등록")
    console.choose_file("판매자.xlsx", workbook([["거래처 목록"], [], ["판매자 ID"], ["milano"]]))
    console.press("파일 읽기")
    console.press("가져오기")
    expect(console.rows()).to_have_count(2)
    assert crawler.get("/v1/sellers/milano")["name"] == "milano"

    console.go("수요")
    console.press("가중치 올리기")
    console.choose_file("조회수.csv", f"상품번호,조회수\r\n{items[0]},많음\r\n".encode("cp949"))
    console.press("파일 읽기")
    expect(console.complaint).to_contain_text("2행")
    text = f'12월 조회수\r\n상품번호,조회수\r\n{items[0]},"1,550"\r\n{items[1]},\r\n합계,"1,550"\r\n'
    console.choose_file("조회수.csv", text.encode("cp949"))
    console.press("파일 읽기")
    expect(console.dialog).to_contain_text(re.compile("4행.*5행"))
    console.press("가중치 1개 저장")
    expect(console.dialog).to_have_count(0)
    assert crawler.get(f"/v1/products/{items[0]}")["demand"] == 1550


def test_rules_are_set_and_an_order_is_purchased(console, crawler, market, items):
    sign_in(console, "offers")
    console.fill({"마진율(%)": 15}, console.main)
    console.press("미리 보기")
    console.press("규칙 적용")
    expect(console.dialog).to_have_count(0)
    crawler.order("order-1", market.leave_units(items[0], 1))

    console.go("구매 목록")
    console.card("atelier").get_by_role("button").click()
    console.press("구매 완료로 표시")
    expect(console.main).to_contain_text("구매할 상품이 없습니다")
