"""Makes the backup that the test of a new stored format opens.

Usage: PYTHONPATH=. python tests/make_format_fixture.py OUTPUT.tar.gz
"""

import gzip
import sys
from pathlib import Path

from rig.checks import require, wait_for
from rig.market import Market
from rig.processes import scratch_folder
from rig.proxy import MarketProxy
from rig.receiver import Receiver
from rig.serve import Crawler

TEN_YEARS = "3650"
# No retry comes due while the backup is made.
SLOW_RETRIES = {"CRAWLER_TASK_BACKOFF_SECONDS": "3600"}
# Slow enough to pause within the first batch.
SLOW_PACE = {"CRAWLER_POOL_PER_SECOND": "4"}


def lag(crawler, destination):
    return crawler.get(f"/v1/destinations/{destination}")["lag"]


def make_history(crawler, market, receiver):
    """Sellers `shop` and `vanished`, with delivered and failed events, a removed product, holds, a check and demand."""
    shop, vanishing = market.add("shop", 4), market.add("vanished", 6)
    market.edit(shop[0], description="긴" * 200_000)
    crawler.register("vanished")
    crawler.crawl("vanished")
    guard = {"dropPercent": 97, "allowedPerListing": 0}
    seller = crawler.register("shop", name="샘플샵", intervalDays=3, sweepMinutes=10, priceGuard=guard, schedule=True)
    crawler.finish(seller["latestRun"]["executionId"])
    receiver.wait_for(10)

    crawler.add_destination("mirror", receiver.url, filter={"sellers": ["shop"]})
    crawler.ok("PATCH", "/v1/destinations/mirror", {"paused": True})
    receiver.answer = lambda event: 422 if event["data"]["product"]["itemNo"] in shop[:2] else 204
    market.edit(shop[0], price=39_000)
    market.edit(shop[2], price=0)
    market.edit(shop[3], price=1_000)
    for item in [shop[1], *vanishing]:
        market.remove(item)
    crawler.crawl("shop")
    crawler.crawl("vanished")
    wait_for("two events to fail", lambda: lag(crawler, "default")["failed"] == 2)

    market.sell_out(shop[3])
    require(crawler.check(shop[3])["availability"] == "SOLD_OUT", "the check saw no sell-out")
    receiver.wait_for(11)
    wait_for(
        "three events to wait",
        lambda: (lag(crawler, "default")["waiting"], lag(crawler, "mirror")["waiting"]) == (0, 3),
    )
    crawler.ok("PUT", "/v1/demand", {"items": [{"itemNo": shop[0], "weight": 2.5}]})


def leave_a_run_open(crawler, market, proxy):
    """Seller `busy`, paused while it is read again, with one task to retry and batches that have not begun."""
    items = market.add("busy", 40)
    crawler.register("busy")
    crawler.crawl("busy")
    wait_for("its events", lambda: crawler.get("/v1/status")["deliveries"]["waiting"] == 0)
    crawler.kill()
    failed = []

    def fail_once(target, reply):
        if not failed and any(f"/{item}/" in target for item in items):
            failed.append(target)
            reply.status, reply.body = 500, b""

    proxy.alter = fail_once
    run = crawler.start(**SLOW_RETRIES, **SLOW_PACE).start_run("busy")

    def tasks(status):
        return crawler.get(f"/v1/runs/{run}/tasks?limit=1000&status={status}")["items"]

    wait_for("a task to fail", lambda: failed)
    crawler.pause_crawling()
    wait_for("work to be handed back", lambda: tasks("RETRY") and not tasks("IN_PROGRESS") and not tasks("PUBLISHED"))
    require(len(tasks("WAITING")) >= 60, "too little of the run is left")


def open_the_shop(crawler, market, receiver):
    """Offer rules, an override, a reservation of each lasting status, a named reader and a Korean chat."""
    [item] = market.add("boutique", 1)
    market.set_price(item, 1_000_000)
    line = market.leave_units(item, 5)
    crawler.register("boutique")
    crawler.crawl("boutique")
    crawler.set_offer_rules(feePercent=3.5, margins=[{"when": {"sellers": ["boutique"]}, "percent": 10}])
    crawler.ok("PATCH", f"/v1/products/{item}/offer", {"price": 1_290_000, "name": "고친 이름"})
    crawler.order("paid", line)
    crawler.order("cancelled", line)
    crawler.ok("POST", "/v1/reservations/cancelled/cancel")
    require(crawler.reserve("held", line, holdMinutes=1440)["status"] == "HELD", "the basket was not held")
    crawler.get("/v1/feed?reader=storefront&limit=5")
    crawler.add_destination("staff", receiver.url, type="slack", language="ko", filter={"on": ["restocked"]})


def main(output):
    with (
        scratch_folder() as folder,
        Market() as market,
        MarketProxy(market) as proxy,
        Receiver() as receiver,
        Crawler(folder, market, receiver) as crawler,
    ):
        crawler.start(CRAWLER_MARKETPLACE_URL=proxy.url, CRAWLER_HISTORY_DAYS=TEN_YEARS)
        make_history(crawler, market, receiver)
        open_the_shop(crawler, market, receiver)
        leave_a_run_open(crawler, market, proxy)
        crawler.ok("PATCH", "/v1/agents/50", {"status": "BLOCKED"})
        crawler.start_run("shop")
        key = crawler.add_key("checkout", "shop")

        backup = folder / "backup.tar"
        crawler.run("backup", backup).check_returncode()
        Path(output).write_bytes(gzip.compress(backup.read_bytes()))
        print(f"The key `checkout` is {key}")


if __name__ == "__main__":
    main(sys.argv[1])
