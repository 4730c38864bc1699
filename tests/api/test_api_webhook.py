"""Deliveries over real HTTP, to receivers that fail and to the example one."""

import subprocess
import sys
import threading

import pytest
from api_support import assert_problem, deliveries, drain, listed, problems, stock

from rig.checks import wait_for
from rig.client import call
from rig.loopback import free_port
from rig.paths import ROOT
from rig.receiver import WEBHOOK_SECRET, Receiver


def failed_event(crawler):
    return wait_for("an event to fail", lambda: listed(crawler, "/v1/events", status="FAILED"))[0]


@pytest.fixture
def example(tmp_path):
    """Starts `examples/receiver.py`, and returns its address and a reader of the lines that it has printed."""
    processes, output, port = [], tmp_path / "receiver.out", free_port()

    def start(secret=WEBHOOK_SECRET):
        command = [sys.executable, ROOT / "examples" / "receiver.py", str(port)]
        with output.open("wb") as file:
            processes.append(subprocess.Popen(command, env={"CRAWLER_WEBHOOK_SECRET": secret}, stdout=file))
        wait_for("the example receiver", lambda: "Listening" in output.read_text())

    start.url, start.lines = f"http://127.0.0.1:{port}/", lambda: output.read_text().splitlines()[1:]
    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_five_refusals_fail_an_event_and_a_replay_mends_it(crawler, market, receiver):
    refused, attempts = market.add("shop", 1)[0], []

    def answer(event):
        if event["data"]["product"]["itemNo"] != refused:
            return 204
        attempts.append(event)
        return 422

    receiver.answer = answer
    stock(crawler.start(), market, 2)
    event = failed_event(crawler)
    assert (event["retryCount"], len(receiver.wait_for(2))) == (5, 2)
    assert "HTTP 422" in event["lastError"]
    assert [attempt["id"] for attempt in attempts] == [event["id"]] * 5
    assert problems(crawler)["FAILING_DELIVERIES"]["action"] == "crawlctl events replay --status FAILED"
    receiver.answer = lambda _event: 200
    assert crawler.call("POST", "/v1/events/replay", {"status": "FAILED"}) == (202, {"count": 1, "done": True})
    drain(crawler)
    assert (receiver.events()[-1], problems(crawler)) == (attempts[0], {})


def test_an_outage_is_reported_spends_no_attempt_and_ends_by_itself(crawler, market, example):
    stock(crawler.start(CRAWLER_WEBHOOK_URL=example.url), market, 4)
    wait_for("the outage to be noticed", lambda: deliveries(crawler)["downSince"])
    assert problems(crawler)["FAILING_DELIVERIES"]["action"] == "crawlctl webhook test"
    assert crawler.ok("POST", "/v1/webhook/test")["delivered"] is False
    example()
    drain(crawler)
    assert [(event["status"], event["retryCount"]) for event in listed(crawler, "/v1/events")] == [("COMPLETED", 0)] * 4
    assert (len(example.lines()), problems(crawler)) == (4, {})


def test_a_receiver_that_hangs_is_given_up_on_and_tried_again(crawler, market, receiver):
    mended = threading.Event()
    # A sender that waited for the default of ten seconds would get its 204, and never time out.
    receiver.answer = lambda _event: 204 if mended.is_set() or not mended.wait(8) else 500
    stock(crawler.start(CRAWLER_WEBHOOK_TIMEOUT_SECONDS="1"), market, 1)
    assert "time" in wait_for("a time-out", lambda: deliveries(crawler)["lastError"])
    mended.set()
    drain(crawler)
    [event] = listed(crawler, "/v1/events")
    assert (event["status"], event["retryCount"] > 0) == ("COMPLETED", True)
    assert [accepted["id"] for accepted in receiver.events()] == [event["id"]]


def test_a_redirect_is_a_refusal_and_is_not_followed(crawler, market, receiver, request):
    elsewhere = Receiver()
    request.addfinalizer(elsewhere.stop)
    receiver.answer = lambda _event: (307, {"Location": elsewhere.url})
    stock(crawler.start(), market, 1)
    assert "redirects are not followed" in failed_event(crawler)["lastError"]
    for status in (301, 302, 303, 308):
        receiver.answer = lambda _event, status=status: (status, {"Location": elsewhere.url})
        outcome = crawler.ok("POST", "/v1/webhook/test")
        assert (outcome["delivered"], f"HTTP {status}" in outcome["answer"]) == (False, True)
    assert elsewhere.accepted == []


def test_a_secret_in_the_webhooks_address_is_not_shown(crawler, market):
    stock(crawler.start(CRAWLER_WEBHOOK_URL=f"http://shop:hunter2@127.0.0.1:{free_port()}/?key=hunter2"), market, 1)
    wait_for("the outage to be noticed", lambda: deliveries(crawler)["downSince"])
    shown = [crawler.get("/v1/status"), crawler.get("/v1/events"), crawler.ok("POST", "/v1/webhook/test")]
    assert "hunter2" not in f"{shown}{crawler.log.read_text()}"


def test_without_a_destination_events_wait_for_one(crawler, market, receiver):
    stock(crawler.start(CRAWLER_WEBHOOK_URL=""), market, 2)
    assert (len(listed(crawler, "/v1/events")), deliveries(crawler)["hasDestination"]) == (2, False)
    assert_problem(crawler.call("POST", "/v1/webhook/test"), 409, "CRAWLER_WEBHOOK_URL")
    crawler.kill()
    crawler.start(CRAWLER_WEBHOOK_URL=receiver.url)
    assert len(receiver.wait_for(2)) == 2


def test_the_example_receiver_keeps_the_highest_version(crawler, market, example):
    example()
    [item] = market.add("shop", 1)
    market.edit(item, price=545_600)
    stock(crawler.start(CRAWLER_WEBHOOK_URL=example.url), market, 0)
    market.edit(item, price=499_000)
    crawler.crawl("shop")
    drain(crawler)
    crawler.ok("POST", "/v1/events/replay", {"sellerId": "shop"})
    drain(crawler)
    assert crawler.ok("POST", "/v1/webhook/test") == {"delivered": True, "answer": "HTTP 204 No Content"}
    kept = [f"kept {item} v1 PRODUCT_CREATED 545600 KRW", f"kept {item} v2 PRODUCT_UPDATED 499000 KRW"]
    assert example.lines()[:2] == kept
    assert sorted(example.lines()[2:]) == [f"ignored {item} v1", f"ignored {item} v2", "sample received"]


def test_the_example_receiver_refuses_a_wrong_secret_and_no_signature(crawler, market, example):
    example("whsec_YW5vdGhlci1zZWNyZXQtZW50aXJlbHk=")
    stock(crawler.start(CRAWLER_WEBHOOK_URL=example.url), market, 1)
    assert "HTTP 401" in wait_for("a refusal", lambda: deliveries(crawler)["lastError"])
    assert crawler.ok("POST", "/v1/webhook/test")["delivered"] is False
    assert call("POST", example.url, {"type": "WEBHOOK_TEST"})[0] == 401
    assert example.lines() == []
