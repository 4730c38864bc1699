"""What the API shows of a crawled system, and to whom."""

import json
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from api_support import exchange, listed, pages, problems, stock

from rig.client import call
from rig.receiver import WEBHOOK_SECRET
from rig.serve import API_KEY

SNAPSHOT = Path(__file__).with_name("openapi.json")
LISTS = {
    "/v1/sellers": 4,
    "/v1/sellers/shop/runs": 3,
    "/v1/sellers/shop/products": 12,
    "/v1/sellers/gone/removals": 7,
    "/v1/runs/{run}/tasks": 25,
    "/v1/products/{item}/events": 3,
    "/v1/events": 31,
    "/v1/destinations": 2,
    "/v1/destinations/default/deliveries": 31,
    "/v1/destinations/mirror/deliveries": 31,
    "/v1/agents": 50,
}
PRODUCT_FIELDS = {
    *("productId", "itemNo", "sellerId", "url", "name", "brand", "currency", "price", "originalPrice", "discountRate"),
    *("soldOut", "listed", "categories", "images", "description", "origin", "condition", "shipping", "options"),
    *("brandCode", "brandNameKr", "sellingPrice", "totalStock", "unlistedReason", "categoryKey", "catalogId"),
    "offer",
}


def is_recent_utc(text):
    return text.endswith("Z") and abs(datetime.now(UTC) - datetime.fromisoformat(text)) < timedelta(minutes=10)


def test_the_openapi_document_matches_its_snapshot(world):
    status, document = call("GET", f"{world.crawler.url}/openapi.json")
    assert status == 200
    text = json.dumps(document, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        SNAPSHOT.write_text(text, encoding="utf-8")
    assert text == SNAPSHOT.read_text(encoding="utf-8"), "if the change is meant, run again with UPDATE_SNAPSHOTS=1"


def test_every_reference_in_the_openapi_document_resolves(world):
    document = world.crawler.get("/openapi.json")
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert referred
    assert referred <= set(document["components"]["schemas"])


def test_health_and_the_console_need_no_key_and_hold_no_data(world):
    assert call("GET", f"{world.crawler.url}/health")[1]["status"] == "ok"
    status, headers, page = exchange(world.crawler, "GET", "/")
    assert (status, headers.get_content_type()) == (200, "text/html")
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert API_KEY.encode() not in page


@pytest.mark.parametrize(
    "authorization", [None, "Bearer", API_KEY, f"Basic {API_KEY}", f"Bearer {API_KEY[:-1]}", f"Bearer {API_KEY}0"]
)
def test_every_v1_route_needs_the_key(world, authorization):
    paths = world.crawler.get("/openapi.json")["paths"] | {"/v1/backup": ["get"], "/v1/nothing": ["get"]}
    routes = [(method.upper(), path) for path, methods in paths.items() for method in methods if path != "/health"]
    assert len(routes) > 30
    for method, path in routes:
        status, headers, body = exchange(world.crawler, method, re.sub("{.*}", "1", path), authorization)
        assert (status, headers["WWW-Authenticate"]) == (401, "Bearer"), (method, path)
        assert headers.get_content_type() == "application/problem+json"
        assert "Authorization" in json.loads(body)["detail"]


@pytest.mark.parametrize("path", LISTS)
@pytest.mark.parametrize("limit", [1, 2, 11])
def test_paging_gives_each_item_once_in_the_same_order(world, path, limit):
    count, path = LISTS[path], path.format(**world.ids)
    whole = world.crawler.get(f"{path}?limit=1000")
    assert (len(whole["items"]), whole["nextCursor"]) == (count, None)
    found = pages(world.crawler, path, limit=limit)
    assert max(map(len, found)) <= limit
    assert [item for page in found for item in page] == whole["items"]


def test_a_seller_shows_its_count_its_latest_run_and_its_freshness(world):
    seller = world.crawler.get("/v1/sellers/shop")
    assert (seller["totalProductCount"], seller["heldRemovals"], seller["schedule"]) == (12, 0, None)
    assert seller["latestRun"]["executionId"] == world.ids["run"]
    assert all(map(is_recent_utc, [seller["createdAt"], *seller["freshness"].values()]))
    assert [seller["sellerId"] for seller in listed(world.crawler, "/v1/sellers")] == ["gone", "idle", "off", "shop"]


def test_runs_are_listed_newest_first_with_exact_counts(world):
    runs = listed(world.crawler, "/v1/sellers/shop/runs")
    assert runs[0] == world.crawler.get(f"/v1/runs/{world.ids['run']}")
    assert [run["startedAt"] for run in runs] == sorted((run["startedAt"] for run in runs), reverse=True)
    expected = {"sellerId": "shop", "scheduleId": None, "status": "COMPLETED", "errorMessage": None, "warnings": []}
    expected |= {"totalTasksCreated": 25, "completedTasks": 25, "failedTasks": 0}
    assert runs[0].items() >= (expected | {"progressRate": 100, "successRate": 100}).items()
    assert is_recent_utc(runs[0]["completedAt"])


def test_tasks_are_filtered_by_status(world):
    path = f"/v1/runs/{world.ids['run']}/tasks"
    tasks = listed(world.crawler, path, status="COMPLETED", limit=7)
    expected = [("MINISHOP", None)] + [(f"PRODUCT_{part}", n) for part in ("DETAIL", "OPTION") for n in world.items]
    assert sorted((task["type"], task["itemNo"]) for task in tasks) == expected
    assert all(f"/{task['itemNo']}/" in task["requestUrl"] for task in tasks if task["itemNo"])
    assert listed(world.crawler, path, status="FAILED") == []


def test_a_product_is_its_latest_event_with_a_version_and_times(world):
    product = world.crawler.get(f"/v1/products/{world.ids['item']}")
    announced = world.crawler.get(f"/v1/products/{world.ids['item']}/events")["items"][0]["data"]["product"]
    assert set(announced) == PRODUCT_FIELDS
    assert product.items() >= (announced | {"version": 3, "price": 550_000, "currency": "KRW"}).items()
    assert is_recent_utc(product["priceCheckedAt"]) and is_recent_utc(product["stockCheckedAt"])
    truth = world.market.items()[world.ids["item"]]
    assert (product["name"], product["description"]) == (truth["name"], truth["description"])
    assert {str(option["optionNo"]): option["stock"] for option in product["options"]} == truth["stock"]


def test_a_removed_product_leaves_the_list_but_can_be_looked_up(world):
    assert [product["itemNo"] for product in listed(world.crawler, "/v1/sellers/shop/products")] == world.items
    assert world.crawler.get(f"/v1/products/{world.ids['removed']}")["removed"] is True
    history = listed(world.crawler, f"/v1/products/{world.ids['removed']}/events")
    assert [event["type"] for event in history] == ["PRODUCT_REMOVED", "PRODUCT_CREATED"]
    assert [event["data"]["changes"] for event in history] == [[], []]


def test_stored_events_are_what_the_receiver_got(world):
    stored = {event["id"]: event for event in listed(world.crawler, "/v1/events", status="COMPLETED")}
    assert len(stored) == len(world.receiver.events())
    for event in world.receiver.events():
        assert set(event) == {"id", "type", "timestamp", "data"}
        assert stored[event["id"]].items() >= event.items()
    assert world.crawler.get(f"/v1/events/{world.ids['event']}") == stored[world.ids["event"]]


def test_events_are_filtered_by_status_seller_and_time(world):
    newest = world.crawler.get(f"/v1/products/{world.ids['item']}/events")["items"][0]
    assert {"field": "price", "from": 599_000, "to": 550_000} in newest["data"]["changes"]
    assert listed(world.crawler, "/v1/events", status="FAILED") == []
    assert len(listed(world.crawler, "/v1/events", sellerId="gone", limit=3)) == 15
    assert listed(world.crawler, "/v1/events", sellerId="shop", **{"from": newest["timestamp"]}) == [newest]
    assert len(listed(world.crawler, "/v1/events", to=newest["timestamp"], limit=5)) == 16


def test_agents_account_for_every_request(world):
    agents, requests = listed(world.crawler, "/v1/agents"), world.market.log()
    assert len({agent["userAgent"] for agent in agents}) == 50
    for agent in agents:
        assert agent["requestsLastHour"] == sum(request["agent"] == agent["userAgent"] for request in requests)
    assert world.crawler.get("/v1/status")["budget"]["usedLastHour"] == len(requests)
    assert world.crawler.get("/v1/agents/stats") == {
        **{"totalAgents": 50, "availableAgents": 50, "suspendedAgents": 0, "blockedAgents": 0, "availableRate": 100},
        **{"avgHealthScore": 100, "minHealthScore": 100, "maxHealthScore": 100},
    }


def test_status_names_the_held_removals_and_their_mend(world):
    found = problems(world.crawler)
    assert {kind: found[kind]["sellerId"] for kind in found} == {"HELD_REMOVALS": "gone", "EMPTY_SELLER": "idle"}
    assert found["HELD_REMOVALS"]["action"] == "crawlctl sellers removals gone"
    assert [held["itemNo"] for held in listed(world.crawler, "/v1/sellers/gone/removals")] == world.held
    assert world.crawler.get("/v1/status")["backlog"] == {"openRuns": 0, "tasks": 0, "expectedEnd": None}


def test_daily_statistics_add_up_to_the_runs(world):
    days = listed(world.crawler, "/v1/stats/daily", limit=1)
    assert days == listed(world.crawler, "/v1/stats/daily")
    assert {day["sellerId"] for day in days} == {"shop", "gone", "idle"}
    days = listed(world.crawler, "/v1/stats/daily", sellerId="shop")
    runs = listed(world.crawler, "/v1/sellers/shop/runs")
    assert sum(day["runs"] for day in days) == 3
    for field in ("totalTasksCreated", "completedTasks", "failedTasks", "requests"):
        assert sum(day[field] for day in days) == sum(run[field] for run in runs)
    assert {(day["progressRate"], day["successRate"]) for day in days} == {(100, 100)}


def test_no_token_or_key_is_in_a_reply_the_log_the_archive_or_the_database(world):
    crawler = world.crawler
    assert any(agent["tokenIssuedAt"] for agent in listed(crawler, "/v1/agents"))
    places = {path: path.read_bytes() for path in [crawler.log, *crawler.data.rglob("*")] if path.is_file()}
    assert any("archive" in path.parts for path in places)
    for path in [*LISTS, "/v1/status", "/v1/agents/stats", "/v1/backup"]:
        places[path] = exchange(crawler, "GET", path.format(**world.ids), f"Bearer {API_KEY}")[2]
    # Other text can be found in the database, so a token stored in clear would be too.
    assert any(b"mustit-crawler-idle" in places[path] for path in crawler.data.glob("crawler.db*"))
    secrets = ("guest-token-", API_KEY, WEBHOOK_SECRET.removeprefix("whsec_"))
    assert [(place, secret) for place in places for secret in secrets if secret.encode() in places[place]] == []


def test_pages_of_huge_descriptions_fit_through_api_gateway(crawler, market):
    # Quotation marks double when the body is escaped for the gateway.
    description = "<p>" + 'a-"quoted"-가-word' * (2**20 // 19) + "</p>"
    for item in market.add("shop", 8):
        market.edit(item, description=description)
    stock(crawler.start(CRAWLER_WEBHOOK_URL=""), market, 0)
    for path, product in [("/v1/sellers/shop/products", lambda p: p), ("/v1/events", lambda e: e["data"]["product"])]:
        found = pages(crawler, path, limit=1000)
        for page in found:
            assert len(json.dumps(json.dumps(page, ensure_ascii=False), ensure_ascii=False).encode()) < 6_000_000
        products = [product(item) for page in found for item in page]
        assert sorted(product["itemNo"] for product in products) == list(market.items())
        assert all(product["description"] == description for product in products)
