"""How often the console asks, and what it does when the API is busy."""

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
