"""How often the console asks, when it redraws, and what it does when the API is busy."""

from playwright.sync_api import expect

# Notes the delay of each timer, since a test cannot wait minutes to see one fire.
NOTE_DELAYS = """() => {
    const setTimer = window.setTimeout;
    window.delays = [];
    window.setTimeout = (action, delay) => (delay >= 2000 && delays.push(delay), setTimer(action, delay));
}"""
SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""
HOLD_STATUS = """() => {
    const send = window.fetch;
    const released = new Promise((resolve) => (window.releaseStatus = resolve));
    window.fetch = async (url, options) => {
        if (String(url).endsWith("v1/status")) await released;
        return send(url, options);
    };
}"""


def is_status(request):
    return request.url.endswith("/v1/status")


def test_a_page_that_nobody_touches_asks_less_and_wakes_at_a_touch(console, crawler):
    crawler.start()
    page = console.page
    page.clock.install()
    console.sign_in("keys")
    page.evaluate(NOTE_DELAYS)
    for away, note, delay in [("03:00", "every 30 s", 30_000), ("15:00", "every 5 min", 300_000)]:
        page.clock.fast_forward(away)
        expect(page.get_by_role("banner")).to_contain_text(note)
        assert page.evaluate("delays.at(-1)") == delay

    with page.expect_request(is_status, timeout=10_000):
        page.keyboard.press("Shift")
    expect(page.get_by_role("banner")).not_to_contain_text("Updates every")
    assert page.evaluate("delays.at(-1)") == 5_000


def test_a_hidden_tab_asks_nothing_until_it_is_shown(console, crawler):
    crawler.start()
    page = console.page
    page.clock.install()
    console.sign_in("keys")
    page.evaluate(SET_HIDDEN, True)
    asked = len(console.requests)
    page.clock.run_for("10:00")
    page.wait_for_timeout(500)
    assert len(console.requests) == asked
    with page.expect_request(is_status, timeout=10_000):
        page.evaluate(SET_HIDDEN, False)


def test_a_read_is_retried_on_503_and_a_command_is_not(console, crawler, items):
    console.tolerate(503)

    def busy(route):
        route.fulfill(status=503, json={"message": "Service Unavailable"})

    console.page.route("**/v1/me", busy, times=2)
    console.page.route("**/v1/sellers?*", busy, times=3)
    console.sign_in("sellers")
    assert console.title().inner_text() == "Sellers"

    console.page.route("**/v1/sellers/atelier/runs", busy, times=1)
    console.press("Crawl now")
    expect(console.toast).to_contain_text("The crawler is busy")
    assert len(crawler.runs("atelier")) == 1


def test_a_refresh_does_not_move_a_button_that_is_being_pressed(console, crawler, market, receiver, items):
    page = console.page
    receiver.answer = lambda _event: 500
    market.edit(items[0], price=99_000)
    crawler.crawl("atelier")
    console.sign_in("deliveries")
    failed = console.card("Failed")
    expect(console.rows(failed)).to_have_count(1)
    expect(console.main).to_contain_text("The last delivery failed")

    # The refresh after a delivered sample takes away that notice, which stands above the button.
    page.evaluate(HOLD_STATUS)
    receiver.answer = lambda _event: 204
    console.press("Test webhook")
    expect(console.toast).to_contain_text("The sample was delivered")
    console.button("Replay", failed).hover()
    page.mouse.down()
    with page.expect_response(lambda response: "status=SENDING" in response.url):
        page.evaluate("releaseStatus()")
    page.wait_for_timeout(500)
    page.mouse.up()

    expect(failed).to_contain_text("No failed deliveries")
    expect(console.main).not_to_contain_text("The last delivery failed")
