"""Crawls with `crawlctl serve`, from an empty data folder, delivering to a webhook."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from bench.catalogue import NO_LIMITS, SELLER, OfferReceiver, StockedMarket
from bench.cost import Cost, cost_of, patience_for
from rig.checks import require
from rig.processes import scratch_folder
from rig.serve import Crawler

# Answering a poll is charged to `serve`.
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Serve:
    crawler: Crawler
    market: StockedMarket
    receiver: OfferReceiver

    def crawl(self) -> Cost:
        """Until the run has ended and its last event is delivered."""
        cost = cost_of(self._run, self.crawler.child, self.market)
        self.market.require_all("the webhook", self.receiver.offers)
        events = len(self.receiver.event_ids)
        require(events == self.market.products, f"serve sent {events} events for {self.market.products} products")
        return cost

    def table_bytes(self) -> int:
        """The database's pages in use, indexes included. The file's size would lag behind its write-ahead log."""
        with closing(sqlite3.connect(f"file:{self.crawler.data / 'crawler.db'}?mode=ro", uri=True)) as database:
            pages = "pragma_page_count, pragma_freelist_count, pragma_page_size"
            [size] = database.execute(f"SELECT (page_count - freelist_count) * page_size FROM {pages}").fetchone()
        return int(size)

    def _run(self) -> None:
        child, patience = self.crawler.child, patience_for(self.market)
        run_id = self.crawler.start_run(SELLER)
        run = child.wait_until("end the run", lambda: self.crawler.ended_run(run_id), patience, POLL_SECONDS)
        require(run["status"] == "COMPLETED" and not run["failedTasks"], f"serve's run went wrong: {run}")
        child.wait_until("deliver", lambda: len(self.receiver.offers) >= self.market.products, patience)
        child.wait_until("empty its outbox", lambda: not self.crawler.get("/v1/status")["deliveries"]["waiting"])


@contextmanager
def serve_on(market: StockedMarket) -> Iterator[Serve]:
    with (
        scratch_folder() as folder,
        OfferReceiver() as receiver,
        Crawler(folder, market, receiver, NO_LIMITS) as crawler,
    ):
        crawler.start().register(SELLER)
        yield Serve(crawler, market, receiver)
