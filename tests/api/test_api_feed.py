"""The feed, the example mirror that reads it, and the filters of the list of events."""

import gzip
import json
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import closing

import pytest
from api_support import assert_problem, drain, feed, feed_of, item_of, listed, restore, stock

from rig.checks import wait_for
from rig.paths import ROOT

FORMAT_1 = ROOT / "shared" / "local" / "tests" / "fixtures" / "format-1.tar.gz"


def versions(events):
    found = defaultdict(list)
    for event in events:
        found[item_of(event)].append(event["data"]["version"])
    return found


def by_id(events):
    return sorted(events, key=lambda event: event["id"])


@pytest.mark.parametrize("limit", [1, 5, 31, 1000])
def test_the_feed_has_each_event_once_as_the_webhook_got_it(world, limit):
    events, cursor = feed(world.crawler, limit=limit)
    assert by_id(events) == by_id(world.receiver.events())
    assert versions(events)[world.ids["item"]] == [1, 2, 3]
    assert world.crawler.get(f"/v1/feed?after={cursor}") == {"items": [], "cursor": cursor, "more": False}


def test_a_reader_that_starts_now_gets_only_what_comes_later_each_with_its_reason(crawler, market):
    changed, gone = stock(crawler.start(CRAWLER_WEBHOOK_URL=""), market, 2)
    feed_of(crawler, 2)
    now = crawler.get("/v1/feed?after=now")
    assert (now["items"], now["more"]) == ([], False)
    market.edit(changed, name="Renamed")
    market.remove(gone)
    [new] = market.add("shop", 1)
    crawler.crawl("shop")
    feed_of(crawler, 5)
    events, cursor = feed(crawler, now["cursor"])
    reasons = sorted((item_of(event), event["data"]["reason"]) for event in events)
    assert reasons == [(changed, "changed"), (gone, "gone"), (new, "new")]
    crawler.ok("POST", "/v1/sellers/shop/resync")
    feed_of(crawler, 8)
    assert [event["data"]["reason"] for event in feed(crawler, cursor)[0]] == ["resync"] * 3


def test_a_reader_that_keeps_its_cursor_misses_nothing_through_crashes(crawler, market):
    items, read = market.add("shop", 80), []
    crawler.start(CRAWLER_WEBHOOK_URL="", CRAWLER_POOL_PER_SECOND="40", CRAWLER_LEASE_SECONDS="1").register("shop")
    cursor = crawler.get("/v1/feed")["cursor"]

    def has_read(count):
        nonlocal cursor
        events, cursor = feed(crawler, cursor, 7)
        read.extend(events)
        return len(read) >= count

    run = crawler.start_run("shop")
    for count in (5, 40):
        wait_for("some events", lambda count=count: has_read(count), every=0.01)
        crawler.kill()
        crawler.start()
    crawler.finish(run)
    crawler.ok("POST", "/v1/sellers/shop/resync")
    crawler.kill()
    crawler.start()
    wait_for("every event", lambda: has_read(160))
    assert versions(read) == {item: [1, 2] for item in items}


def test_a_cursor_from_before_a_restore_is_gone_even_once_the_log_has_passed_it(crawler, market, tmp_path):
    stock(crawler.start(), market, 2)
    _, cursor = feed_of(crawler, 2)
    crawler.run("backup", tmp_path / "crawler.tar").check_returncode()
    restore(crawler, tmp_path / "crawler.tar", tmp_path / "restored")
    crawler.ok("POST", "/v1/sellers/shop/resync")
    events, fresh = feed_of(crawler, 4)
    assert_problem(crawler.call("GET", f"/v1/feed?after={cursor}"), 410)
    assert (len(events), feed(crawler, fresh)) == (4, ([], fresh))


def test_a_cursor_beyond_the_head_is_gone(world, crawler):
    assert_problem(crawler.start().call("GET", f"/v1/feed?after={feed(world.crawler)[1]}"), 410)


def test_events_of_format_1_are_in_the_feed_and_are_not_sent_again(crawler, receiver, tmp_path):
    backup = tmp_path / "crawler.tar"
    backup.write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    restore(crawler, backup, crawler.data)
    events, _ = feed_of(crawler, 12)
    stored = listed(crawler, "/v1/events")
    assert by_id(events) == by_id({name: event[name] for name in events[0]} for event in stored)
    assert sorted(versions(events).values()) == [[1]] * 8 + [[1, 2]] * 2
    assert sorted(event["data"]["reason"] for event in events) == ["changed", "gone"] + ["new"] * 10
    assert sorted(event["status"] for event in stored) == ["COMPLETED"] * 10 + ["FAILED"] * 2
    drain(crawler)
    assert receiver.posts == []


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ({"type": "PRODUCT_CREATED"}, 21),
        ({"type": "PRODUCT_CREATED", "sellerId": "gone"}, 8),
        ({"type": "PRODUCT_UPDATED", "status": "COMPLETED"}, 9),
        ({"on": "price"}, 2),
        # An unlisting counts as both a removal and a sell-out.
        ({"on": "price,removed"}, 10),
        ({"on": "price,removed", "type": "PRODUCT_REMOVED"}, 1),
        ({"on": "soldOut"}, 7),
        ({"on": "soldOut", "sellerId": "shop"}, 0),
    ],
    ids=str,
)
def test_events_are_listed_by_type_and_topic(world, query, count):
    assert len(listed(world.crawler, "/v1/events", limit=2, **query)) == count


def test_a_quiet_seller_has_a_full_first_page_behind_a_busy_one(crawler, market):
    quiet = stock(crawler.start(CRAWLER_WEBHOOK_URL=""), market, 6, "quiet")
    stock(crawler, market, 150, "busy")
    for _ in range(19):
        crawler.ok("POST", "/v1/sellers/busy/resync")
    feed_of(crawler, 3006)
    assert len(crawler.get("/v1/events?sellerId=quiet&limit=5")["items"]) == 5
    page = crawler.get("/v1/events?sellerId=quiet")
    assert (sorted(map(item_of, page["items"])), page["nextCursor"]) == (quiet, None)


class Mirror:
    """`examples/mirror.py` and its database."""

    def __init__(self, crawler, file):
        self.crawler, self.file = crawler, file

    def run(self, **settings):
        command = [sys.executable, "-S", ROOT / "examples" / "mirror.py", self.file]
        return subprocess.run(command, env=self.crawler.env | settings, capture_output=True, text=True, timeout=60)

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.file)) as database, database:
            return database.execute(statement, values).fetchall()

    def prices(self):
        """After a run."""
        result = self.run()
        assert result.returncode == 0, result.stderr
        rows = self.execute("SELECT item_no, product FROM products WHERE NOT removed")
        return {item: json.loads(product)["price"] for item, product in rows}


@pytest.fixture
def mirror(crawler, tmp_path):
    return Mirror(crawler.start(CRAWLER_WEBHOOK_URL=""), tmp_path / "mirror.db")


def prices_at(market):
    return {number: item["price"] for number, item in market.items().items()}


def test_the_example_mirror_follows_the_catalogue_and_keeps_the_highest_version(crawler, market, mirror):
    changed, removed, ahead = stock(crawler, market, 3)
    feed_of(crawler, 3)
    before = prices_at(market)
    assert mirror.prices() == before
    mirror.execute("UPDATE products SET version = 9 WHERE item_no = ?", ahead)
    for item in (changed, ahead):
        market.edit(item, price=before[item] + 100)
    market.remove(removed)
    market.add("shop", 210)
    crawler.crawl("shop")
    feed_of(crawler, 216)
    assert "401" in mirror.run(CRAWLER_API_KEY="wrong-key-0123456789").stderr
    assert mirror.prices() == prices_at(market) | {ahead: before[ahead]}
    assert mirror.execute("SELECT item_no, version FROM products WHERE removed") == [(removed, 2)]

    mirror.file.unlink()
    assert mirror.prices() == prices_at(market)


def test_the_example_mirror_starts_over_after_a_restore(crawler, market, mirror, tmp_path):
    [item] = stock(crawler, market, 1)
    backed_up = prices_at(market)
    crawler.run("backup", tmp_path / "crawler.tar").check_returncode()
    market.edit(item, price=backed_up[item] + 100)
    market.add("shop", 1)
    crawler.crawl("shop")
    assert mirror.prices() == prices_at(market)
    restore(crawler, tmp_path / "crawler.tar", tmp_path / "restored")
    assert mirror.prices() == backed_up
    crawler.crawl("shop")
    wait_for("the mirror to catch up", lambda: mirror.prices() == prices_at(market))
