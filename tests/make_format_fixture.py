"""Makes the backup that the test of a new stored format opens.

Usage: PYTHONPATH=. python tests/make_format_fixture.py OUTPUT.tar.gz
"""

import gzip
import sys
from pathlib import Path

from rig.checks import wait_for
from rig.market import Market
from rig.processes import scratch_folder
from rig.receiver import Receiver
from rig.serve import Crawler


def fill(crawler, market, receiver):
    shop, vanishing = market.add("shop", 4), market.add("vanished", 6)
    market.edit(shop[0], description="긴" * 200_000)
    crawler.register("vanished")
    crawler.crawl("vanished")
    crawler.finish(crawler.register("shop", name="샘플샵", intervalDays=3, schedule=True)["latestRun"]["executionId"])
    receiver.wait_for(10)

    receiver.answer = lambda _event: 500
    market.edit(shop[0], price=39_000)
    market.edit(shop[2], price=0)
    for item in [shop[1], *vanishing]:
        market.remove(item)
    crawler.crawl("shop")
    crawler.crawl("vanished")
    wait_for("two events to fail", lambda: crawler.get("/v1/status")["deliveries"]["failed"] == 2)

    crawler.ok("PATCH", "/v1/agents/50", {"status": "BLOCKED"})
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    crawler.ok("POST", "/v1/sellers/shop/runs")


def main(output):
    with (
        scratch_folder() as folder,
        Market() as market,
        Receiver() as receiver,
        Crawler(folder, market, receiver) as crawler,
    ):
        backup = folder / "backup.tar"
        fill(crawler.start(), market, receiver)
        crawler.run("backup", backup).check_returncode()
        Path(output).write_bytes(gzip.compress(backup.read_bytes()))


if __name__ == "__main__":
    main(sys.argv[1])
