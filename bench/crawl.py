"""`crawlctl serve` and a Scrapy spider take turns on the same simulated catalogue, with the limits lifted.

In each round, each starts empty and crawls twice: a first crawl, then one that finds no change. CPU is user and
system time of that process alone, without its start-up. Every request that the marketplace saw counts, tokens included.
Each ratio is taken within a round. Table growth is that of the pages in use in `serve`'s database.
"""

from importlib.metadata import version

from bench.catalogue import StockedMarket
from bench.cost import CRAWLS, Cost
from bench.report import progress, show_spread, spread, table
from bench.rival import with_scrapy
from bench.serve_crawl import serve_on
from rig.client import Json

CRAWLERS = ("serve", "scrapy")


def with_serve(products: int) -> tuple[dict[str, Cost], dict[str, int]]:
    """Each crawl's cost, and the bytes that it added to the table."""
    costs, growth = {}, {}
    with StockedMarket(products) as market, serve_on(market) as serve:
        for crawl in CRAWLS:
            before = serve.table_bytes()
            costs[crawl] = serve.crawl()
            growth[crawl] = serve.table_bytes() - before
    return costs, growth


def summarise(costs: list[Cost]) -> Json:
    return {
        "requests": spread(cost.requests for cost in costs),
        "cpuMsPerRequest": spread(cost.cpu_ms_per_request for cost in costs),
        "wallSeconds": spread(cost.wall_seconds for cost in costs),
        "peakRssMib": spread(cost.peak_rss_mib for cost in costs),
    }


def measure(products: int, rounds: int) -> Json:
    samples: dict[str, list[dict[str, Cost]]] = {name: [] for name in CRAWLERS}
    growths = []
    for number in range(1, rounds + 1):
        progress(f"round {number} of {rounds}: serve")
        costs, growth = with_serve(products)
        samples["serve"].append(costs)
        growths.append(growth)
        progress(f"round {number} of {rounds}: scrapy")
        samples["scrapy"].append(with_scrapy(products))

    def cpu_ratio(crawl: str) -> Json:
        pairs = zip(samples["serve"], samples["scrapy"], strict=True)
        return spread(ours[crawl].cpu_ms_per_request / theirs[crawl].cpu_ms_per_request for ours, theirs in pairs)

    return {
        "products": products,
        "rounds": rounds,
        "scrapyVersion": version("scrapy"),
        **{name: {crawl: summarise([of[crawl] for of in samples[name]]) for crawl in CRAWLS} for name in CRAWLERS},
        "cpuRatio": {crawl: cpu_ratio(crawl) for crawl in CRAWLS},
        "tableGrowthBytesPerProduct": {crawl: spread(of[crawl] / products for of in growths) for crawl in CRAWLS},
    }


def describe(result: Json) -> str:
    rows = [["", "requests", "CPU a request, ms", "wall time, s", "peak RSS, MiB"]]
    for crawl in CRAWLS:
        for name in CRAWLERS:
            figures = result[name][crawl]
            rows.append(
                [
                    f"{crawl} crawl, {name}",
                    f"{figures['requests']['median']:,.0f}",
                    show_spread(figures["cpuMsPerRequest"], 2),
                    show_spread(figures["wallSeconds"], 1),
                    show_spread(figures["peakRssMib"], 1),
                ]
            )
    title = "{products:,} products, Scrapy {scrapyVersion}; rounds: {rounds}; median (range)".format(**result)
    ratios, growths = result["cpuRatio"], result["tableGrowthBytesPerProduct"]
    summary = [["serve", "CPU a request against Scrapy's", "table growth a product, bytes"]]
    summary += [[f"{crawl} crawl", show_spread(ratios[crawl], 2), show_spread(growths[crawl], 0)] for crawl in CRAWLS]
    return f"{title}\n{table(rows)}\n\n{table(summary)}"
