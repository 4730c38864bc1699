"""`crawlctl probe` against each thing that is not known about the marketplace. No `serve` is needed."""

import json

import pytest
from cli_support import assert_fails, text_of, words

from rig.loopback import free_port

OTHER_PATH = "/mustit-api/facade-api/v1/search/mini-shop-search"
NO_DATA_ROUTES = "User-agent: *\nDisallow: /mustit-api/\nDisallow: /v2/"
DEFAULT_LIMITS = {"CRAWLER_AGENT_PER_HOUR": "", "CRAWLER_AGENT_PER_SECOND": "", "CRAWLER_POOL_PER_SECOND": ""}


@pytest.fixture(autouse=True)
def stocked(market):
    market.add("shop", 5)


def probe(crawler, code, seller="shop", **settings):
    result = crawler.run("probe", seller, "--json", **settings)
    assert result.returncode == code, result
    report = json.loads(result.stdout)
    failures = {check["check"]: check["found"] for check in report["checks"] if not check["works"]}
    return report | {"advice": "\n".join(report["advice"]), "failures": failures}


def assert_advice_works(crawler, report):
    settings = [line.removeprefix("Set ").split("=") for line in report["advice"].splitlines() if "Set " in line]
    crawler.start(**dict(settings))
    text_of(crawler, *report["advice"].rpartition("crawlctl ")[2].split())
    run = crawler.finish(crawler.get("/v1/sellers/shop")["latestRun"]["executionId"])
    assert (run["status"], len(crawler.get("/v1/sellers/shop/products")["items"])) == ("COMPLETED", 5)
    return run


def test_an_ordinary_marketplace_needs_no_setting(crawler, market):
    report = probe(crawler, 0)
    assert (report["listing"], list(report["failures"])) == ("minishop", [f"mini-shop at {OTHER_PATH}"])
    assert report["advice"] == "Add it with: crawlctl sellers add shop --schedule"
    assert report["requests"] == len(market.log()) <= 10
    assert report["firstCrawl"]["requests"] == pytest.approx(assert_advice_works(crawler, report)["requests"], abs=3)


def test_the_table_shows_each_check_and_no_token(crawler):
    shown = words(text_of(crawler, "probe", "shop"))
    for part in ("guest token yes", "yes 5 of 5 products", "search listing yes", "detail yes", "options yes 3 options"):
        assert part in shown
    assert "A first crawl takes about" in shown
    assert "guest-token-" not in shown


def test_at_the_default_limits_it_keeps_to_them_and_estimates_hours(crawler, market):
    market.add("shop", 9_995)
    market.set_quirks(limits={"agentPerHour": 80, "agentPerSecond": 1, "poolPerSecond": 2})
    estimate = probe(crawler, 0, **DEFAULT_LIMITS)["firstCrawl"]
    assert {request["brokenLimit"] for request in market.log()} == {None}
    assert 20_020 <= estimate["requests"] <= 20_400
    assert estimate["seconds"] == pytest.approx(5 * 3600, rel=0.1)


def test_cookies_that_do_not_come_with_the_token_are_named(crawler, proxy):
    def drop_cookie(_target, reply):
        reply.headers = [header for header in reply.headers if not header[1].startswith("mustit_uid=")]

    assert probe(crawler, 0)["missingCookies"] == []
    proxy.alter = drop_cookie
    assert probe(crawler, 0)["missingCookies"] == ["mustit_uid"]
    assert "mustit_uid" in text_of(crawler, "probe", "shop")


def test_smaller_pages_than_were_asked_for_are_reported_with_a_longer_price_delay(crawler, market):
    market.add("shop", 9_995)
    reports = []
    for size in (500, 20):
        market.set_quirks(largestPage=size)
        reports.append(probe(crawler, 0))
    assert [report["pageSize"] for report in reports] == [500, 20]
    assert 0 < reports[0]["priceDelayMinutes"] < reports[1]["priceDelayMinutes"]


def test_the_other_minishop_path_is_found(crawler, market):
    market.set_quirks(minishopPath=OTHER_PATH)
    report = probe(crawler, 0)
    assert f"Set CRAWLER_MINISHOP_PATH={OTHER_PATH}" in report["advice"]
    assert_advice_works(crawler, report)
    assert "CRAWLER_MINISHOP_PATH" not in probe(crawler, 0)["advice"]


def test_search_is_advised_when_no_minishop_path_works(crawler, market):
    market.set_quirks(minishopPath="/moved")
    report = probe(crawler, 0)
    assert (report["listing"], "--listing search" in report["advice"]) == ("search", True)
    assert_advice_works(crawler, report)


@pytest.mark.parametrize("status", [None, 400, 404])
def test_pages_may_count_from_one(crawler, market, status):
    market.set_quirks(firstPage=1, missingPageStatus=status)
    report = probe(crawler, 0)
    assert report["listing"] == "minishop"
    assert_advice_works(crawler, report)


def test_the_advice_works_when_page_zero_is_a_server_error(crawler, market):
    market.set_quirks(firstPage=1, missingPageStatus=500)
    assert_advice_works(crawler, probe(crawler, 0))


def test_robots_txt_is_obeyed_and_the_setting_is_named(crawler, market):
    market.set_quirks(robots=NO_DATA_ROUTES)
    report = probe(crawler, 1)
    assert {request["route"] for request in market.log()} == {"robots", "home"}
    assert "CRAWLER_OBEY_ROBOTS" in report["failures"]["search listing"]
    assert "handle" not in report["advice"]
    assert probe(crawler, 0, CRAWLER_OBEY_ROBOTS="false")["listing"] == "minishop"


def test_an_unknown_seller_is_told_to_check_the_handle(crawler):
    report = probe(crawler, 1, "nobody")
    assert (report["listing"], report["firstCrawl"]) == (None, None)
    assert "nobody is the handle" in report["advice"]


def test_an_outage_is_not_blamed_on_the_handle(crawler, market):
    market.set_outage(503)
    report = probe(crawler, 1)
    assert "HTTP 503" in report["failures"]["search listing"]
    assert "handle" not in report["advice"]


@pytest.mark.parametrize("status", [403, 429])
def test_a_refusal_stops_the_probe(crawler, market, status):
    market.set_outage(status)
    report = probe(crawler, 1)
    assert [request["route"] for request in market.log()] == ["robots", "home", "minishop"]
    assert "Wait before trying again" in report["advice"]
    assert "handle" not in report["advice"]


def test_a_renamed_price_is_named(crawler, market):
    market.set_quirks(priceKey="salePrice")
    assert "price" in probe(crawler, 1)["failures"]["search listing"]


def test_a_marketplace_that_is_not_set_or_not_there_is_named(crawler):
    assert_fails(crawler.run("probe", "shop", CRAWLER_MARKETPLACE_URL=""), 1, "CRAWLER_MARKETPLACE_URL")
    report = probe(crawler, 1, CRAWLER_MARKETPLACE_URL=f"http://127.0.0.1:{free_port()}")
    assert list(report["failures"]) == ["robots.txt"]
    assert "CRAWLER_MARKETPLACE_URL" in report["advice"]
