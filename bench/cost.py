"""What one crawl cost one process."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from bench.catalogue import StockedMarket
from rig.processes import Child

CRAWLS = ("first", "unchanged")


@dataclass(frozen=True)
class Cost:
    requests: int
    cpu_seconds: float
    wall_seconds: float
    peak_rss_mib: float  # Since the process started.

    @property
    def cpu_ms_per_request(self) -> float:
        return 1000 * self.cpu_seconds / self.requests


def cost_of(crawl: Callable[[], object], process: Child, market: StockedMarket) -> Cost:
    """The process is up already, so its start-up is left out."""
    cpu, began = process.cpu_seconds(), time.monotonic()
    crawl()
    cpu, wall = process.cpu_seconds() - cpu, time.monotonic() - began
    return Cost(market.count_crawl(process.name), cpu, wall, process.peak_rss_mib())


def patience_for(market: StockedMarket) -> float:
    """Seconds after which a crawl is taken to be stuck."""
    return 120 + market.products
