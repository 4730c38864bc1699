"""Keys, and what each role may do."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from api_support import assert_problem, exchange, listed, stock

from rig.checks import wait_for
from rig.client import call

DOCUMENT = json.loads(Path(__file__).with_name("openapi.json").read_text(encoding="utf-8"))
OPERATIONS = {
    *((method.upper(), path) for path, methods in DOCUMENT["paths"].items() for method in methods),
    ("GET", "/v1/backup"),
    ("GET", "/metrics"),
}
READING = {(method, path) for method, path in OPERATIONS if method == "GET" and path != "/v1/backup"}
READING |= {("POST", "/v1/filters/preview"), ("POST", "/v1/offer-rules/preview")}
SHOPPING = {
    ("POST", "/v1/products/{itemNo}/check"),
    ("POST", "/v1/products/{itemNo}/refresh"),
    ("PUT", "/v1/sellers/{id}/demand"),
    ("PUT", "/v1/demand"),
    ("POST", "/v1/sheets/weights"),
    ("PUT", "/v1/reservations/{id}"),
    ("POST", "/v1/reservations/{id}/pay"),
    ("POST", "/v1/reservations/{id}/cancel"),
}
ALLOWED = {"read": READING, "shop": READING | SHOPPING, "admin": OPERATIONS}


def status_with(crawler, key, method="GET", path="/v1/status"):
    return exchange(crawler, method, path, f"Bearer {key}")[0]


@pytest.mark.parametrize("role", ALLOWED)
def test_a_role_may_do_its_operations_and_no_other(crawler, role):
    key = crawler.start().add_key("staff", role)
    statuses = {
        (method, path): status_with(crawler, key, method, re.sub("{.*}", "1", path)) for method, path in OPERATIONS
    }
    assert {operation for operation, status in statuses.items() if status != 403} == ALLOWED[role]
    assert set(statuses.values()) <= {200, 202, 403, 404, 422}
    assert call("GET", f"{crawler.url}/v1/me", key=key) == (200, {"name": "staff", "role": role})


def test_a_refusal_names_the_role_and_changes_nothing(crawler):
    key = crawler.start().add_key("checkout", "shop")
    assert_problem(call("POST", f"{crawler.url}/v1/keys", {"name": "more", "role": "admin"}, key), 403, "admin", "shop")
    assert status_with(crawler, key, "HEAD", "/v1/backup") == 403
    assert [key["name"] for key in listed(crawler, "/v1/keys")] == ["checkout"]
    assert crawler.get("/v1/me") == {"name": None, "role": "admin"}


def test_a_key_is_shown_once_and_kept_nowhere(crawler):
    status, issued = crawler.start(CRAWLER_LOG="debug").call("POST", "/v1/keys", {"name": "front.desk", "role": "read"})
    key = issued.pop("key")
    assert (status, bool(re.fullmatch("mck_[0-9a-f]{64}", key))) == (201, True)
    assert set(issued) == {"name", "role", "createdAt"}
    assert [status_with(crawler, key, method) for method in ("GET", "PATCH")] == [200, 403]
    assert listed(crawler, "/v1/keys") == [issued]
    places = {path: path.read_bytes() for path in [crawler.log, *crawler.data.rglob("*")] if path.is_file()}
    places["backup"] = crawler.call("GET", "/v1/backup")[1]
    # Its name can be found, so the key would be too.
    assert b"front.desk" in places["backup"]
    assert [place for place, content in places.items() if key.removeprefix("mck_").encode() in content] == []
    crawler.kill()
    assert [status_with(crawler.start(), key), status_with(crawler, key[:-1] + "x")] == [200, 401]


def test_a_key_is_rotated_with_no_gap_and_the_old_one_stops_at_once(crawler):
    old = crawler.start().add_key("checkout-1", "shop")
    with ThreadPoolExecutor(1) as shop:
        meanwhile = shop.submit(lambda: {status_with(crawler, old) for _ in range(30)})
        new = crawler.add_key("checkout-2", "shop")
        assert (status_with(crawler, new), meanwhile.result()) == (200, {200})
    assert crawler.ok("DELETE", "/v1/keys/checkout-1")["name"] == "checkout-1"
    assert (status_with(crawler, old), status_with(crawler, new)) == (401, 200)
    assert_problem(crawler.call("DELETE", "/v1/keys/checkout-1"), 404, "checkout-1")
    assert crawler.add_key("checkout-1", "shop") != old
    assert status_with(crawler, old) == 401


def test_bad_names_and_roles_repeats_and_a_fifty_first_key_are_refused(crawler):
    def add(**fields):
        return crawler.call("POST", "/v1/keys", {"name": "new", "role": "read"} | fields)

    crawler.start()
    for name in ("", "two words", "a/b", "..", "열쇠", "x" * 41, 7):
        assert_problem(add(name=name), 422, "name")
    for role in ("", "root", "ADMIN", None):
        assert_problem(add(role=role), 422, "role")
    names = [f"key-{number:02}" for number in range(50)]
    first = crawler.add_key(names[0], "read")
    assert_problem(add(name=names[0], role="admin"), 409, names[0])
    for name in names[1:]:
        crawler.add_key(name, "read")
    assert_problem(add(), 409, "50")
    assert [key["name"] for key in listed(crawler, "/v1/keys", limit=7)] == names
    assert call("GET", f"{crawler.url}/v1/me", key=first)[1]["role"] == "read"


def test_only_an_admin_sees_the_token_in_a_webhooks_url(crawler, market, receiver, new_receiver):
    token, gone = "t0k3n-in-url", new_receiver()
    # One refuses and one cannot be reached, since an error's text may quote the address.
    receiver.answer = lambda _event: 500
    gone.stop()
    origins = {"default": receiver.server.url, "mirror": gone.server.url}
    urls = {name: f"{origin}/{token}?key={token}" for name, origin in origins.items()}
    urls["mirror"] = urls["mirror"].replace("//", f"//shop:{token}@")
    crawler.start(CRAWLER_WEBHOOK_URL=urls["default"]).add_destination("mirror", urls["mirror"])
    [item] = stock(crawler, market, 1)
    wait_for("both to be a problem", lambda: len(crawler.get("/v1/status")["problems"]) == 2)
    # Nobody is shown a password, or the URL in the settings.
    shown = {"default": None, "mirror": urls["mirror"].replace(f":{token}@", "@")}
    assert {name: crawler.get(f"/v1/destinations/{name}")["url"] for name in urls} == shown
    assert {found["name"]: found["url"] for found in listed(crawler, "/v1/destinations")} == shown

    run, event = crawler.runs("shop")[0]["executionId"], listed(crawler, "/v1/events")[0]["id"]
    ids = {"sellers": ["shop"], "destinations": urls, "products": [item], "runs": [run], "events": [event]}
    paths = {
        re.sub("{.*?}", str(subject), path)
        for _, path in READING
        for subject in ids.get(path.removeprefix("/v1/").split("/")[0], [1])
    }
    for role in ("read", "shop"):
        key = crawler.add_key(role, role)
        bodies = {path: exchange(crawler, "GET", path, f"Bearer {key}")[2] for path in paths}
        assert [path for path, body in bodies.items() if token.encode() in body] == []
        masked = {"default": None, "mirror": f"{origins['mirror']}/***"}
        assert {found["name"]: found["url"] for found in json.loads(bodies["/v1/destinations"])["items"]} == masked
        assert {name: json.loads(bodies[f"/v1/destinations/{name}"])["url"] for name in urls} == masked
        assert json.loads(bodies["/v1/destinations/mirror/deliveries"])["items"]
