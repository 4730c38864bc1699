"""How fast `crawlctl serve` sends a backlog to a slow receiver, while another destination is down.

The backlog is ten versions of each product, recorded while the destination was paused.
"""

import time

from bench.catalogue import NO_LIMITS, SELLER, StockedMarket
from bench.cost import patience_for
from bench.report import progress, table
from bench.serve_crawl import POLL_SECONDS
from bench.slow_receiver import SlowReceiver
from rig.checks import require
from rig.client import Json
from rig.loopback import free_port, url_of
from rig.processes import scratch_folder
from rig.receiver import Receiver
from rig.serve import Crawler

VERSIONS = 10
SLOW, DOWN = "/v1/destinations/slow", "/v1/destinations/down"
FIGURES = {
    "events": "events",
    "receiverMs": "the receiver's time, ms",
    "seconds": "time, s",
    "eventsPerSecond": "events a second",
    "cpuMsPerEvent": "CPU an event, ms",
    "mostAtOnce": "most requests at once",
    "repeats": "events sent twice",
    "peakRssMib": "peak RSS, MiB",
}


class Feed:
    """Counts events as they are recorded."""

    def __init__(self, crawler: Crawler, patience: float) -> None:
        self.crawler, self.patience = crawler, patience
        self.count, self.cursor = 0, crawler.get("/v1/feed?after=now")["cursor"]

    def wait_for(self, count: int) -> None:
        self.crawler.child.wait_until(f"record {count} events", lambda: self._read() >= count, self.patience)
        require(self.count == count, f"serve recorded {self.count} events, not {count}")

    def _read(self) -> int:
        page = self.crawler.get(f"/v1/feed?limit=1000&after={self.cursor}")
        self.count, self.cursor = self.count + len(page["items"]), page["cursor"]
        return self.count


def record_backlog(crawler: Crawler, market: StockedMarket) -> None:
    feed = Feed(crawler, patience_for(market))
    crawler.register(SELLER)
    crawler.start_run(SELLER)
    feed.wait_for(market.products)
    for version in range(2, VERSIONS + 1):
        crawler.ok("POST", f"/v1/sellers/{SELLER}/resync")
        feed.wait_for(version * market.products)


def measure(at_most: int, delay_ms: int) -> Json:
    products = at_most // VERSIONS
    events = products * VERSIONS
    with (
        scratch_folder() as folder,
        StockedMarket(products) as market,
        Receiver() as unused,
        SlowReceiver(delay_ms / 1000) as receiver,
        Crawler(folder, market, unused, NO_LIMITS) as crawler,
    ):
        child = crawler.start(CRAWLER_WEBHOOK_URL="").child
        crawler.add_destination("down", url_of(free_port()))
        crawler.add_destination("slow", receiver.url)
        crawler.ok("PATCH", SLOW, {"paused": True})
        progress(f"recording {events:,} events")
        record_backlog(crawler, market)
        child.wait_until("notice the outage", lambda: crawler.get(DOWN)["health"]["status"] == "DOWN")
        require(not receiver.requests, "serve sent to a paused destination")

        progress("draining")
        patience = VERSIONS * patience_for(market)
        started_at, cpu_before = time.monotonic(), child.cpu_seconds()
        crawler.ok("PATCH", SLOW, {"paused": False})
        child.wait_until("deliver", lambda: len(receiver.event_ids) >= events, patience)
        seconds, cpu_seconds = receiver.last_answer_at - started_at, child.cpu_seconds() - cpu_before

        child.wait_until("empty its outbox", lambda: not crawler.get(SLOW)["lag"]["waiting"], every=POLL_SECONDS)
        require(crawler.get(DOWN)["health"]["status"] == "DOWN", "the other destination did not stay down")
        return {
            "events": events,
            "receiverMs": delay_ms,
            "seconds": round(seconds, 3),
            "eventsPerSecond": round(events / seconds, 1),
            "cpuMsPerEvent": round(1000 * cpu_seconds / events, 3),
            "mostAtOnce": receiver.most_at_once,
            "repeats": receiver.requests - events,
            "peakRssMib": round(child.peak_rss_mib(), 1),
        }


def describe(result: Json) -> str:
    return table([[label, f"{result[key]:,}"] for key, label in FIGURES.items()])
