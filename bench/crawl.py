"""`crawlctl serve` and a Scrapy spider take turns on the same simulated catalogue, with the limits lifted.

In each round, each starts empty and crawls twice: a first crawl, then one that finds no change. CPU is user and
system time of that process alone, without its start-up. Every request that the marketplace saw counts, tokens included.
"""

from importlib.metadata import version

from bench.catalogue import StockedMarket
from bench.cost import CRAWLS, Cost
from bench.report import progress, show_spread, spread, table
from bench.rival import crawl_with_scrapy
from bench.serve_crawl import serve_on
from rig.client import Json
from rig.processes import scratch_folder


def with_serve(products: int) -> dict[str, Cost]:
    with StockedMarket(products) as market, serve_on(market) as serve:
        return {crawl: serve.crawl() for crawl in CRAWLS}


def with_scrapy(products: int) -> dict[str, Cost]:
    with StockedMarket(products) as market, scratch_folder() as folder:
        return {crawl: crawl_with_scrapy(market, folder / "state.sqlite") for crawl in CRAWLS}


CRAWLERS = {"serve": with_serve, "scrapy": with_scrapy}


def summarise(costs: list[Cost]) -> Json:
    return {
        "requests": spread(cost.requests for cost in costs),
        "cpuMsPerRequest": spread(cost.cpu_ms_per_request for cost in costs),
        "wallSeconds": spread(cost.wall_seconds for cost in costs),
        "peakRssMib": spread(cost.peak_rss_mib for cost in costs),
    }


def measure(products: int, rounds: int) -> Json:
    samples: dict[str, list[dict[str, Cost]]] = {name: [] for name in CRAWLERS}
    for number in range(1, rounds + 1):
        for name, crawl_twice in CRAWLERS.items():
            progress(f"round {number} of {rounds}: {name}")
            samples[name].append(crawl_twice(products))
    return {"products": products, "rounds": rounds, "scrapyVersion": version("scrapy")} | {
        name: {crawl: summarise([costs[crawl] for costs in samples[name]]) for crawl in CRAWLS} for name in CRAWLERS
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
    return f"{title}\n{table(rows)}"
