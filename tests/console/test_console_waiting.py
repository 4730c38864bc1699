"""When nothing is happening, the console says so, and why."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from rig.checks import wait_for

SLOW = {"CRAWLER_PAUSE_SECONDS": "600", "CRAWLER_TASK_BACKOFF_SECONDS": "600"}


def in_seoul(time):
    return datetime.fromisoformat(time).astimezone(ZoneInfo("Asia/Seoul")).strftime("%H:%M")


@pytest.mark.parametrize("status", [503, 429])
def test_a_refusing_marketplace_is_explained_on_three_pages(console, crawler, market, status):
    market.add("atelier", 3)
    market.set_outage(status)
    crawler.start(**SLOW).register("atelier")
    run = crawler.start_run("atelier")
    waiting = wait_for("the refusal", lambda: crawler.get(f"/v1/runs/{run}")["waiting"])
    console.sign_in()
    for route, title in [("", "Overview"), ("sellers/atelier", "atelier"), (f"runs/{run}", "Full run")]:
        console.open(route, title)
        for text in (str(status), "The next try is at", in_seoul(waiting["nextTryAt"]), "by itself"):
            expect(console.card("Waiting")).to_contain_text(text)
        expect(console.main).not_to_contain_text("Nothing needs attention")
        expect(console.main).not_to_contain_text(re.compile("Expected endin|Expected to end"))


def test_without_an_agent_there_is_no_budget_to_compare_with(console, crawler, items):
    for agent in range(1, 51):
        crawler.ok("PATCH", f"/v1/agents/{agent}", {"status": "BLOCKED"})
    crawler.start_run("atelier")
    console.sign_in()
    expect(console.card("Waiting")).to_contain_text("Waiting for an agent. Every agent is suspended or blocked.")
    expect(console.figure("Requests, last hour")).to_have_text(re.compile(r"hour\d+No agent is in service$"))
    expect(console.card("Requests in the last day")).to_contain_text("No agent is in service")
    expect(console.main).not_to_contain_text("Budget: 0")


def test_a_failed_run_stays_a_problem_when_its_retry_is_cancelled(console, crawler, market):
    market.add("atelier", 3)
    market.set_outage(500)
    crawler.start().register("atelier")
    failed = crawler.crawl("atelier")
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    [problem] = crawler.get("/v1/status")["problems"]
    console.sign_in(f"runs/{failed['executionId']}")
    expect(console.main).to_contain_text(problem["advice"])
    console.go("Overview")
    console.press("Crawl now", console.card("Needs attention"))
    console.press("Cancel run")
    console.press("Cancel run", console.dialog)
    expect(console.card("Sellers")).to_contain_text("Cancelled")
    expect(console.card("Needs attention")).to_contain_text("Failed run")


def test_commands_say_that_nothing_is_read_while_paused(console, crawler, items):
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    console.sign_in()
    expect(console.main).not_to_contain_text("Nothing needs attention")
    for route, title, command, done in [
        ("sellers/atelier", "아뜰리에", "Crawl now", "The run of atelier is queued"),
        ("sellers/atelier", "아뜰리에", "Turn schedule on", "The schedule of atelier is on"),
        (f"products/{items[0]}", "00001", "Refresh", "The refresh is queued"),
    ]:
        console.open(route, title)
        console.press(command)
        expect(console.toast.locator(".warn")).to_contain_text(f"{done}. But crawling is paused: nothing will be read")


def test_settings_that_will_do_nothing_say_so(console, crawler, items):
    console.sign_in("sellers/atelier")
    for values, caveat in [
        ({"Sweep, in minutes": 10}, "apply only in adaptive mode"),
        ({"Interval in days": 2}, "the interval does nothing until its schedule is on"),
        ({"Mode": "Adaptive"}, "adaptive mode does nothing until its schedule is on"),
    ]:
        console.press("Edit")
        console.fill(values)
        console.press("Save")
        expect(console.toast.locator(".warn")).to_contain_text(caveat)
    assert crawler.get("/v1/sellers/atelier")["sweepMinutes"] == 10
    expect(console.main).to_contain_text("Adaptive mode is doing nothing")
    console.press("Turn schedule on")
    expect(console.main).not_to_contain_text("Adaptive mode is doing nothing")

    console.go("Sellers")
    console.press("Add seller")
    console.fill({"Seller ID": "milano", "Name": "밀라노", "Mode": "Adaptive"})
    console.press("Add seller", console.dialog)
    expect(console.toast.locator(".warn")).to_contain_text("Added milano. But adaptive mode does nothing")
    expect(console.rows().last).to_contain_text("Adaptive, but not scheduled")


def test_a_product_that_is_held_or_gone_is_not_on_sale(console, crawler, market, items):
    falls = market.slash_prices(items[:6])
    market.remove(items[11])
    market.edit(items[10], listed=False)
    crawler.crawl("atelier")
    vanished = market.add("milano", 7)
    crawler.register("milano")
    crawler.crawl("milano")
    for item in vanished[:6]:
        market.remove(item)
    crawler.crawl("milano")
    console.sign_in()
    for item, state in [
        (items[0], f"Price held. The marketplace shows ₩{falls[0]['to']:,}"),
        (items[10], "Missing."),
        (items[11], "Removed."),
        (vanished[0], "Removal held."),
    ]:
        console.open(f"products/{item}", str(item)[-5:])
        expect(console.main.get_by_role("group", name="State")).to_contain_text(state)
        expect(console.main).not_to_contain_text("On sale")
    console.go("Products")
    expect(console.cells("State").filter(has_text="On sale")).to_have_count(5)


@pytest.mark.parametrize(
    ("target", "status", "answer"),
    [("/", 500, "page: HTTP 500"), ("/options", 500, "options: HTTP 500"), ("/", 404, "nothing")],
    ids=["both parts", "one part", "gone"],
)
def test_a_refresh_that_brings_nothing_says_what_was_answered(console, proxy, items, target, status, answer):
    def fail(asked, reply):
        if f"/{items[0]}{target}" in asked:
            reply.status, reply.body = status, b""

    proxy.alter = fail
    console.sign_in(f"products/{items[0]}")
    console.press("Refresh")
    expect(console.toast.locator(".good")).to_have_count(0)
    refresh = console.main.get_by_role("group", name="Refresh")
    expect(refresh).to_contain_text("The refresh failed")
    expect(refresh).to_contain_text(answer)
    expect(console.main).not_to_contain_text("On sale")
    console.page.reload()
    expect(refresh).to_contain_text("The refresh failed")


def test_times_are_local_even_in_the_servers_words(console, crawler, market, receiver):
    receiver.stop()
    market.add("atelier", 1)
    crawler.start(CRAWLER_DELIVERY_BACKOFF_SECONDS="600").register("atelier")
    crawler.crawl("atelier")
    since = wait_for("the outage", lambda: crawler.get("/v1/status")["deliveries"]["downSince"])
    console.sign_in()
    expect(console.card("Needs attention")).to_contain_text(re.compile(f"since .*, {in_seoul(since)}: "))
    for route, title in [("", "Overview"), ("sellers", "Sellers"), ("agents", "Agents"), ("sellers/atelier", "atel")]:
        console.open(route, title)
        expect(console.main).not_to_contain_text(re.compile(r"UTC|\dT\d\d:"))
    expect(console.figure("Requests today")).to_contain_text("Since 09:00")
