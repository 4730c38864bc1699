"""How often the console asks, when it redraws, and what it does when the API is busy."""

from playwright.sync_api import expect

from rig.checks import wait_for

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
# Notes requests and refresh timers in the page itself, which knows of them before Playwright does.
NOTE_STEPS = """() => {
    const [send, setTimer] = [window.fetch, window.setTimeout];
    window.steps = [];
    window.fetch = (url, options) => (steps.push("request"), send(url, options));
    window.setTimeout = (action, delay) => (delay >= 2000 && steps.push("timer"), setTimer(action, delay));
}"""
# A refresh sends its next request, or draws, in the same task that reads the last answer.
COUNT_UNREAD = """() => {
    const send = window.fetch;
    window.unread = new Set();
    window.fetch = async (url, options) => {
        const request = {};
        unread.add(request);
        const response = await send(url, options);
        const read = response.json.bind(response);
        response.json = () => read().finally(() => unread.delete(request));
        return response;
    };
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

    with page.expect_request(is_status):
        page.keyboard.press("Shift")
    expect(page.get_by_role("banner")).not_to_contain_text("Updates every")
    assert page.evaluate("delays.at(-1)") == 5_000


def test_a_hidden_tab_asks_nothing_until_it_is_shown(console, crawler):
    crawler.start()
    page = console.page
    page.clock.install()
    console.sign_in("keys")
    # Showing it starts a refresh, so it is hidden with one timer to come and none set.
    page.evaluate(f"() => {{ ({NOTE_STEPS})(); ({SET_HIDDEN})(false); ({SET_HIDDEN})(true); }}")
    wait_for("the refresh to end", lambda: "timer" in page.evaluate("steps"))
    page.clock.run_for("10:00")
    assert page.evaluate("steps.slice(steps.indexOf('timer'))") == ["timer"]
    with page.expect_request(is_status):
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
    market.edit(items[0], price=899_000)
    crawler.crawl("atelier")
    console.sign_in("deliveries")
    failed = console.card("Failed")
    expect(console.rows(failed)).to_have_count(1)
    expect(console.main).to_contain_text("The last delivery failed")

    # The refresh after a delivered sample takes away that notice, which stands above the button.
    page.evaluate(HOLD_STATUS)
    page.evaluate(COUNT_UNREAD)
    receiver.answer = lambda _event: 204
    console.press("Test webhook")
    expect(console.toast).to_contain_text("The sample was delivered")
    console.button("Replay", failed).hover()
    page.mouse.down()
    with page.expect_response(lambda response: "status=SENDING" in response.url):
        page.evaluate("releaseStatus()")
    wait_for("the refresh to have all that it draws", lambda: page.evaluate("unread.size") == 0)
    page.mouse.up()

    expect(failed).to_contain_text("No failed deliveries")
    expect(console.main).not_to_contain_text("The last delivery failed")
