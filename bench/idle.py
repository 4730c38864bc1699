"""The CPU that `crawlctl serve` uses while nothing is due: with adaptive sellers on schedules, and with none.

Both processes are measured over the same seconds, once every seller's first run has ended and its events are delivered.
Nobody calls their API meanwhile. The relay ticks once a minute, so measure whole minutes.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from bench.catalogue import NO_LIMITS, OfferReceiver
from bench.report import progress, table
from rig.checks import require
from rig.client import Json
from rig.market import Market
from rig.processes import scratch_folder
from rig.serve import Crawler

PRODUCTS_PER_SELLER = 2
SETTLING_SECONDS = 5


@contextmanager
def idle_serve(market: Market, sellers: int) -> Iterator[Crawler]:
    with (
        scratch_folder() as folder,
        OfferReceiver() as receiver,
        Crawler(folder, market, receiver, NO_LIMITS) as crawler,
    ):
        crawler.start()
        for number in range(sellers):
            market.add(f"shop{number}", PRODUCTS_PER_SELLER)
            crawler.register(f"shop{number}", mode="adaptive", schedule=True)

        def is_idle() -> bool:
            if len(receiver.offers) < sellers * PRODUCTS_PER_SELLER:
                return False
            status = crawler.get("/v1/status")
            return not status["backlog"]["openRuns"] and not status["deliveries"]["waiting"]

        crawler.child.wait_until("end the first runs", is_idle, 120 + sellers, every=1)
        yield crawler


def measure(sellers: int, seconds: int) -> Json:
    progress(f"crawling {sellers:,} sellers")
    with Market() as market, idle_serve(market, 0) as empty, idle_serve(market, sellers) as full:
        progress(f"idling for {seconds} s")
        time.sleep(SETTLING_SECONDS)
        requests_before = len(market.log())
        before = [crawler.child.cpu_seconds() for crawler in (empty, full)]
        time.sleep(seconds)
        after = [crawler.child.cpu_seconds() for crawler in (empty, full)]
        requests = len(market.log()) - requests_before
    require(not requests, f"serve was not idle: it made {requests} requests; measure fewer seconds")
    without, with_sellers = (1000 * (end - start) * 60 / seconds for start, end in zip(before, after, strict=True))
    return {
        "sellers": sellers,
        "seconds": seconds,
        "cpuMsPerMinute": {"none": round(without, 3), "sellers": round(with_sellers, 3)},
        "ratio": round(with_sellers / without, 3),
    }


def describe(result: Json) -> str:
    cpu = result["cpuMsPerMinute"]
    heading = [f"over {result['seconds']} s", "no sellers", f"{result['sellers']:,} sellers", "ratio"]
    figures = ["idle CPU a minute, ms", f"{cpu['none']:.1f}", f"{cpu['sellers']:.1f}", f"{result['ratio']:.2f}"]
    return table([heading, figures])
