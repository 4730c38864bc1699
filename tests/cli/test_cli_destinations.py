"""`crawlctl destinations` and `crawlctl events pull`."""

import json
import re
import subprocess

import pytest
from cli_support import CRAWLCTL, assert_fails, into_closed_pipe, json_of, text_of, words
from standardwebhooks import Webhook

from rig.checks import wait_for
from rig.processes import Child

SECRET = re.compile(r"whsec_[\w+/=]+")


def crawl(crawler, market, count, total):
    """Adds products to `shop`, and returns the feed once it has `total` events."""
    market.add("shop", count)
    crawler.crawl("shop")
    wait_for("the feed", lambda: len(crawler.get("/v1/feed?limit=1000")["items"]) == total)
    return crawler.get("/v1/feed?limit=1000")["items"]


def pull(crawler, file, *flags):
    return [json.loads(line) for line in text_of(crawler, "events", "pull", "--cursor-file", file, *flags).splitlines()]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cursor"


def test_a_webhook_is_added_tested_rotated_replayed_and_removed(crawler, market, new_receiver):
    def command(*arguments):
        return text_of(crawler, "destinations", *arguments)

    shop = new_receiver()
    crawler.start().register("shop")
    crawl(crawler, market, 2, 2)
    [secret] = set(SECRET.findall(command("add", "mirror", shop.url, "--start", "catalogue")))
    shop.wait_for(2)
    assert "mirror webhook" in words(command("list"))
    assert shop.url in command("show", "mirror") and secret not in command("show", "mirror")

    [newer] = set(SECRET.findall(command("rotate-secret", "mirror", "--overlap-hours", 1)))
    assert "HTTP 204" in command("test", "mirror")
    for key in (secret, newer):
        assert Webhook(key).verify(shop.posts[-1].body, shop.posts[-1].headers)["type"] == "WEBHOOK_TEST"
    shop.answer = lambda _event: 500
    refused = crawler.run("destinations", "test", "mirror")
    assert_fails(refused, 1, "not delivered")
    assert "HTTP 500" in refused.stdout
    shop.answer = lambda _event: 204

    assert json_of(crawler, "destinations", "pause", "mirror")["health"]["status"] == "PAUSED"
    assert json_of(crawler, "destinations", "replay", "mirror", "--seller", "shop") == {"count": 2, "done": True}
    assert len(json_of(crawler, "destinations", "deliveries", "mirror", "--status", "WAITING")) == 2
    shop.accepted.clear()
    command("resume", "mirror")
    shop.wait_for(2)
    assert json_of(crawler, "destinations", "remove", "mirror")["name"] == "mirror"
    assert [found["name"] for found in json_of(crawler, "destinations")] == ["default"]


def test_a_chats_filter_is_set_kept_replaced_and_dropped(crawler, new_receiver):
    def update(*flags):
        return json_of(crawler, "destinations", "update", "chat", *flags)["filter"]

    first, second = new_receiver(200), new_receiver(200)
    flags = ["--seller", "a", "--seller", "b", "--on", "priceDrop,soldOut", "--min-drop-percent", 20]
    added = json_of(crawler.start(), "destinations", "add", "chat", first.url, "--type", "slack", *flags)
    wanted = {"sellers": ["a", "b"], "on": ["priceDrop", "soldOut"], "minDropPercent": 20}
    assert (added["type"], added["url"], added["filter"]) == ("slack", None, wanted)
    assert update("--url", second.url) == wanted
    text_of(crawler, "destinations", "test", "chat")
    assert (len(first.posts), len(second.posts)) == (0, 1)
    assert update("--seller", "c") == wanted | {"sellers": ["c"]}
    assert update("--no-filter", "--on", "stock") == {"on": ["stock"]}
    assert update("--no-filter") == {}
    assert_fails(crawler.run("destinations", "add", "orders", "--type", "bus", "--bus", "orders"), 1, "bus")


def test_each_pull_prints_what_is_new(crawler, market, file, tmp_path):
    crawler.start().register("shop")
    first = crawl(crawler, market, 60, 60)
    assert pull(crawler, tmp_path / "late", "--from-now") == []
    assert (pull(crawler, file), pull(crawler, file)) == (first, [])
    later = crawl(crawler, market, 2, 62)[60:]
    assert pull(crawler, file) == later
    # A script may always pass the flag: it counts only while there is no cursor.
    assert pull(crawler, tmp_path / "late", "--from-now") == later


def test_the_cursor_stays_if_the_events_could_not_be_written(crawler, market, file):
    crawler.start().register("shop")
    pull(crawler, file)
    events, before = crawl(crawler, market, 2, 2), file.read_text()
    into_closed_pipe(crawler, "events", "pull", "--cursor-file", file)
    with open("/dev/full", "w") as full:
        command = [CRAWLCTL, "events", "pull", "--cursor-file", file]
        assert subprocess.run(command, env=crawler.env, stdout=full, stderr=subprocess.PIPE, timeout=60).returncode == 1
    assert (file.read_text(), pull(crawler, file)) == (before, events)


def test_a_cursor_that_is_refused_is_left_alone(shop, crawler, file):
    assert pull(shop.crawler, file)
    crawler.start()
    for cursor in (file.read_text(), "not a cursor"):
        file.write_text(cursor)
        result = crawler.run("events", "pull", "--cursor-file", file)
        assert_fails(result, 1, "cursor")
        assert (result.stdout, file.read_text()) == ("", cursor)


def test_a_follower_prints_events_as_they_come(crawler, market, file, tmp_path):
    crawler.start().register("shop")
    output, command = tmp_path / "events.jsonl", [CRAWLCTL, "events", "pull", "--cursor-file", file, "--follow"]
    with Child("the follower", command, crawler.env, log=output) as follower:
        for total in (2, 4):
            events = crawl(crawler, market, 2, total)
            follower.wait_until("print", lambda total=total: output.read_text().count("\n") == total)
        head = crawler.get("/v1/feed?after=now")["cursor"]
        follower.wait_until("keep its cursor", lambda: file.read_text().strip() == head)
    assert [json.loads(line) for line in output.read_text().splitlines()] == events
