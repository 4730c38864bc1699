"""`crawlctl serve`: its settings, its data folder, and every way of stopping it."""

import signal
import stat
from collections import Counter

import pytest
from cli_support import (
    assert_crawl_finishes,
    assert_fails,
    contents,
    json_of,
    requests_once_quiet,
    serve_once,
    start_long_crawl,
    text_of,
)

from rig.checks import wait_for
from rig.client import call
from rig.serve import API_KEY, QUICK

NUMBERS = [
    *QUICK,
    "CRAWLER_AGENT_RECOVERY_SECONDS",
    "CRAWLER_REQUEST_TIMEOUT_SECONDS",
    "CRAWLER_WEBHOOK_TIMEOUT_SECONDS",
]
BAD_SETTINGS = {name: ["0", "-1", "fast", "1,5", "NaN", "inf"] for name in NUMBERS} | {
    "CRAWLER_MARKETPLACE_URL": ["", "127.0.0.1:{port}", "ftp://127.0.0.1:{port}", "http://127.0.0.1:{port}/shop"],
    "CRAWLER_MINISHOP_PATH": ["search", "/search?page=1", "//search", "/two words"],
    "CRAWLER_OBEY_ROBOTS": ["maybe"],
    "CRAWLER_API_KEY": ["hunter2", "hunter2 with spaces in it"],
    "CRAWLER_WEBHOOK_URL": ["127.0.0.1:{port}/hunter2"],
    "CRAWLER_WEBHOOK_SECRET": ["", "hunter2", "whsec_", "whsec_hunter2!"],
    "CRAWLER_EVENT_BUS": ["default"],
    "CRAWLER_RULE_PREFIX": ["a/b", "x" * 16],
    "CRAWLER_LOG": ["loud"],
}


@pytest.mark.parametrize("name", BAD_SETTINGS)
def test_a_bad_setting_is_named_before_anything_is_written(crawler, market, name):
    for value in BAD_SETTINGS[name]:
        result = serve_once(crawler, **{name: value.format(port=market.url.rpartition(":")[2])})
        assert_fails(result, 1, name)
        assert "hunter2" not in result.stderr
    assert not crawler.data.exists()


def test_an_address_that_cannot_be_used_is_named(crawler, market):
    for address in (market.url.removeprefix("http://"), "127.0.0.1"):
        assert_fails(crawler.run("serve", "--data", crawler.data, "--listen", address), 1, f"listen on {address}")


def test_its_own_keys_are_private_kept_and_never_logged(crawler):
    crawler.start(CRAWLER_API_KEY="")
    paths = [crawler.data, crawler.data / "api-key", crawler.data / "token-key"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600]
    keys = [path.read_text().strip() for path in paths[1:]]
    crawler.kill()
    crawler.start()
    assert [path.read_text().strip() for path in paths[1:]] == keys
    assert [call("GET", f"{crawler.url}/v1/status", key=key)[0] for key in [*keys, API_KEY]] == [200, 401, 401]
    log = crawler.log.read_text()
    assert crawler.url in log and str(paths[1]) in log
    assert not any(key in log for key in keys)


@pytest.mark.parametrize("name", ["format", "api-key", "token-key", "crawler.db"])
def test_a_damaged_file_is_named(crawler, name):
    crawler.data.mkdir()
    (crawler.data / name).write_text("damaged")
    assert_fails(serve_once(crawler, CRAWLER_API_KEY=""), 1, str(crawler.data / name))
    assert (crawler.data / name).read_text() == "damaged"


def test_a_second_serve_is_refused_and_the_first_carries_on(crawler, market):
    market.add("shop", 1)
    crawler.start().register("shop")
    assert_fails(serve_once(crawler), 1, str(crawler.data), "another crawlctl serve")
    assert crawler.crawl("shop")["status"] == "COMPLETED"


def test_data_of_a_newer_format_is_refused_and_left_untouched(crawler):
    crawler.start().register("shop")
    crawler.kill()
    (crawler.data / "format").write_text("99\n")
    before = contents(crawler.data)
    assert_fails(serve_once(crawler), 1, "format", "99")
    assert contents(crawler.data) == before


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_crawl_that_is_stopped_loses_and_repeats_nothing(crawler, market, receiver, stop, code):
    run = start_long_crawl(crawler, market, receiver, 100)
    crawler.child.process.send_signal(stop)
    assert crawler.child.process.wait(8) == code
    assert len(receiver.events()) < 100
    # With a long lease, the run ends in time only if the restart takes back what was in hand.
    crawler.start(CRAWLER_POOL_PER_SECOND="1000", CRAWLER_LEASE_SECONDS="600")
    assert_crawl_finishes(crawler, market, receiver, run)
    assert "ERROR" not in crawler.log.read_text()
    if code == 0:
        reads = Counter((request["route"], request["item"]) for request in market.log() if "item" in request)
        assert (set(reads.values()), len(receiver.accepted)) == ({1}, 100)


def test_a_pause_survives_a_restart_and_keeps_the_backlog(crawler, market, receiver, new_receiver):
    market.add("shop", 3)
    text_of(crawler.start(), "pause")
    run = json_of(crawler, "sellers", "add", "shop", "--schedule")["latestRun"]["executionId"]
    crawler.kill()
    assert text_of(crawler.start(), "status").count("paused by an admin") == 2
    assert requests_once_quiet(crawler, market) == []
    text_of(crawler, "resume", "--crawl")
    crawler.finish(run)
    witness = new_receiver()
    crawler.add_destination("witness", witness.url, start="catalogue")
    wait_for("a round of the relay", lambda: crawler.get("/v1/destinations/witness")["lag"]["waiting"] == 3)
    assert (receiver.posts, witness.posts, json_of(crawler, "status")["deliveries"]["waiting"]) == ([], [], 3)
    text_of(crawler, "resume", "--delivery")
    witness.wait_for(3)
    assert_crawl_finishes(crawler, market, receiver, run)


def test_the_hourly_limit_survives_a_kill(crawler, market):
    market.add("shop", 100)
    crawler.start(CRAWLER_AGENT_PER_HOUR="2", CRAWLER_RESERVE_SHARE="0").register("shop")
    crawler.ok("POST", "/v1/sellers/shop/runs")
    wait_for("the hour's budget to be spent", lambda: len(market.log()) >= 100)
    crawler.kill()
    assert crawler.start().get("/v1/status")["budget"]["usedLastHour"] == 100
    assert set(Counter(request["agent"] for request in requests_once_quiet(crawler, market)).values()) == {2}
    # It was the limit that held the crawl back.
    crawler.kill()
    crawler.start(CRAWLER_AGENT_PER_HOUR="3")
    wait_for("the crawl to go on", lambda: len(market.log()) > 100)
