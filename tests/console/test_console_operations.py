"""The stop button, deliveries, agents, and a crawler that goes away."""

from playwright.sync_api import expect


def test_pausing_the_crawl_holds_the_backlog_until_it_is_resumed(console, crawler, market, items):
    console.sign_in()
    expect(console.card("Requests in the last day").locator("rect")).to_have_count(24)
    console.press("Pause crawling")
    expect(console.notices).to_contain_text("Crawling is paused")
    requests = len(market.log())
    console.press("Crawl now")
    expect(console.figure("Backlog")).to_contain_text("1 open run")
    expect(console.figure("Expected end")).to_contain_text("Crawling is paused")
    console.wait_for_refresh()
    assert len(market.log()) == requests

    console.press("Resume crawling", console.main)
    expect(console.notices).to_be_empty()
    expect(console.figure("Backlog")).to_contain_text("0 open runs")
    assert crawler.get("/v1/sellers/atelier")["latestRun"]["status"] == "COMPLETED"


def test_pausing_delivery_holds_events_until_it_is_resumed(console, crawler, market, receiver, items):
    console.sign_in()
    console.button("Pause delivery").dblclick(delay=150)
    expect(console.notices).to_contain_text("Delivery is paused")
    market.edit(items[0], price=899_000)
    crawler.crawl("atelier")
    console.go("Deliveries")
    expect(console.rows(console.card("Waiting"))).to_have_count(1)
    assert len(receiver.events()) == 12

    console.press("Resume delivery", console.notices)
    expect(console.card("Waiting")).to_contain_text("Nothing is waiting")
    receiver.wait_for(13)


def test_a_failing_receiver_is_reported_and_replayed_to(console, crawler, market, receiver, items):
    receiver.answer = lambda _event: 500
    for item in items[:3]:
        market.edit(item, price=market.items()[item]["price"] + 100)
    crawler.crawl("atelier")
    console.sign_in()
    problems = console.card("Needs attention")
    expect(problems).to_contain_text("crawlctl events replay --status FAILED")
    console.press("Test webhook", problems)
    expect(console.toast).to_contain_text("The sample was not delivered")
    expect(console.toast).to_contain_text("500")

    console.go("Deliveries")
    failed = console.rows(console.card("Failed"))
    expect(failed).to_have_count(3)
    expect(failed.first).to_contain_text("500")
    receiver.answer = lambda _event: 204
    console.press("Test webhook")
    expect(console.toast).to_contain_text("The sample was delivered")
    expect(console.main).not_to_contain_text("The last delivery failed")
    console.press("Replay", failed.first)
    expect(failed).to_have_count(2)
    console.press("Replay all failed")
    expect(console.card("Failed")).to_contain_text("No failed deliveries")
    updated = [event for event in receiver.wait_for(16) if event["type"] == "PRODUCT_UPDATED"]
    assert sorted(event["data"]["product"]["itemNo"] for event in updated) == items[:3]
    console.go("Overview")
    expect(console.main).to_contain_text("Nothing needs attention")


def test_a_receiver_that_was_down_gets_its_events_without_waiting_for_the_next_probe(
    console, crawler, market, receiver
):
    receiver.answer = lambda _event: 503
    market.add("atelier", 8)
    crawler.start(CRAWLER_DELIVERY_BACKOFF_SECONDS="600").register("atelier")
    crawler.crawl("atelier")
    console.sign_in()
    expect(console.card("Needs attention")).to_contain_text("No event has gone out to default since")
    receiver.answer = lambda _event: 204
    console.press("Send waiting now")
    receiver.wait_for(8)
    expect(console.main).to_contain_text("Nothing needs attention")


def test_an_agent_is_blocked_and_unblocked(console, crawler):
    crawler.start()
    console.sign_in("agents")
    expect(console.rows()).to_have_count(50)
    console.press("Block agent 7")
    expect(console.rows().nth(6)).to_contain_text("Blocked")
    expect(console.figure("Available")).to_contain_text("49 of 50")
    console.press("Unblock agent 7")
    expect(console.figure("Available")).to_contain_text("50 of 50")


def test_the_page_says_when_it_is_out_of_date_and_recovers(console, crawler, items):
    console.tolerate("net::ERR_")
    console.sign_in("sellers")
    crawler.kill()
    expect(console.notices).to_contain_text("This page is out of date")
    expect(console.rows()).to_have_count(1)
    crawler.start()
    expect(console.notices).to_be_empty()


def test_an_unknown_address_says_so(console, crawler):
    console.tolerate(404)
    crawler.start()
    console.sign_in("nowhere")
    expect(console.title()).to_have_text("Not found")
    console.open("sellers/nobody", "Not found")
    expect(console.main).to_contain_text("nobody")
