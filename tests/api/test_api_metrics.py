"""`GET /metrics`."""

import subprocess
import time

from api_support import exchange, feed_of, stock

from rig.checks import wait_for
from rig.serve import API_KEY


def scrape(crawler):
    """Each series' value, once Prometheus's own checker has passed the text."""
    status, headers, text = exchange(crawler, "GET", "/metrics", f"Bearer {API_KEY}")
    assert (status, headers.get_content_type()) == (200, "text/plain")
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, timeout=60)
    assert (checked.returncode, checked.stderr) == (0, b"")
    samples = (line.rpartition(" ") for line in text.decode().splitlines() if not line.startswith("#"))
    return {series.removeprefix("crawler_"): float(value) for series, _, value in samples}


def test_they_need_a_key(world):
    assert [exchange(world.crawler, "GET", "/metrics", key)[0] for key in (None, "Bearer wrong")] == [401, 401]


def test_they_agree_with_the_system(world):
    metrics, status = scrape(world.crawler), world.crawler.get("/v1/status")
    expected = {"open_problems": 2, "backlog_tasks": 0, "open_runs": 0, "crawl_paused": 0, "pool_paused": 0}
    expected |= {f'problems{{kind="{one["kind"]}",severity="{one["severity"]}"}}': 1 for one in status["problems"]}
    expected |= {"requests_last_hour": len(world.market.log()), "hourly_budget": status["budget"]["perHour"]}
    expected |= {'seller_products{seller="shop"}': 12, 'destination_down{destination="mirror"}': 0}
    expected['seller_requests_today{seller="shop"}'] = world.crawler.get("/v1/sellers/shop")["requests"]["today"]
    assert metrics.items() >= expected.items()
    assert 0 <= time.time() - metrics['seller_prices_checked_timestamp_seconds{seller="shop"}'] < 600
    assert 'seller_prices_checked_timestamp_seconds{seller="off"}' not in metrics


def test_they_show_trouble(crawler, market, receiver):
    assert scrape(crawler.start(CRAWLER_PAUSE_SECONDS="600"))["open_problems"] == 0
    receiver.stop()
    stock(crawler, market, 3)
    feed_of(crawler, 3)
    market.set_outage(429)
    crawler.start_run("shop")
    wait_for("the pool to pause", lambda: crawler.get("/v1/status")["poolPause"])
    wait_for("the receiver to be down", lambda: crawler.get("/v1/destinations/default")["health"]["downSince"])
    crawler.pause_crawling()
    expected = {"backlog_tasks": 1, "open_runs": 1, "crawl_paused": 1, "pool_paused": 1}
    expected |= {'destination_down{destination="default"}': 1, 'destination_waiting_events{destination="default"}': 3}
    assert scrape(crawler).items() >= expected.items()
