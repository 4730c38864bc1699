"""Deliveries that are refused, put off or damaged."""

import json
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from api_support import (
    deliveries,
    destination,
    drain,
    feed,
    feed_of,
    has_passed_since,
    item_of,
    listed,
    problems,
    settle,
    stock,
)

from rig.checks import wait_for


@pytest.fixture
def name():
    """The proving ground's scenarios put the default destination through most of this."""
    return "added"


@pytest.fixture
def target(name, crawler, receiver):
    """The only destination, which `receiver` is behind. Call `start` first."""
    path = f"/v1/destinations/{name}"

    def start(**settings):
        if name == "default":
            crawler.start(**settings)
        else:
            crawler.start(CRAWLER_WEBHOOK_URL="", **settings).add_destination(name, receiver.url)

    return SimpleNamespace(
        name=name,
        path=path,
        start=start,
        health=lambda: destination(crawler, name)["health"],
        deliveries=lambda **query: listed(crawler, f"{path}/deliveries", limit=1000, **query),
    )


def refuse(receiver, items):
    receiver.answer = lambda event: 422 if item_of(event) in items else 204


def test_one_sellers_refused_events_hold_up_no_others_and_fail(crawler, market, receiver, target):
    refused = market.add("refused", 320)
    refuse(receiver, set(refused))
    target.start()
    crawler.ok("PATCH", target.path, {"paused": True})
    stock(crawler, market, 0, "refused")
    taken = stock(crawler, market, 5)
    crawler.ok("PATCH", target.path, {"paused": False})
    # A round at a time, since all five may outlast one wait on a busy machine.
    for posts in range(320, 5 * 320 + 1, 320):
        wait_for(f"{posts} attempts", lambda posts=posts: len(receiver.posts) >= posts)
    settle(crawler, 325, target.name)
    sent = [item_of(json.loads(post.body)) for post in receiver.posts]
    # They waited for no refused event to use up its attempts.
    assert max(Counter(sent[: max(map(sent.index, taken))]).values()) < 5
    failed = sorted((delivery["itemNo"], delivery["retryCount"]) for delivery in target.deliveries(status="FAILED"))
    assert failed == [(item, 5) for item in refused]
    assert (sorted(map(item_of, receiver.events())), target.health()["status"]) == (taken, "UP")


def test_six_products_that_are_refused_for_good_fail_and_the_destination_stays_up(crawler, market, receiver, target):
    target.start()
    stock(crawler, market, 2)
    settle(crawler, 2, target.name)
    refused, statuses = market.add("shop", 6), set()
    refuse(receiver, refused)
    crawler.start_run("shop")

    def have_failed():
        statuses.add(target.health()["status"])
        return len(target.deliveries(status="FAILED")) == 6

    wait_for("six events to fail", have_failed, every=0.02)
    assert (statuses, target.health()["status"]) == ({"UP"}, "UP")
    assert {attempt["status"] for one in target.deliveries(status="FAILED") for attempt in one["attempts"]} == {422}
    assert "replay" in problems(crawler)["FAILING_DELIVERIES"]["action"]

    refuse(receiver, [])
    assert crawler.ok("POST", f"{target.path}/replay", {"status": "FAILED"}) == {"count": 6, "done": True}
    settle(crawler, 8, target.name)
    assert (len(receiver.events()), problems(crawler)) == (8, {})


def test_a_receiver_that_refuses_everything_is_down_and_fails_nothing(crawler, market, receiver, target):
    target.start(CRAWLER_DELIVERY_BACKOFF_SECONDS="0.1")
    stock(crawler, market, 2)
    settle(crawler, 2, target.name)
    receiver.answer = lambda _event: 500
    market.add("shop", 8)
    crawler.crawl("shop")
    wait_for("the outage to be noticed", lambda: target.health()["status"] == "DOWN")
    receiver.answer = lambda _event: 204
    settle(crawler, 10, target.name)
    assert ([one["status"] for one in target.deliveries()], target.health()["status"]) == (["COMPLETED"] * 10, "UP")


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_waited_out_and_spends_no_attempt(crawler, market, receiver, target, status):
    receiver.answer = lambda _event: (status, {"Retry-After": "4"}) if len(receiver.posts) == 1 else 204
    target.start()
    stock(crawler, market, 1)
    wait_for("the answer to be noted", lambda: any(one["attempts"] for one in target.deliveries()))
    stock(crawler, market, 1, "other")
    settle(crawler, 2, target.name)
    asked, *later = (post.at for post in receiver.posts)
    assert [at - asked > 3.9 for at in later] == [True, True]
    assert [(one["status"], one["retryCount"]) for one in target.deliveries()] == [("COMPLETED", 0)] * 2

    # Nor is it waited out for longer than was asked.
    receiver.answer = lambda _event: (status, {"Retry-After": "600"})
    before = datetime.now(UTC)
    stock(crawler, market, 1, "third")
    [put_off] = wait_for("the answer", lambda: [one for one in target.deliveries(status="WAITING") if one["attempts"]])
    assert has_passed_since(before, datetime.fromisoformat(put_off["nextAttemptAt"]) - timedelta(seconds=600))


@pytest.mark.parametrize("name", ["default", "added"])
def test_a_410_pauses_the_destination_until_it_is_resumed(crawler, market, receiver, new_receiver, target):
    receiver.answer = lambda _event: 410
    target.start()
    stock(crawler, market, 1)
    wait_for("the pause", lambda: target.health()["status"] == "GONE")
    problem = problems(crawler)["FAILING_DELIVERIES"]
    assert (problem["destination"], "resume" in problem["action"]) == (target.name, True)
    assert destination(crawler, target.name)["paused"] is True
    receiver.answer = lambda _event: 204
    crawler.kill()
    crawler.start().add_destination("witness", new_receiver(422).url)
    stock(crawler, market, 1, "other")
    witness = "/v1/destinations/witness"
    wait_for("another destination to use up its retries", lambda: crawler.get(witness)["lag"]["failed"])
    assert len(receiver.posts) == 1
    crawler.ok("DELETE", witness)

    assert crawler.ok("PATCH", target.path, {"paused": False})["health"]["status"] == "UP"
    settle(crawler, 2, target.name)
    assert (len(receiver.events()), problems(crawler)) == (2, {})


def in_table(crawler, statement, *values):
    """For a crawler that is not running."""
    with closing(sqlite3.connect(crawler.data / "crawler.db")) as database, database:
        return database.execute(statement, values).fetchall()


def test_an_event_that_cannot_be_decoded_fails_alone(crawler, market, receiver, target):
    target.start()
    crawler.ok("PATCH", target.path, {"paused": True})
    damaged, *whole = stock(crawler, market, 40)
    feed_of(crawler, 40)
    crawler.kill()
    damage = "UPDATE items SET body = '{}' WHERE pk = ? AND sk LIKE 'EVENT#%'"
    assert len(in_table(crawler, f"{damage} RETURNING sk", f"PRODUCT#{damaged}")) == 1
    crawler.start().ok("PATCH", target.path, {"paused": False})
    receiver.wait_for(40)
    settle(crawler, 40, target.name)
    for events in (receiver.events(), feed(crawler)[0]):
        sent = sorted((item_of(event), event["data"]["reason"]) for event in events)
        assert sent == [(damaged, "resync"), *((item, "new") for item in whole)]
    assert "STORAGE_TROUBLE" in problems(crawler)
    assert [delivery["itemNo"] for delivery in target.deliveries(status="FAILED")] == [damaged]
    assert target.health()["status"] == "UP"


def test_without_a_destination_all_that_an_event_stores_expires(crawler, market):
    def rows_kept_for_ever(later):
        feed_of(crawler, 20)
        assert deliveries(crawler)["waiting"] == 20
        crawler.kill()
        # A waiting delivery has no expiry time; the relay deletes it.
        drain(crawler.start(later))
        crawler.kill()
        [(count,)] = in_table(crawler, "SELECT count(*) FROM items WHERE ttl IS NULL")
        return count

    stock(crawler.start(CRAWLER_WEBHOOK_URL="", CRAWLER_HISTORY_DAYS="7"), market, 20)
    before = rows_kept_for_ever(timedelta(days=8))
    crawler.start(timedelta(days=8)).ok("POST", "/v1/sellers/shop/resync")
    # A few of the system's own rows may be written for the first time.
    assert rows_kept_for_ever(timedelta(days=16)) - before < 5
