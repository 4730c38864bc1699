"""Commands that change the system, in the order that an operator meets them."""

import json
import re

from cli_support import assert_fails, drain, into_closed_pipe, json_of, on_terminal, text_of, words

from rig.checks import wait_for


def crawled(crawler, market, count):
    items = market.add("shop", count)
    crawler.start().register("shop")
    crawler.crawl("shop")
    return items


def follow_advice(crawler, result):
    """Runs the command that `status --check` named."""
    return text_of(crawler, *result.stderr.rpartition("next: crawlctl ")[2].split())


def test_an_empty_system_says_what_to_do_next(crawler):
    assert "crawlctl sellers add" in text_of(crawler.start(), "sellers")
    assert "crawlctl schedules create" in text_of(crawler, "schedules")
    assert [json_of(crawler, command) for command in ("sellers", "schedules", "runs", "events")] == [[]] * 4


def test_sellers_are_added_and_changed(crawler):
    assert "crawlctl crawl plain --wait" in text_of(crawler.start(), "sellers", "add", "plain")
    assert crawler.get("/v1/sellers/plain").items() >= {"name": "plain", "schedule": None}.items()
    flags = ["--name", "마이 샵", "--interval-days", 3, "--listing", "search", "--mode", "adaptive"]
    seller = json_of(crawler, "sellers", "add", "shop", *flags, "--daily-requests", 900, "--schedule")
    fields = {"name": "마이 샵", "intervalDays": 3, "listing": "search", "mode": "adaptive", "dailyRequests": 900}
    assert seller.items() >= fields.items()
    assert seller["schedule"]["scheduleExpression"] == "rate(3 days)"
    assert "Interval in days 7" in words(text_of(crawler, "sellers", "update", "shop", "--interval-days", 7))
    seller = json_of(crawler, "sellers", "update", "shop", "--default-daily-requests")
    assert seller.items() >= (fields | {"intervalDays": 7, "dailyRequests": None}).items()
    for verb, status in [("deactivate", "INACTIVE"), ("activate", "ACTIVE")]:
        assert f"Status {status}" in words(text_of(crawler, "sellers", verb, "plain"))
    for verb, status in [("deactivate", "INACTIVE"), ("activate", "ACTIVE")]:
        assert json_of(crawler, "sellers", verb, "plain")["status"] == status


def test_schedules_are_created_stopped_and_started(crawler):
    crawler.start().register("table")
    crawler.register("script")
    for verb, status in [("create", "ACTIVE"), ("deactivate", "INACTIVE"), ("activate", "ACTIVE")]:
        assert f"STATUS {status}" in words(text_of(crawler, "schedules", verb, "table"))
        assert json_of(crawler, "schedules", verb, "script")["status"] == status


def test_agents_are_blocked_and_unblocked(crawler):
    crawler.start()
    for verb, status, blocked in [("block", "BLOCKED", 2), ("unblock", "ACTIVE", 0)]:
        assert f"AGENT 7 STATUS {status}" in words(text_of(crawler, "agents", verb, 7))
        assert json_of(crawler, "agents", verb, 8)["status"] == status
        assert json_of(crawler, "agents", "stats")["blockedAgents"] == blocked


def test_crawl_wait_logs_progress_on_standard_error(crawler, market):
    market.add("shop", 10)
    crawler.start().register("shop")
    result = crawler.run("crawl", "shop", "--wait")
    assert (result.returncode, "Status COMPLETED Tasks 21" in words(result.stdout)) == (0, True)
    assert "] 21/21 tasks" in result.stderr.splitlines()[-1]
    assert "\x1b" not in result.stderr
    assert json_of(crawler, "crawl", "shop", "--wait")["completedTasks"] == 21


def test_crawl_wait_draws_a_bar_with_the_time_left_on_a_terminal(crawler, market):
    market.add("shop", 20)
    crawler.start(CRAWLER_POOL_PER_SECOND="25").register("shop")
    code, shown = on_terminal(crawler, "crawl", "shop", "--wait")
    assert code == 0
    assert re.search(r"\[#+>-+\] \d+/41 tasks  about \d+ \w+ left", shown)


def test_a_failed_run_needs_a_person_until_a_crawl_succeeds(crawler, market):
    market.add("shop", 2)
    market.set_outage(500)
    crawler.start().register("shop")
    result = crawler.run("crawl", "shop", "--wait", "--json")
    assert (result.returncode, json.loads(result.stdout)["status"]) == (3, "FAILED")
    assert "HTTP 500" in result.stderr
    assert "FAILED_RUN" in text_of(crawler, "status")
    result = crawler.run("status", "--check", "--json")
    assert_fails(result, 3, "shop", "HTTP 500")
    assert [problem["kind"] for problem in json.loads(result.stdout)["problems"]] == ["FAILED_RUN"]
    market.set_outage(None)
    follow_advice(crawler, result)
    text_of(crawler, "status", "--check")


def test_status_check_fails_even_when_nobody_reads_it(crawler, market):
    market.set_quirks(robots="User-agent: *\nDisallow: /mustit-api/")
    crawler.start().register("shop")
    assert "CRAWLER_OBEY_ROBOTS" in crawler.crawl("shop")["errorMessage"]
    assert into_closed_pipe(crawler, "status", "--check").returncode == 3


def test_a_run_is_started_found_again_and_cancelled(crawler):
    crawler.start().register("shop")
    text_of(crawler, "pause")
    run = json_of(crawler, "crawl", "shop")["executionId"]
    assert f"crawlctl runs show {run}" in text_of(crawler, "crawl", "shop")
    [task] = json_of(crawler, "runs", "tasks", run)
    assert_fails(crawler.run("runs", "retry", task["taskId"]), 1, "WAITING")
    assert text_of(crawler, "runs", "cancel", run) == "Cancelled.\n"
    run = json_of(crawler, "crawl", "shop")["executionId"]
    assert json_of(crawler, "runs", "cancel", run)["status"] == "FAILED"


def test_a_failed_task_is_listed_and_retried(crawler, market):
    items = market.add("shop", 600)
    # Too large to be read. One of the two is near the front, whichever end the crawl starts from.
    for item in (items[0], items[-1]):
        market.edit(item, description="x" * 11 * 2**20)
    crawler.start(CRAWLER_POOL_PER_SECOND="50").register("shop")
    failed = ["runs", "tasks", json_of(crawler, "crawl", "shop")["executionId"], "--status", "FAILED"]
    task = wait_for("a task to fail", lambda: json_of(crawler, *failed))[0]["taskId"]
    text_of(crawler, "pause")
    assert re.search(f"{task} +FAILED .*10 MB", text_of(crawler, *failed))
    assert text_of(crawler, "runs", "retry", task) == "It will be tried again.\n"
    assert task not in text_of(crawler, *failed)


def test_a_refresh_shows_a_change_of_stock(crawler, market):
    [item] = crawled(crawler, market, 1)
    stock = market.items()[item]["stock"]
    option = next(iter(stock))
    market.edit(item, stock=stock | {option: 0})
    assert "Status COMPLETED" in words(text_of(crawler, "products", "refresh", item, "--wait"))
    assert f"IT 38 stock {stock[option]} → 0" in text_of(crawler, "products", "history", item)
    assert json_of(crawler, "products", "refresh", item)["kind"] == "REFRESH"


def test_a_refresh_of_a_product_that_is_not_found_fails(crawler, market):
    [item] = crawled(crawler, market, 1)
    market.remove(item)
    result = crawler.run("products", "refresh", item, "--wait", "--json")
    assert (result.returncode, json.loads(result.stdout)["status"]) == (3, "FAILED")


def test_a_cancelled_run_and_its_tasks_are_shown_as_cancelled(crawler):
    crawler.start().register("shop")
    text_of(crawler, "pause")
    run = crawler.start_run("shop")
    text_of(crawler, "runs", "cancel", run)
    wait_for("its task to end", lambda: json_of(crawler, "runs", "show", run)["cancelledTasks"])
    for command in (["sellers"], ["runs"], ["runs", "show", run], ["runs", "tasks", run]):
        assert "CANCELLED" in text_of(crawler, *command), command


def test_pause_and_resume_take_either_half_or_both(crawler):
    crawler.start()
    for command, expected in [
        ("pause --crawl", (True, False)),
        ("pause --delivery", (True, True)),
        ("resume --crawl", (False, True)),
        ("pause", (True, True)),
        ("resume --delivery", (True, False)),
        ("resume", (False, False)),
    ]:
        assert text_of(crawler, *command.split()).count("paused by an admin") == sum(expected)
        status = json_of(crawler, *command.split())
        assert (status["crawlPaused"], status["deliveryPaused"]) == expected


def test_a_failing_receiver_is_reported_tested_and_replayed_to(crawler, market, receiver):
    receiver.answer = lambda _event: 500
    crawled(crawler, market, 1)
    [event] = wait_for("the event to fail", lambda: json_of(crawler, "events", "--status", "FAILED"))
    assert re.search("Failed attempts 5 Last error .*HTTP 500", words(text_of(crawler, "events", "show", event["id"])))
    sample = crawler.run("webhook", "test")
    assert (sample.returncode, "HTTP 500" in sample.stdout) == (1, True)
    check = crawler.run("status", "--check")
    assert_fails(check, 3, "crawlctl events replay --status FAILED")
    receiver.answer = lambda _event: 204
    assert json_of(crawler, "webhook", "test")["delivered"] is True
    assert follow_advice(crawler, check) == "Events to be sent again: 1.\n"
    assert [event["type"] for event in receiver.wait_for(2)] == ["WEBHOOK_TEST", "PRODUCT_CREATED"]
    drain(crawler)
    text_of(crawler, "status", "--check")


def test_events_are_replayed_and_resynced(crawler, market, receiver):
    crawled(crawler, market, 1)
    event = receiver.wait_for(1)[0]["id"]
    for act in (
        lambda: "sent again" in text_of(crawler, "events", "replay", event),
        lambda: json_of(crawler, "events", "replay", event)["id"] == event,
        lambda: json_of(crawler, "events", "replay", "--seller", "shop") == {"count": 1, "done": True},
        lambda: text_of(crawler, "sellers", "resync", "shop") == "Products announced: 1.\n",
        lambda: json_of(crawler, "sellers", "resync", "shop", "--min-version", 40)["count"] == 1,
    ):
        drain(crawler)
        assert act()
    drain(crawler)
    assert [event["data"]["version"] for event in receiver.accepted] == [1, 1, 1, 1, 2, 41]


def test_held_removals_are_shown_and_confirmed(crawler, market):
    gone = crawled(crawler, market, 8)[1:]
    for item in gone:
        market.remove(item)
    crawler.crawl("shop")
    assert_fails(crawler.run("status", "--check"), 3, "7 products of shop", "crawlctl sellers removals shop")
    assert re.findall(r"^ (\d+)", text_of(crawler, "sellers", "removals", "shop"), re.MULTILINE) == list(map(str, gone))
    assert text_of(crawler, "sellers", "removals", "shop", "--confirm") == "Products removed: 7.\n"
    assert json_of(crawler, "sellers", "removals", "shop", "--confirm") == {"count": 0, "done": True}
    text_of(crawler, "status", "--check")
