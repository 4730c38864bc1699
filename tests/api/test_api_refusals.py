"""Every refusal is a problem that names the cause, and changes nothing."""

import json

import pytest
from api_support import UNKNOWN_ID, assert_problem, exchange, listed

from rig.client import NO_BODY
from rig.serve import API_KEY

NEW = {"sellerId": "new", "name": "New"}
BAD_SELLER_FIELDS = [
    *(("name", value) for value in ("", "   ", "x" * 201, "two\nlines", "\x1b[2J", 7)),
    *(("intervalDays", value) for value in (0, 31, -1, 1.5, "7", True, 10**30)),
    *(("dailyRequests", value) for value in (0, -1, 2.5, "many", 100_000_001, 2**32)),
    *(("priceGuard", {"dropPercent": value, "allowedPerListing": 5}) for value in (0, 100, -1, 2.5, "50")),
    *(("priceGuard", {"dropPercent": 50, "allowedPerListing": value}) for value in (-1, 1_000_001, 10**30)),
    *(("priceGuard", value) for value in (False, 50, {"dropPercent": 50, "allowedPerListing": 5, "misspelt": 1})),
    ("listing", "shop"),
    ("mode", "FULL"),
    ("intervalDay", 7),
    ("interval_days", 7),
]
# Nothing listens there, and a refusal must come before any request.
HOOK = {"name": "new", "url": "http://127.0.0.1:1/hook"}
BAD_DESTINATION_FIELDS = [
    *(({"url": value}, "url") for value in ("", "hook", "ftp://127.0.0.1/", "file:///hook", "http://", 7)),
    *(({"filter": {"on": value}}, "on") for value in ([], ["pricedrop"], "price")),
    *(({"filter": {"sellers": value}}, "sellers") for value in ([], "shop", [f"s{n}" for n in range(501)])),
    ({"filter": {"sellers": ["a b"]}}, "seller"),
    *(({"filter": {"on": ["priceDrop"], "minDropPercent": value}}, "minDropPercent") for value in (-1, 100, 2.5)),
    ({"filter": {"minDropPercent": 10}}, "priceDrop"),
    ({"filter": {"on": ["price"], "minDropPercent": 10}}, "priceDrop"),
    ({"filter": {"misspelt": 1}}, "misspelt"),
    ({"bus": "orders"}, "bus"),
]
WRITES = [
    "POST /v1/sellers",
    "PATCH /v1/sellers/shop",
    "POST /v1/sellers/shop/schedule",
    "PATCH /v1/sellers/idle/schedule",
    "POST /v1/sellers/shop/runs",
    "POST /v1/runs/{run}/cancel",
    "POST /v1/tasks/{task}/retry",
    "POST /v1/products/{item}/refresh",
    "POST /v1/sellers/gone/removals/confirm",
    "POST /v1/sellers/shop/held-prices/confirm",
    "POST /v1/events/{event}/replay",
    "POST /v1/events/replay",
    "POST /v1/sellers/shop/resync",
    "PATCH /v1/agents/1",
    "PATCH /v1/status",
    "POST /v1/webhook/test",
    "POST /v1/destinations",
    "PATCH /v1/destinations/mirror",
    "POST /v1/destinations/mirror/test",
    "POST /v1/destinations/mirror/replay",
    "POST /v1/destinations/mirror/rotate-secret",
]
LISTS = [
    *("/v1/sellers", "/v1/sellers/shop/runs", "/v1/sellers/shop/products", "/v1/sellers/gone/removals"),
    *("/v1/runs/{run}/tasks", "/v1/products/{item}/events", "/v1/events", "/v1/agents", "/v1/stats/daily"),
    *("/v1/sellers/shop/held-prices", "/v1/destinations", "/v1/destinations/mirror/deliveries"),
]


def state(world):
    status = world.crawler.get("/v1/status")
    lists = [listed(world.crawler, path) for path in ("/v1/sellers", "/v1/events", "/v1/agents", "/v1/destinations")]
    return lists, status["crawlPaused"], status["deliveryPaused"], status["backlog"], len(world.receiver.accepted)


@pytest.fixture
def send(world):
    """Sends `METHOD /path`, and fails the test if the system is not as it was afterwards."""
    before = state(world)
    yield lambda route, body=NO_BODY: world.crawler.call(*route.format(**world.ids).split(), body)
    assert state(world) == before


def test_a_bad_seller_field_is_named(send):
    for field, value in BAD_SELLER_FIELDS:
        assert_problem(send("POST /v1/sellers", NEW | {field: value}), 422, field)
        assert_problem(send("PATCH /v1/sellers/shop", {"name": "Renamed", field: value}), 422, field)


def test_a_bad_destination_field_is_named(send):
    for fields, named in BAD_DESTINATION_FIELDS:
        assert_problem(send("POST /v1/destinations", HOOK | fields), 422, named)
        assert_problem(send("PATCH /v1/destinations/mirror", {"paused": True} | fields), 422, named)
    for value in ("", "a/b", "..", "샵", "x" * 65, None):
        assert_problem(send("POST /v1/destinations", HOOK | {"name": value}), 422, "name")


def test_a_bad_seller_id_is_named(send):
    for value in ("", " shop", "a/b", "샵", "x" * 50, "..", -1, 1.5, True, None, ["new"]):
        assert_problem(send("POST /v1/sellers", NEW | {"sellerId": value}), 422, "sellerId")


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("POST /v1/sellers", {"name": "New"}, "sellerId"),
        ("POST /v1/sellers", {"sellerId": "new"}, "name"),
        ("POST /v1/sellers", NEW | {"schedule": "yes"}, "schedule"),
        ("POST /v1/sellers", NEW | {"status": "INACTIVE"}, "status"),
        ("PATCH /v1/sellers/shop", {"sellerId": "other"}, "sellerId"),
        ("PATCH /v1/sellers/shop", {"schedule": True}, "schedule"),
        ("PATCH /v1/sellers/shop", {"status": "PAUSED"}, "status"),
        ("PATCH /v1/sellers/shop", {"mode": "adaptive", "dailyRequests": 1}, "the smallest that would do is"),
        ("PATCH /v1/sellers/idle/schedule", {}, "status"),
        ("PATCH /v1/sellers/idle/schedule", {"status": "FAILED"}, "status must be one of ACTIVE, INACTIVE"),
        ("PATCH /v1/agents/1", {"status": "SUSPENDED"}, "status must be one of ACTIVE, BLOCKED"),
        ("PATCH /v1/status", {"deliveryPaused": True, "crawlPaused": "true"}, "crawlPaused"),
        ("POST /v1/events/replay", {}, "status"),
        ("POST /v1/events/replay", {"status": "LOST"}, "status"),
        ("POST /v1/events/replay", {"from": "yesterday"}, "from"),
        ("POST /v1/events/replay", {"from": "2026-01-02T00:00:00Z", "to": "2026-01-01T00:00:00Z"}, "from"),
        ("POST /v1/destinations", {"name": "new"}, "url"),
        ("POST /v1/destinations", HOOK | {"type": "email"}, "type"),
        ("POST /v1/destinations", HOOK | {"type": "slack", "url": "ftp://127.0.0.1/"}, "url"),
        ("POST /v1/destinations", HOOK | {"start": "yesterday"}, "start"),
        ("POST /v1/destinations", {"name": "new", "type": "bus", "bus": "orders"}, "bus"),
        ("PATCH /v1/destinations/mirror", {"type": "slack"}, "type"),
        ("POST /v1/destinations/mirror/replay", {}, "status"),
        ("POST /v1/destinations/mirror/rotate-secret", {"overlapHours": -1}, "overlapHours"),
        ("POST /v1/destinations/mirror/rotate-secret", {"overlapHours": 721}, "overlapHours"),
        ("POST /v1/sellers/shop/resync", {"minVersion": -1}, "minVersion"),
        ("POST /v1/sellers/shop/resync", {"minVersion": 2**63}, "minVersion"),
        ("POST /v1/sellers/gone/removals/confirm", {"expected": -1}, "expected"),
        ("POST /v1/sellers/gone/removals/confirm", {"expected": "7"}, "expected"),
        ("POST /v1/sellers/gone/removals/confirm", {"itemNos": [1]}, "itemNos"),
        ("POST /v1/sellers/shop/held-prices/confirm", {"expected": 1.5}, "expected"),
        ("POST /v1/sellers/shop/held-prices/confirm", {"itemNos": ["coat"]}, "itemNos"),
    ],
)
def test_a_bad_body_is_named(send, route, body, named):
    assert_problem(send(route, body), 422, named)


@pytest.mark.parametrize("route", WRITES)
def test_every_write_refuses_unknown_fields_and_bodies_that_are_not_small_objects(send, route):
    assert_problem(send(route, {"misspelt": 1}), 422, "misspelt")
    for body in (b"{", b"[]", b"null", b"name=shop", b'{"name": "\xff"}', b"[" * 10_000):
        assert_problem(send(route, body), 400, "JSON object")
    assert_problem(send(route, {"name": "x" * 70_000}), 413, "64 KB")


def test_a_field_sent_in_the_query_of_a_write_is_refused(crawler):
    crawler.start().register("shop")
    assert_problem(crawler.call("POST", "/v1/sellers/shop/resync?minVersion=500"), 400, "minVersion")


@pytest.mark.parametrize("path", LISTS)
def test_every_list_names_a_bad_parameter(send, path):
    for query, status in [("limit=0", 422), ("limit=1001", 422), ("limit=-1", 400), ("limit=ten", 400)]:
        assert_problem(send(f"GET {path}?{query}"), status, "limit")
    assert_problem(send(f"GET {path}?cursor=stale"), 400, "cursor")
    assert_problem(send(f"GET {path}?limt=5"), 400, "limt")


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("/v1/events?status=failed", 422, "FAILED"),
        ("/v1/events?from=yesterday", 400, "from"),
        ("/v1/events?sellerId=a%20b", 422, "sellerId"),
        ("/v1/events?type=created", 422, "PRODUCT_CREATED"),
        ("/v1/events?on=price,cheaper", 422, "priceDrop"),
        ("/v1/feed?after=stale", 400, "after"),
        ("/v1/feed?limit=0", 422, "limit"),
        ("/v1/feed?limit=1001", 422, "limit"),
        ("/v1/feed?cursor=now", 400, "cursor"),
        ("/v1/destinations/mirror/deliveries?status=LOST", 422, "status"),
        ("/v1/runs/{run}/tasks?status=LOST", 422, "status"),
        ("/v1/stats/daily?days=0", 422, "days"),
    ],
)
def test_a_bad_filter_is_named(send, path, status, named):
    assert_problem(send(f"GET {path}"), status, named)


def test_a_cursor_of_another_list_is_refused(send):
    cursor = send("GET /v1/sellers/shop/products?limit=1")[1]["nextCursor"]
    for path in ("/v1/sellers/gone/products", "/v1/events", "/v1/sellers"):
        assert_problem(send(f"GET {path}?cursor={cursor}"), 400, "cursor")
    assert_problem(send(f"GET /v1/feed?after={cursor}"), 400, "after")


def test_what_does_not_exist_is_a_404_that_names_it(send):
    for tail in ("", "/schedule", "/runs", "/products", "/removals", "/held-prices"):
        assert_problem(send(f"GET /v1/sellers/nobody{tail}"), 404, "nobody")
    for tail in ("/schedule", "/runs", "/removals/confirm", "/held-prices/confirm", "/resync"):
        assert_problem(send(f"POST /v1/sellers/nobody{tail}"), 404, "nobody")
    for route in ("GET /v1/runs/{}", "GET /v1/runs/{}/tasks", "POST /v1/runs/{}/cancel", "POST /v1/events/{}/replay"):
        assert_problem(send(route.format(UNKNOWN_ID)), 404, UNKNOWN_ID)
        assert_problem(send(route.format("latest")), 404, "UUID")
    for route in ("GET /v1/products/{}", "GET /v1/products/{}/events", "POST /v1/products/{}/refresh"):
        assert_problem(send(route.format(42)), 404, "42")
        assert_problem(send(route.format("coat")), 404, "itemNo")
    for route in ("GET {}", "DELETE {}", "GET {}/deliveries", "POST {}/test", "POST {}/rotate-secret"):
        assert_problem(send(route.format("/v1/destinations/nobody")), 404, "nobody")
    assert_problem(send("PATCH /v1/destinations/nobody", {"paused": True}), 404, "nobody")
    assert_problem(send("POST /v1/destinations/nobody/replay", {"status": "FAILED"}), 404, "nobody")
    assert_problem(send("GET /v1/sellers/SHOP"), 404, "SHOP")
    assert_problem(send("PATCH /v1/sellers/nobody", {"name": "New"}), 404, "nobody")
    assert_problem(send("GET /v1/sellers/shop/schedule"), 404, "schedule")
    assert_problem(send("PATCH /v1/sellers/shop/schedule", {"status": "ACTIVE"}), 404, "schedule")
    assert_problem(send("POST /v1/events/replay", {"sellerId": "nobody"}), 404, "nobody")
    assert_problem(send("POST /v1/tasks/1/retry"), 404, "taskId")
    assert_problem(send("PATCH /v1/agents/51", {"status": "BLOCKED"}), 404, "50")
    assert_problem(send("GET /v1/seller"), 404, "/openapi.json")


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("POST /v1/sellers", {"sellerId": "shop", "name": "Twin", "schedule": True}, "sellerId shop"),
        ("PATCH /v1/sellers/shop", {"name": "Renamed", "status": "ACTIVE"}, "ACTIVE"),
        ("PATCH /v1/sellers/off", {"status": "INACTIVE"}, "INACTIVE"),
        ("POST /v1/sellers/off/runs", {}, "INACTIVE"),
        ("POST /v1/sellers/off/schedule", {}, "INACTIVE"),
        ("POST /v1/sellers/idle/schedule", {}, "has one already"),
        ("PATCH /v1/sellers/idle/schedule", {"status": "INACTIVE"}, "INACTIVE"),
        ("POST /v1/sellers/gone/removals/confirm", {"expected": 6}, "7"),
        ("POST /v1/sellers/gone/removals/confirm", {"expected": 8}, "7"),
        ("POST /v1/sellers/shop/held-prices/confirm", {"expected": 1}, "0"),
        ("POST /v1/runs/{run}/cancel", {}, "COMPLETED"),
        ("POST /v1/tasks/{task}/retry", {}, "retry"),
        ("POST /v1/products/{removed}/refresh", {}, "removed"),
        ("PATCH /v1/agents/1", {"status": "ACTIVE"}, "ACTIVE"),
        ("POST /v1/destinations", HOOK | {"name": "mirror"}, "mirror"),
        ("POST /v1/destinations", HOOK | {"name": "default"}, "settings"),
        ("PATCH /v1/destinations/default", {"paused": True, "url": HOOK["url"]}, "settings"),
        ("PATCH /v1/destinations/default", {"filter": {"on": ["price"]}}, "settings"),
        ("DELETE /v1/destinations/default", NO_BODY, "settings"),
        ("POST /v1/destinations/default/rotate-secret", {}, "settings"),
    ],
)
def test_a_duplicate_or_an_illegal_transition_is_a_409(send, route, body, named):
    assert_problem(send(route, body), 409, named)


def test_a_wrong_method_lists_the_right_ones(world):
    status, headers, body = exchange(world.crawler, "PUT", "/v1/sellers/shop", f"Bearer {API_KEY}")
    assert_problem((status, json.loads(body)), 405)
    assert {"GET", "PATCH", "DELETE"} <= set(headers["Allow"].split(","))


@pytest.mark.parametrize(
    ("request_line", "body", "details"),
    [
        (
            "PATCH /v1/sellers/shop",
            {"intervalDays": 0},
            {"reason": "invalid", "field": "intervalDays", "rule": {"kind": "wholeNumber", "min": 1, "max": 30}},
        ),
        (
            "POST /v1/sellers",
            {"sellerId": "shop", "name": "Again"},
            {"reason": "illegal", "obstacle": {"kind": "sellerRegistered", "id": "shop"}},
        ),
        ("PATCH /v1/sellers/nobody", {}, {"reason": "notFound", "subject": "seller", "id": "nobody"}),
    ],
)
def test_a_refusal_comes_as_data_too(world, request_line, body, details):
    assert world.crawler.call(*request_line.split(), body)[1]["details"] == details
