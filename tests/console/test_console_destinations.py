"""Destinations, and figures about deliveries that agree with each other and with the receiver."""

import re
import threading
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from rig.checks import wait_for

SHOP = "/v1/destinations/shop"


def test_a_destination_is_added_edited_paused_and_deleted(console, crawler, items, new_receiver):
    shop = new_receiver()
    console.sign_in("destinations")
    expect(console.card("default").get_by_role("button")).to_have_text(["Test", "Pause"])
    console.press("Add destination")
    console.fill({"Name": "shop", "URL": "shop.example", "Events": "Only those chosen"})
    console.press("Add destination", console.dialog)
    expect(console.complaint).to_contain_text("URL must be a web address")
    console.fill({"URL": shop.url, "Start with": "The whole catalogue, then events"})
    console.press("Add destination", console.dialog)
    expect(console.complaint).to_have_text("Events must have at least one ticked.")
    console.fill(
        {"Price drops": True, "Smallest drop, in percent": 20, "Sellers": "Only those chosen", "atelier": True}
    )
    console.press("Add destination", console.dialog)
    secret = console.dialog.get_by_label("Signing secret").input_value()
    assert secret.startswith("whsec_")
    console.press("Close")
    assert crawler.get(SHOP)["filter"] == {"sellers": ["atelier"], "on": ["priceDrop"], "minDropPercent": 20}
    shop.wait_for(12)
    card = console.card("shop")
    expect(card).to_contain_text("Price drops of 20% or more")
    expect(card).to_contain_text("Up to date")
    assert secret not in console.page.content()

    moved = new_receiver()
    console.press("Edit", card)
    console.fill({"URL": moved.url, "Price drops": False, "Sold out": True, "Sellers": "Every seller"})
    console.press("Save")
    expect(card).to_contain_text("SellersEvery sellerEventsSold out")
    console.press("Test", card)
    expect(console.toast).to_contain_text("The sample was delivered")
    assert [event["type"] for event in moved.events()] == ["WEBHOOK_TEST"]

    console.press("Pause", card)
    expect(card).to_contain_text("StatePaused")
    console.press("Resume", card)
    expect(card).to_contain_text("Up to date")
    console.press("Delete", card)
    console.press("Delete destination")
    expect(card).to_have_count(0)
    assert crawler.call("GET", SHOP)[0] == 404


def test_a_secret_is_rotated_with_an_overlap(console, crawler, new_receiver):
    shop = new_receiver()
    old = crawler.start().add_destination("shop", shop.url)["secret"]
    console.sign_in("destinations")
    console.press("Rotate secret")
    console.fill({"Hours of overlap": 2})
    console.press("Rotate secret", console.dialog)
    expect(console.dialog).to_contain_text("The old one signs too until")
    assert console.dialog.get_by_label("Signing secret").input_value() not in ("", old)
    console.press("Close")
    console.press("Test", console.card("shop"))
    [post] = wait_for("the sample", lambda: shop.posts)
    assert len(post.headers["webhook-signature"].split()) == 2


def test_editing_a_filter_keeps_an_address_that_is_not_shown(console, crawler, new_receiver):
    shop, chat = new_receiver(), new_receiver(200)
    crawler.start().add_destination("shop", shop.url.replace("//", "//user:password@"))
    crawler.add_destination("chat", chat.url, type="slack")
    console.sign_in("destinations")
    for name in ("shop", "chat"):
        console.press("Edit", console.card(name))
        console.fill({"Events": "Only those chosen", "Removals": True})
        console.press("Save")
        expect(console.card(name)).to_contain_text("EventsRemovals")
        console.press("Test", console.card(name))
        expect(console.toast).to_contain_text("The sample was delivered")
    assert "authorization" in map(str.lower, shop.posts[0].headers)
    assert len(chat.posts) == 1


def test_an_added_destinations_attempts_are_listed_and_its_events_replayed(
    console, crawler, market, items, new_receiver
):
    shop = new_receiver(500)
    crawler.add_destination("shop", shop.url)
    market.edit(items[0], name="고친 이름")
    crawler.crawl("atelier")
    console.sign_in("destinations")
    console.card("shop").get_by_role("link", name="0 waiting, 1 failed").click()
    failed = console.rows(console.card("Failed"))
    expect(failed).to_contain_text("고친 이름")
    failed.get_by_text("5 attempts").click()
    expect(failed.get_by_role("listitem")).to_have_text([re.compile(r"^\d\d:\d\d:\d\d · HTTP 500 · [\d,]+ ms$")] * 5)

    shop.answer = lambda _event: 204
    console.press("Replay all failed")
    expect(console.card("Delivered")).to_contain_text("고친 이름")
    console.press("Replay events")
    console.press("Replay", console.dialog)
    expect(console.complaint).to_contain_text("Choose a status, a seller or a time")
    console.fill({"From": "2020-01-01T09:00"})
    console.press("Replay", console.dialog)
    expect(console.toast).to_contain_text("Replaying 1 event.")
    wait_for("the repeat", lambda: len(shop.accepted) == 2)


def test_send_waiting_now_counts_what_goes(console, crawler, market, receiver):
    receiver.answer = lambda _event: 503
    market.add("atelier", 19)
    crawler.start(CRAWLER_DELIVERY_BACKOFF_SECONDS="600").register("atelier")
    crawler.crawl("atelier")
    console.sign_in("deliveries")
    expect(console.figure("State")).to_contain_text("Down")
    expect(console.figure("Waiting")).to_have_text("Waiting19")
    receiver.answer = lambda _event: 204
    console.press("Send waiting now")
    expect(console.toast).to_contain_text("Sending 19 waiting events")
    receiver.wait_for(19)
    expect(console.figure("State")).to_contain_text("Up to date")


@pytest.mark.parametrize(
    ("route", "card", "resume"),
    [
        ("destinations", "default", "Resume"),
        ("deliveries", "Waiting", "Resume"),
        ("", "Needs attention", "Resume default"),
    ],
)
def test_a_wait_that_the_receiver_asked_for_is_shown_and_ended(console, crawler, market, receiver, route, card, resume):
    receiver.answer = lambda _event: (503, {"Retry-After": "3600"})
    market.add("atelier", 3)
    crawler.start().register("atelier")
    crawler.crawl("atelier")
    wait_for("the wait", lambda: crawler.get("/v1/destinations/default")["health"]["waitingUntil"])
    console.sign_in("deliveries")
    console.press("Replay events")
    console.fill({"Seller": "atelier"})
    console.press("Replay", console.dialog)
    expect(console.toast.locator(".warn")).to_contain_text("default has asked for time: nothing goes out until")
    until = datetime.fromisoformat(crawler.get("/v1/destinations/default")["health"]["waitingUntil"])
    local = until.astimezone(ZoneInfo("Asia/Seoul")).strftime("%H:%M")
    expect(console.figure("State")).to_contain_text(re.compile(f"WaitingIt asked to be sent nothing until .*{local}"))

    console.open(route, route.capitalize() or "Overview")
    expect(console.button(resume, console.card(card))).to_be_visible()
    expect(console.main).not_to_contain_text(re.compile("Sending|Send waiting now"))
    receiver.answer = lambda _event: 204
    console.press(resume, console.card(card))
    receiver.wait_for(3)
    expect(console.button(resume)).to_have_count(0)


def test_a_receiver_that_hangs_is_not_called_well_and_its_events_are_listed(console, crawler, market, receiver):
    released = threading.Event()
    receiver.answer = lambda _event: 204 if released.wait(60) else 500
    market.add("atelier", 3)
    crawler.start().register("atelier")
    console.sign_in("deliveries")
    crawler.crawl("atelier")
    try:
        expect(console.figure("Waiting")).to_have_text("Waiting3")
        expect(console.card("Waiting")).to_contain_text("Awaiting an answer")
        expect(console.rows(console.card("Waiting"))).to_have_count(3)
        assert re.search("Sending|Failing", console.figure("State").inner_text())
        expect(console.figure("State")).to_contain_text("Failing")
    finally:
        released.set()
    expect(console.card("Waiting")).to_contain_text("Nothing is waiting")
    expect(console.figure("Waiting")).to_have_text("Waiting0")


def test_a_long_backlog_is_not_searched_for_something_delivered(console, crawler, market):
    market.add("atelier", 35)
    crawler.start().register("atelier")
    crawler.ok("PATCH", "/v1/status", {"deliveryPaused": True})
    crawler.crawl("atelier")
    console.sign_in("deliveries")
    expect(console.card("Delivered")).to_contain_text("None of the events on this page")
    assert not [url for url in console.requests if "cursor=" in url]


def test_a_replay_to_a_paused_destination_says_that_nothing_goes(console, crawler, items):
    crawler.ok("PATCH", "/v1/status", {"deliveryPaused": True})
    console.sign_in("deliveries")
    console.press("Replay events")
    console.fill({"Seller": "atelier"})
    console.press("Replay", console.dialog)
    expect(console.toast.locator(".warn")).to_contain_text("default is paused: nothing goes out")


def test_without_a_destination_the_feed_is_still_offered(console, crawler):
    for name in ("CRAWLER_WEBHOOK_URL", "CRAWLER_WEBHOOK_SECRET"):
        del crawler.env[name]
    crawler.start()
    console.sign_in("deliveries")
    expect(console.main).to_contain_text("No destination is set")
    console.go("Destinations")
    console.press("Get a cursor")
    cursor = console.dialog.get_by_label("Cursor", exact=True).input_value()
    assert cursor == crawler.get("/v1/feed?after=now")["cursor"]
