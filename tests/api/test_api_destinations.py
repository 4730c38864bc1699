"""Added destinations: their lives, their filters, their secrets, and that none affects another."""

import base64
import re
import threading
from datetime import UTC, datetime, timedelta

import pytest
from api_support import assert_problem, deliveries, destination, drain, feed, item_of, listed, problems, settle, stock
from standardwebhooks import Webhook, WebhookVerificationError

from rig.checks import wait_for
from rig.loopback import free_port, url_of
from rig.receiver import WEBHOOK_SECRET

SHOP = "/v1/destinations/shop"
MAX_IN_FLIGHT = 32


def names(crawler):
    return [found["name"] for found in listed(crawler, "/v1/destinations")]


def signers(post, secrets):
    """Those of the secrets under which the official package accepts the request."""

    def verifies(secret):
        try:
            return Webhook(secret).verify(post.body, post.headers)
        except WebhookVerificationError:
            return False

    return [secret for secret in secrets if verifies(secret)]


def sample(crawler, receiver, name="shop"):
    assert crawler.ok("POST", f"/v1/destinations/{name}/test")["delivered"] is True
    return receiver.posts[-1]


def test_a_destination_from_its_making_to_its_deletion(crawler, market, receiver, new_receiver):
    first, second = new_receiver(), new_receiver(200)
    status, made = crawler.start().call("POST", "/v1/destinations", {"name": "shop", "url": first.url})
    secret = made.pop("secret")
    assert (status, made["type"], made["url"], made["filter"], made["paused"]) == (201, "webhook", first.url, {}, False)
    assert (destination(crawler, "shop"), names(crawler)) == (made, ["default", "shop"])

    [item] = stock(crawler, market, 1)
    settle(crawler, 1, "default", "shop")
    assert first.accepted == receiver.accepted == feed(crawler)[0]
    assert signers(first.posts[0], [secret, WEBHOOK_SECRET]) == [secret]

    assert crawler.ok("PATCH", SHOP, {"url": second.url})["url"] == second.url
    assert crawler.call("POST", f"{SHOP}/replay", {"sellerId": "shop"}) == (202, {"count": 1, "done": True})
    settle(crawler, 1, "default", "shop")
    assert (second.accepted, signers(second.posts[0], [secret])) == (first.accepted, [secret])
    assert len(receiver.posts) == 1
    [delivery] = listed(crawler, f"{SHOP}/deliveries", status="COMPLETED")
    assert (delivery["eventId"], delivery["itemNo"], delivery["version"]) == (first.accepted[0]["id"], item, 1)
    assert [(attempt["status"], attempt["delivered"]) for attempt in delivery["attempts"]] == [(204, True), (200, True)]

    last = destination(crawler, "shop")
    assert crawler.call("DELETE", SHOP) == (200, last)
    assert (crawler.call("GET", SHOP)[0], names(crawler)) == (404, ["default"])
    crawler.ok("POST", "/v1/sellers/shop/resync")
    settle(crawler, 2, "default")
    assert crawler.add_destination("shop", second.url)["secret"] != secret
    settle(crawler, 2, "shop")
    assert (listed(crawler, f"{SHOP}/deliveries"), len(second.posts)) == ([], 1)


def test_ten_can_be_added_and_deleting_one_makes_room(crawler, receiver):
    crawler.start(CRAWLER_WEBHOOK_URL="")
    for number in range(10):
        crawler.add_destination(f"shop{number}", receiver.url)
    assert_problem(crawler.call("POST", "/v1/destinations", {"name": "extra", "url": receiver.url}), 409, "10")
    crawler.ok("DELETE", "/v1/destinations/shop0")
    crawler.add_destination("extra", receiver.url)
    assert names(crawler) == ["extra", *(f"shop{number}" for number in range(1, 10))]


def test_one_starts_quietly_and_another_with_the_catalogue(crawler, market, receiver, new_receiver):
    quiet, full = new_receiver(), new_receiver()
    changed, kept, removed = stock(crawler.start(), market, 3)
    stock(crawler, market, 1, "other")
    market.edit(changed, name="Renamed")
    market.remove(removed)
    crawler.crawl("shop")
    # At once, so that some of those events may not be numbered yet.
    crawler.add_destination("quiet", quiet.url)
    crawler.add_destination("full", full.url, start="catalogue", filter={"sellers": ["shop"]})
    settle(crawler, 6, "default", "quiet", "full")
    assert {(event["type"], event["data"]["reason"]) for event in full.accepted} == {("PRODUCT_CREATED", "resync")}
    assert sorted((item_of(event), event["data"]["version"]) for event in full.accepted) == [(changed, 2), (kept, 1)]
    assert (quiet.accepted, len(receiver.accepted), len(feed(crawler)[0])) == ([], 6, 6)

    market.edit(kept, name="Renamed too")
    crawler.crawl("shop")
    settle(crawler, 7, "default", "quiet", "full")
    assert quiet.accepted == full.accepted[2:] == receiver.accepted[6:]


def test_each_filter_lets_its_own_events_through(crawler, market, new_receiver):
    items = market.add("shop", 8)
    dearer, dipped, slashed, sold_out, restocked, fewer, renamed, removed = items
    options = {number: item["stock"] for number, item in market.items().items()}
    for item in items:
        market.edit(
            item,
            price=100_000,
            originalPrice=200_000,
            stock=dict.fromkeys(options[item], 0 if item == restocked else 5),
        )
    stock(crawler.start(), market, 0)
    [other] = stock(crawler, market, 1, "other")
    settle(crawler, 9, "default")
    [new] = market.add("shop", 1)
    cases = [
        ({"on": ["created", "removed"]}, [removed, new]),
        ({"on": ["price"]}, [dearer, dipped, slashed]),
        ({"on": ["priceDrop"]}, [dipped, slashed]),
        ({"on": ["priceDrop", "soldOut"], "minDropPercent": 20}, [slashed, sold_out]),
        ({"on": ["stock"]}, [sold_out, restocked, fewer]),
        ({"on": ["restocked"]}, [restocked]),
        ({"on": ["content"]}, [renamed, other]),
        ({"on": ["content"], "sellers": ["shop"]}, [renamed]),
        ({"sellers": ["other"]}, [other]),
        ({"on": ["problem"]}, []),
    ]
    receivers = {f"case{number}": new_receiver() for number in range(len(cases))}
    for (name, receiver), (wanted, _) in zip(receivers.items(), cases, strict=True):
        crawler.add_destination(name, receiver.url, filter=wanted)

    for item, price in [(dearer, 110_000), (dipped, 80_100), (slashed, 80_000)]:
        market.edit(item, price=price)
    for item, count in [(sold_out, 0), (restocked, 3), (fewer, 4)]:
        market.edit(item, stock=dict.fromkeys(options[item], count))
    for item in (renamed, other):
        market.edit(item, name="Renamed")
    market.remove(removed)
    crawler.crawl("shop")
    crawler.crawl("other")
    settle(crawler, 19, *receivers)
    for receiver, (wanted, expected) in zip(receivers.values(), cases, strict=True):
        assert sorted(map(item_of, receiver.accepted)) == expected, wanted

    assert crawler.ok("PATCH", "/v1/destinations/case9", {"filter": {}})["filter"] == {}
    crawler.ok("POST", "/v1/sellers/other/resync")
    settle(crawler, 20, "case9")
    assert [event["data"]["reason"] for event in receivers["case9"].accepted] == ["resync"]


def test_a_pause_holds_back_only_its_own_destination(crawler, market, receiver, new_receiver):
    shop = new_receiver()
    crawler.start().add_destination("shop", shop.url)
    crawler.ok("PATCH", "/v1/destinations/default", {"paused": True})
    assert [found["health"]["status"] for found in listed(crawler, "/v1/destinations")] == ["PAUSED", "UP"]
    [item] = stock(crawler, market, 1)
    settle(crawler, 1, "shop")
    assert (len(shop.accepted), receiver.accepted, deliveries(crawler)["waiting"]) == (1, [], 1)

    assert crawler.ok("PATCH", SHOP, {"paused": True})["paused"] is True
    crawler.ok("PATCH", "/v1/destinations/default", {"paused": False})
    assert crawler.get("/v1/status")["deliveryPaused"] is False
    for name in ("One", "Two", "Three"):
        market.edit(item, name=name)
        crawler.crawl("shop")
    settle(crawler, 4, "default")
    wait_for("the lag to show", lambda: destination(crawler, "shop")["lag"]["waiting"] == 3)
    assert len(shop.posts) == 1
    crawler.kill()
    crawler.start().ok("PATCH", SHOP, {"paused": False})
    assert [event["data"]["version"] for event in shop.wait_for(4)] == [1, 2, 3, 4]


def test_pausing_delivery_holds_back_every_destination(crawler, market, receiver, new_receiver):
    shop = new_receiver()
    crawler.start().add_destination("shop", shop.url)
    crawler.ok("PATCH", "/v1/status", {"deliveryPaused": True})
    assert [found["health"]["status"] for found in listed(crawler, "/v1/destinations")] == ["PAUSED", "PAUSED"]
    stock(crawler, market, 1)
    wait_for("the lag to show", lambda: destination(crawler, "shop")["lag"]["waiting"] == 1)
    assert (shop.posts, receiver.posts) == ([], [])
    crawler.ok("PATCH", "/v1/status", {"deliveryPaused": False})
    assert shop.wait_for(1) == receiver.wait_for(1)


def test_one_that_is_down_is_a_problem_and_delays_no_other(crawler, market, receiver, new_receiver):
    crawler.start().add_destination("shop", url_of(free_port()))
    stock(crawler, market, 8)
    drain(crawler)
    wait_for("the outage to be noticed", lambda: destination(crawler, "shop")["health"]["status"] == "DOWN")
    assert (len(receiver.accepted), deliveries(crawler)["downSince"]) == (8, None)
    problem = problems(crawler)["FAILING_DELIVERIES"]
    assert (problem["destination"], problem["action"]) == ("shop", "crawlctl destinations test shop")
    assert crawler.ok("POST", f"{SHOP}/test")["delivered"] is False

    mended = new_receiver()
    crawler.ok("PATCH", SHOP, {"url": mended.url})
    settle(crawler, 8, "shop")
    ends = [(delivery["status"], delivery["retryCount"]) for delivery in listed(crawler, f"{SHOP}/deliveries")]
    assert (ends, len(mended.events()), problems(crawler)) == ([("COMPLETED", 0)] * 8, 8, {})


def test_after_a_rotation_both_secrets_verify_until_the_overlap_ends(crawler, market, new_receiver):
    shop = new_receiver()
    old = crawler.start().add_destination("shop", shop.url)["secret"]
    rotated = crawler.ok("POST", f"{SHOP}/rotate-secret")
    new, overlap = rotated["secret"], datetime.fromisoformat(rotated["previousSecretUntil"]) - datetime.now(UTC)
    assert new != old
    assert abs(overlap - timedelta(hours=24)) < timedelta(minutes=5)
    crawler.kill()
    stock(crawler.start(), market, 1)
    shop.wait_for(1)
    assert signers(shop.posts[0], [old, new, WEBHOOK_SECRET]) == [old, new]

    newest = crawler.ok("POST", f"{SHOP}/rotate-secret", {"overlapHours": 0})["secret"]
    assert signers(sample(crawler, shop), [old, new, newest]) == [newest]
    assert destination(crawler, "shop")["previousSecretUntil"] is None


def test_rotations_during_a_backlog_keep_the_secret_in_use_until_one_has_no_overlap(crawler, market, new_receiver):
    def rotate(**options):
        """The new secret, and the number of requests that had come by then."""
        return crawler.ok("POST", f"{SHOP}/rotate-secret", options)["secret"], len(shop.posts)

    def let_through(count):
        total = len(shop.accepted) + count
        turns.release(count)
        wait_for(f"{total} answers", lambda: len(shop.accepted) >= total)

    backlog, turns, shop = 300, threading.Semaphore(0), new_receiver()
    shop.answer = lambda _event: 204 if turns.acquire(timeout=60) else 500
    in_use = crawler.start().add_destination("shop", shop.url)["secret"]
    crawler.ok("PATCH", SHOP, {"paused": True})
    stock(crawler, market, backlog)
    wait_for("the backlog", lambda: destination(crawler, "shop")["lag"]["waiting"] == backlog)
    crawler.ok("PATCH", SHOP, {"paused": False})
    let_through(20)
    second, _ = rotate()
    let_through(20)
    third, overlap_start = rotate()
    let_through(100)
    overlap_end = len(shop.posts)
    newest, cut = rotate(overlapHours=0)
    turns.release(10 * backlog)
    shop.wait_for(backlog)

    earlier = [in_use, second, third]
    signed = [signers(post, [*earlier, newest]) for post in shop.posts]
    assert all(in_use in secrets for secrets in signed[:overlap_end])
    overlapping = signed[overlap_start:overlap_end]
    assert overlapping.count(earlier) >= len(overlapping) - MAX_IN_FLIGHT > 0
    assert all(secrets in (earlier, [newest]) for secrets in signed[cut:])
    assert signed[cut:].count(earlier) <= MAX_IN_FLIGHT < signed[cut:].count([newest])


def test_the_settings_may_hold_two_secrets(crawler, market, receiver):
    second, third = ("whsec_" + base64.b64encode(bytes([byte]) * 32).decode() for byte in (2, 3))
    stock(crawler.start(CRAWLER_WEBHOOK_SECRET=f"{second} {WEBHOOK_SECRET}"), market, 1)
    receiver.wait_for(1)
    for post in (receiver.posts[0], sample(crawler, receiver, "default")):
        assert signers(post, [WEBHOOK_SECRET, second, third]) == [WEBHOOK_SECRET, second]


@pytest.mark.parametrize("state", ["up", "down"])
def test_secrets_and_chat_urls_are_in_no_later_reply_no_log_and_no_file(crawler, market, new_receiver, state):
    origin = new_receiver().server.url if state == "up" else url_of(free_port())
    crawler.start(CRAWLER_LOG="debug")
    secrets = [crawler.add_destination("shop", origin.replace("//", "//shop:hunter2@"))["secret"]]
    secrets += [crawler.ok("POST", f"{SHOP}/rotate-secret")["secret"]]
    shown = [crawler.add_destination("chat", f"{origin}/services/hunter3", type="slack")]
    assert_problem(crawler.call("POST", "/v1/destinations/chat/rotate-secret"), 409)
    stock(crawler, market, 1)
    for path in (SHOP, "/v1/destinations/chat"):
        wait_for("an attempt", lambda path=path: any(one["attempts"] for one in listed(crawler, f"{path}/deliveries")))
        shown += [crawler.ok("POST", f"{path}/test"), crawler.get(f"{path}/deliveries"), crawler.get(path)]
    shown += [crawler.get("/v1/status"), crawler.get("/v1/destinations")]
    shown += [crawler.ok("PATCH", "/v1/destinations/chat", {"url": f"{origin}/services/hunter4"})]
    shown += [crawler.ok("DELETE", SHOP), crawler.ok("DELETE", "/v1/destinations/chat")]
    crawler.kill()

    hidden = re.compile("|".join([r"hunter\d", *(re.escape(secret.removeprefix("whsec_")) for secret in secrets)]))
    places = {
        path.name: path.read_text("latin-1") for path in [crawler.log, *crawler.data.rglob("*")] if path.is_file()
    }
    assert "crawler.db" in places
    found = {name: set(hidden.findall(text)) for name, text in (places | {"replies": str(shown)}).items()}
    assert {name: leaks for name, leaks in found.items() if leaks} == {}
